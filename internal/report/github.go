package report

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// Printable has dealt with line breaks.
var (
	githubData     = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// github writes workflow commands, which become annotations. GitHub shows ten of
// a type, and of the others only the message in the log, so that names its place too.
func (r *Report) github(out *bufio.Writer) error {
	shown := r.shown(r.Limit)
	for _, f := range shown {
		place := fmt.Sprintf("line=%d,endLine=%d", f.Line, f.EndLine)
		if f.Line == f.EndLine { // GitHub refuses columns over several lines
			place += fmt.Sprintf(",col=%d,endColumn=%d", f.Column, f.EndColumn)
		}
		file := rule.Printable(filepath.ToSlash(r.fromRoot(f.File)))
		message := fmt.Sprintf("%s (%s:%d)", describe(f), file, f.Line)
		line(out, "::%s file=%s,%s,title=%s::%s", f.Severity, githubProperty.Replace(file), place, f.Rule, githubData.Replace(message))
	}
	// Only the names of kinds come from the input, and none may start a line.
	plain := *r
	plain.Color, plain.Unknown = false, map[string]int{}
	for kind, count := range r.Unknown {
		plain.Unknown["- "+githubData.Replace(kind)] += count
	}
	plain.summary(out, len(shown))
	return nil
}
