package report

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// Printable has dealt with line breaks. The runner also takes "##[" anywhere in a line for a command.
var (
	githubData     = strings.NewReplacer("%", "%25", "##[", "## [")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// github writes workflow commands, which become annotations.
func (r *Report) github(out *bufio.Writer) error {
	shown := r.shown()
	for _, f := range shown {
		place := fmt.Sprintf("line=%d,endLine=%d", f.Line, f.EndLine)
		if f.Line == f.EndLine { // GitHub refuses columns over several lines
			place += fmt.Sprintf(",col=%d,endColumn=%d", f.Column, f.EndColumn)
		}
		line(out, "::%s file=%s,%s,title=%s::%s", f.Severity, githubProperty.Replace(rule.Printable(filepath.ToSlash(f.File))), place, f.Rule, githubData.Replace(describe(f)))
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
