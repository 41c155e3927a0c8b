package report

import (
	"bufio"
	"fmt"
	"path/filepath"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// shownUnused gives as many unused ignores as there may be findings.
func (r *Report) shownUnused() []finding.UnusedIgnore {
	if r.Limit == 0 {
		return r.UnusedIgnores
	}
	return r.UnusedIgnores[:min(r.Limit, len(r.UnusedIgnores))]
}

func (r *Report) noteUnused(out *bufio.Writer) {
	var lines []string
	for _, u := range r.shownUnused() {
		place := r.paint(bold, rule.Printable(fmt.Sprintf("%s:%d:", u.File, u.Line)))
		lines = append(lines, fmt.Sprintf("%s %s %s", place, r.paint(faint, "note:"), u.Message))
	}
	if hidden := len(r.UnusedIgnores) - len(lines); hidden > 0 {
		lines = append(lines, rule.Plural(hidden, "more note")+" not shown; --max-findings 0 shows all.")
	}
	paragraph(out, lines)
}

func (r *Report) annotateUnused(out *bufio.Writer) {
	for _, u := range r.shownUnused() {
		file := rule.Printable(filepath.ToSlash(r.fromRoot(u.File)))
		message := fmt.Sprintf("%s (%s:%d)", u.Message, file, u.Line)
		line(out, "::notice file=%s,line=%d,title=unused ignore::%s", githubProperty.Replace(file), u.Line, githubData.Replace(message))
	}
}
