package report

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// details names all that a summary only counts.
func (r *Report) details(out *bufio.Writer) {
	for _, target := range r.Targets {
		line(out, "%s %s", r.paint(faint, "rendered:"), rule.Printable(target))
	}
	for _, e := range r.Explorations {
		line(out, "%s %s: %s", r.paint(faint, "explored:"), rule.Printable(e.Chart), reach(e))
	}
	for _, u := range r.Unchecked {
		line(out, "%s", r.uncheckedLine(u))
	}
	commonFirst := func(a, b string) int { return cmp.Or(r.Unknown[b]-r.Unknown[a], strings.Compare(a, b)) }
	for _, kind := range slices.SortedFunc(maps.Keys(r.Unknown), commonFirst) {
		line(out, "%s %s (%d)", r.paint(faint, "no schema:"), rule.Printable(syntax.Clip(kind, 200)), r.Unknown[kind])
	}
}

func (r *Report) uncheckedLine(u finding.Unchecked) string {
	return fmt.Sprintf("%s %s: %s [%s]", r.paint(faint, "unchecked:"), rule.Printable(u.File), rule.Printable(u.Message), u.Reason)
}
