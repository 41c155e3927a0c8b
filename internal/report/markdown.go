package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// In Markdown, users' text stands only in code spans and fenced blocks. Nothing else keeps GitHub from making mentions, references and emoji.

const (
	// maxComment is GitHub's limit. It counts characters, so counting bytes is safe.
	maxComment = 65_536
	maxMessage = 600
	// maxAlerts is how many lines the summary has for each thing that follows.
	maxAlerts = 5
)

func (c *Comparison) markdown(out *bufio.Writer) error {
	plain := *c
	plain.Color = false
	v := c.newView(pageWidth, false)
	summary := plain.markdownSummary(v)
	sections := []*section{plain.changeSection(v), plain.findingSection(), plain.uncheckedSection()}
	_, err := out.WriteString(summary + fit(sections, maxComment-len(summary)))
	return err
}

func (c *Comparison) markdownSummary(v *view) string {
	text := "### kubetrue diff\n\n" + c.headline(code(v.name(c.Since))) + "\n"
	counts := c.Counts()
	lost, _ := split(c.Changes, losesData)
	refused, _ := split(c.Changes, isRefused)
	restarted, _ := split(c.Changes, restarts)
	items := slices.Concat(
		v.alert("Data loss", singly(lost)),
		v.alert("Refused updates", batch.By(refused, kindAndTargets)),
		v.alert("Restarts", batch.By(restarted, kindAndTargets)),
	)
	if counts.Errors+counts.Warnings > 0 {
		items = append(items, "- **New findings:** "+c.outcome()+"\n")
	}
	if len(c.Unchecked) > 0 {
		var files []string
		for _, u := range c.Unchecked {
			files = append(files, u.File)
		}
		items = append(items, fmt.Sprintf("- **Not checked or not compared (%d):** %s\n", len(files), code(v.few(distinct(files)))))
	}
	if items == nil {
		return text
	}
	return text + "\n" + strings.Join(items, "")
}

// alert gives the lines of the summary that name the changes from which one thing follows.
func (v *view) alert(title string, groups [][]change.Change) []string {
	left := len(slices.Concat(groups...))
	if left == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("- **%s (%d)**\n", title, left)}
	for _, group := range groups[:min(len(groups), maxAlerts)] {
		lines = append(lines, "  - "+subjectOf(block{objects: v.objects(group), targets: v.targets(group)})+"\n")
		left -= len(group)
	}
	if left > 0 {
		lines = append(lines, "  -"+andMore(left)+"\n")
	}
	return lines
}

func subjectOf(b block) string {
	text := b.words
	if b.objects != "" {
		text = code(b.objects)
	}
	if b.targets != "" {
		text += " in " + code(b.targets)
	}
	return text
}

func (c *Comparison) changeSection(v *view) *section {
	s := &section{title: "Changes"}
	for _, b := range v.blocks(c.Changes) {
		s.items = append(s.items, c.markdownBlock(b))
	}
	s.total = len(s.items)
	return s
}

func (c *Comparison) markdownBlock(b block) string {
	titles := map[change.Action]string{change.Added: "Added", change.Removed: "Removed", change.Changed: "Changed"}
	text := "**" + titles[b.action] + ":** " + subjectOf(b)
	if b.cause != "" {
		text += ", by " + code(b.cause)
	}
	if b.outcome != "" {
		text += " · **" + b.outcome + "**"
	}
	if len(b.rows) == 0 {
		return text + "\n\n"
	}
	for i := range b.rows {
		b.rows[i].depth--
		b.rows[i].isFlush = true
	}
	lines := strings.Join(c.align(b.rows, pageWidth), "\n")
	return text + "\n\n```diff\n" + inert(lines) + "\n```\n\n"
}

func (c *Comparison) findingSection() *section {
	counts := c.Counts()
	s := &section{title: "New findings", total: counts.Errors + counts.Warnings}
	for _, severity := range []rule.Severity{rule.Error, rule.Warning} {
		for i := range c.Findings {
			if f := &c.Findings[i]; f.Severity == severity {
				s.items = append(s.items, markdownFinding(f))
			}
		}
	}
	return s
}

func markdownFinding(f *finding.Finding) string {
	place := fmt.Sprintf("%s:%d", printable(f.File, maxText), f.Start.Line)
	return fmt.Sprintf("- **%s** at %s (%s)\\\n  %s\n", f.Severity, code(place), code(f.Rule), code(printable(describe(f), maxMessage)))
}

func (c *Comparison) uncheckedSection() *section {
	s := &section{title: "Not checked or not compared", total: len(c.Unchecked)}
	for _, u := range c.Unchecked {
		file, message := printable(u.File, maxText), printable(u.Message, maxMessage)
		s.items = append(s.items, fmt.Sprintf("- %s (%s)\\\n  %s\n", code(file), u.Reason, code(message)))
	}
	return s
}

// code makes a code span of printable text.
func code(text string) string {
	text = inert(text)
	if text == "" || strings.Contains(text, "`") {
		return "`` " + text + " ``"
	}
	return "`" + text + "`"
}

// inert leaves no two backticks in a row. A longer delimiter would not do, since renderers bound its length.
func inert(text string) string {
	return rule.WithoutCommands(strings.ReplaceAll(text, "``", "`\\x60"))
}
