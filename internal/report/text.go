package report

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
)

const (
	bold     = "1"
	faint    = "2"
	red      = "1;31"
	lightRed = "31"
	green    = "32"
	yellow   = "1;33"
)

func (r *Report) paint(style, text string) string {
	if !r.Color || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// line leaves errors to the writer, which keeps the first for Flush.
func line(out *bufio.Writer, format string, args ...any) {
	_, _ = out.WriteString(rule.WithoutCommands(fmt.Sprintf(format, args...)) + "\n")
}

// shown gives the findings within a limit, or all for a limit of 0. Errors have the first claim to it.
func (r *Report) shown(limit int) (findings []*finding.Finding) {
	listed := finding.Counts{}.With(r.Findings)
	room := map[rule.Severity]int{rule.Error: limit, rule.Warning: limit - listed.Errors}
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
			line(out, "%s: %s", rule.Printable(file), r.paint(green, "repaired "+rule.Plural(r.Changed[file], "fault")))
		}
	}
	for _, f := range r.Repairs {
		repair := fmt.Sprintf("%s %s at %s: %s [%s]", f.Kind, f.Name, f.Path, describe(&f), f.Rule)
		line(out, "%s %s", r.paint(green, "fixed:"), rule.Printable(repair))
	}
	shown := r.shown(r.Limit)
	r.findings(out, shown)
	r.noteUnused(out)
	r.summary(out, len(shown))
	return nil
}

func (r *Report) findings(out *bufio.Writer, shown []*finding.Finding) {
	for _, f := range shown {
		r.finding(out, f)
	}
	if len(shown) > 0 {
		line(out, "")
	}
}

func (r *Report) finding(out *bufio.Writer, f *finding.Finding) {
	style := red
	if f.Severity == rule.Warning {
		style = yellow
	}
	place := r.paint(bold, rule.Printable(fmt.Sprintf("%s:%d:%d:", f.File, f.Start.Line, f.Start.Column)))
	severity := r.paint(style, string(f.Severity)+":")
	line(out, "%s %s %s %s", place, severity, rule.Printable(f.Message), r.paint(faint, "["+f.Rule+"]"))

	number, fix := fmt.Sprintf("%5d", f.Start.Line), ""
	gutter := strings.Repeat(" ", len(number)) + " |"
	if f.Fix != nil {
		fix = " " + r.paint(green, rule.Printable(fixLabel(f.Fix)))
	}
	if f.Excerpt != (source.Excerpt{}) {
		before, marked := sourceText(f.Excerpt.Before), sourceText(f.Excerpt.Marked)
		line(out, "%s | %s%s%s", number, before, marked, sourceText(f.Excerpt.After))
		indent := strings.Repeat(" ", cells(before))
		carets := strings.Repeat("^", max(cells(marked), 1))
		line(out, "%s %s%s%s", gutter, indent, r.paint(style, carets), fix)
	} else if fix != "" {
		line(out, "%s%s", gutter, fix)
	}
	for _, text := range context(f) {
		line(out, "%s %s", gutter, rule.Printable(text))
	}
	if f.Rendered != "" {
		line(out, "%s it renders as:", gutter)
	}
	for text := range strings.Lines(f.Rendered) {
		line(out, "%s   %s", gutter, r.paint(faint, sourceText(strings.TrimSuffix(text, "\n"))))
	}
	if f.Template != "" {
		line(out, "%s from %s", gutter, rule.Printable(f.Template))
	}
}

// context gives a line for each other thing that a finding is about.
func context(f *finding.Finding) (lines []string) {
	related := f.Related
	if f.Targets != nil && f.Kind != "" {
		object := strings.TrimSpace("in " + f.Kind + " " + f.Name)
		if len(related) > 0 && related[0].Message == finding.TheTemplate {
			object += fmt.Sprintf(", through %s:%d", related[0].File, related[0].Start.Line)
			related = related[1:]
		}
		lines = append(lines, object)
	}
	for _, other := range related {
		lines = append(lines, describeRelated(other))
	}
	if f.With != nil {
		lines = append(lines, "for "+f.Targets[0]+" with "+shellWords(f.With))
	}
	// Where the line is not in the values that bring the fault out, the reader needs to know which those are.
	if len(f.Targets) > 0 && strings.Contains(f.Targets[0], " with ") && !strings.Contains(f.Targets[0], f.File) {
		lines = append(lines, "for "+f.Targets[0])
	}
	return lines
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
