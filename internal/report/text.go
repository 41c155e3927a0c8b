package report

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rule"
)

const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "1;33"
)

func (r *Report) paint(style, text string) string {
	if !r.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// line leaves errors to the writer, which keeps the first for Flush.
func line(out *bufio.Writer, format string, args ...any) {
	_, _ = out.WriteString(rule.WithoutCommands(fmt.Sprintf(format, args...)) + "\n")
}

// shown gives the findings within a limit, where 0 is none. Errors have the first claim to it.
func (r *Report) shown(limit int) (findings []*engine.Finding) {
	room := map[rule.Severity]int{rule.Error: limit, rule.Warning: limit - engine.Counts{}.With(r.Findings).Errors}
	for i := range r.Findings {
		if f := &r.Findings[i]; limit == 0 || room[f.Severity] > 0 {
			room[f.Severity]--
			findings = append(findings, f)
		}
	}
	return findings
}

func (r *Report) text(out *bufio.Writer) error {
	for i, file := range slices.Sorted(maps.Keys(r.Changed)) {
		if r.Limit == 0 || i < r.Limit {
			line(out, "%s: %s", rule.Printable(file), r.paint(green, "repaired "+Plural(r.Changed[file], "fault")))
		}
	}
	for _, f := range r.Repairs {
		line(out, "%s %s", r.paint(green, "fixed:"), rule.Printable(fmt.Sprintf("%s %s at %s: %s [%s]", f.Kind, f.Name, f.Path, describe(&f), f.Rule)))
	}
	shown := r.shown(r.Limit)
	for _, f := range shown {
		r.finding(out, f)
	}
	if len(shown) > 0 {
		line(out, "")
	}
	r.summary(out, len(shown))
	return nil
}

func (r *Report) finding(out *bufio.Writer, f *engine.Finding) {
	style := red
	if f.Severity == rule.Warning {
		style = yellow
	}
	line(out, "%s %s %s %s", r.paint(bold, fmt.Sprintf("%s:%d:%d:", rule.Printable(f.File), f.Line, f.Column)),
		r.paint(style, string(f.Severity)+":"), rule.Printable(f.Message), r.paint(faint, "["+f.Rule+"]"))
	number, fix := fmt.Sprintf("%5d", f.Line), ""
	gutter := strings.Repeat(" ", len(number)) + " |"
	if f.Fix != nil {
		fix = " " + r.paint(green, rule.Printable(fixLabel(f.Fix)))
	}
	if f.Excerpt != (engine.Excerpt{}) {
		before, marked := sourceText(f.Excerpt.Before), sourceText(f.Excerpt.Marked)
		line(out, "%s | %s%s%s", number, before, marked, sourceText(f.Excerpt.After))
		line(out, "%s %s%s%s", gutter, strings.Repeat(" ", cells(before)), r.paint(style, strings.Repeat("^", max(cells(marked), 1))), fix)
	} else if fix != "" {
		line(out, "%s%s", gutter, fix)
	}
	if f.Template != "" {
		line(out, "%s from %s", gutter, rule.Printable(f.Template))
	}
}

func sourceText(text string) string { return rule.Printable(strings.ReplaceAll(text, "\t", "    ")) }

// cells is the width of text on a terminal.
func cells(text string) (count int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			count++
		}
		count++
	}
	return count
}

// Plural gives "1 file" or "2 files".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

func (r *Report) summary(out *bufio.Writer, shown int) {
	c := r.Counts()
	if hidden := c.Errors + c.Warnings - shown; r.Unlisted != (engine.Counts{}) {
		line(out, "%s not shown; a run lists at most %d.", Plural(hidden, "more finding"), engine.MaxListed)
	} else if hidden > 0 {
		line(out, "%s not shown; --max-findings 0 shows all.", Plural(hidden, "more finding"))
	}
	scope := Plural(r.Documents, "document") + " in " + Plural(len(r.Files), "file")
	if r.Skipped > 0 {
		scope += fmt.Sprintf(", %d skipped", r.Skipped)
	}
	outcome := Plural(c.Errors, "error") + ", " + Plural(c.Warnings, "warning")
	if r.DryRun {
		outcome = fmt.Sprintf("%d to fix; %s left", r.Fixed, outcome)
	} else if r.Fixing {
		outcome = fmt.Sprintf("%d fixed; %s left", r.Fixed, outcome)
	}
	line(out, "%s: %s.", scope, r.paint(bold, outcome))
	switch {
	case c.Safe > 0 && c.Unsafe > 0:
		line(out, "`kubetrue fix` would repair %d, and %d more with --unsafe.", c.Safe, c.Unsafe)
	case c.Safe > 0:
		line(out, "`kubetrue fix` would repair %d.", c.Safe)
	case c.Unsafe > 0:
		line(out, "`kubetrue fix --unsafe` would repair %d.", c.Unsafe)
	}
	if kinds := slices.Sorted(maps.Keys(r.Unknown)); len(kinds) > 0 {
		line(out, "No schema for these kinds; supply one with --crds, --cluster or --schema-location:")
		for _, kind := range kinds[:min(len(kinds), 100)] {
			line(out, "  %s (%d)", rule.Printable(kind[:min(len(kind), 200)]), r.Unknown[kind])
		}
	}
}
