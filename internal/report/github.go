package report

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Printable has dealt with line breaks.
var (
	githubData     = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (r *Report) github(out *bufio.Writer) error {
	shown := r.shown(r.Limit)
	r.annotate(out, shown)
	r.annotateUnused(out)
	plain := *r
	plain.Color = false
	plain.summary(out, len(shown))
	return nil
}

// annotate writes workflow commands, which become annotations. GitHub shows ten of
// a type, and of the others only the message in the log, so that names its place too.
func (r *Report) annotate(out *bufio.Writer, shown []*finding.Finding) {
	for _, f := range shown {
		place := fmt.Sprintf("line=%d,endLine=%d", f.Start.Line, f.End.Line)
		if f.Start.Line == f.End.Line { // GitHub refuses columns over several lines
			place += fmt.Sprintf(",col=%d,endColumn=%d", f.Start.Column, f.End.Column)
		}
		file := rule.Printable(filepath.ToSlash(r.fromRoot(f.File)))
		message := fmt.Sprintf("%s (%s:%d)", describe(f), file, f.Start.Line)
		line(out, "::%s file=%s,%s,title=%s::%s", f.Severity, githubProperty.Replace(file), place, f.Rule, githubData.Replace(message))
	}
}
