package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// summary ends a report with three lines: what was checked, what was not, and what to do next.
func (r *Report) summary(out *bufio.Writer, shown int) {
	if r.Verbose {
		r.details(out)
	}
	r.hiddenFindings(out, shown)
	for _, text := range []string{r.checked(), r.notChecked(), r.nextSteps()} {
		if text != "" {
			line(out, "%s", text)
		}
	}
}

func (r *Report) hiddenFindings(out *bufio.Writer, shown int) {
	c := r.Counts()
	hidden := c.Errors + c.Warnings - shown
	if r.Unlisted != (finding.Counts{}) {
		line(out, "%s not shown; a run lists at most %d.", rule.Plural(hidden, "more finding"), finding.MaxListed)
	} else if hidden > 0 {
		line(out, "%s not shown; --max-findings 0 shows all.", rule.Plural(hidden, "more finding"))
	}
}

func (r *Report) checked() string {
	var versions []string
	for _, a := range r.Against {
		versions = append(versions, fmt.Sprintf("%s (%s)", a.Version, rule.Printable(a.Why)))
	}
	text := fmt.Sprintf("%s: %s. Against Kubernetes %s.", r.scope(), r.paint(bold, r.outcome()), strings.Join(versions, " and "))
	if r.Explorations != nil {
		reached, branches := r.branches()
		text += fmt.Sprintf(" Explored %s: reached %d of %d branches.", rule.Plural(len(r.Explorations), "chart"), reached, branches)
	}
	return text
}

func (r *Report) scope() string {
	scope := rule.Plural(r.Documents, "document") + " in " + rule.Plural(len(r.Files), "file")
	if len(r.Targets) > 0 {
		scope += " and " + rule.Plural(len(r.Targets), "target")
	}
	if r.Skipped > 0 {
		scope += fmt.Sprintf(", %d skipped", r.Skipped)
	}
	return scope
}

func (r *Report) outcome() string {
	c := r.Counts()
	outcome := rule.Plural(c.Errors, "error") + ", " + rule.Plural(c.Warnings, "warning")
	switch {
	case r.DryRun:
		return fmt.Sprintf("%d to fix; %s left", r.Fixed, outcome)
	case r.Fixing:
		return fmt.Sprintf("%d fixed; %s left", r.Fixed, outcome)
	}
	return outcome
}

// notChecked says how much the outcome is worth.
func (r *Report) notChecked() string {
	var sentences []string
	if parts := r.leftOut(); parts != nil {
		sentences = append(sentences, "Not checked: "+strings.Join(parts, ", ")+".")
	}
	if parts := r.checkedInPart(); parts != nil {
		sentences = append(sentences, "Checked in part: "+strings.Join(parts, ", ")+".")
	}
	return strings.Join(sentences, " ")
}

// counted is the parts of a sentence. Each starts with a number that is not 0.
type counted []string

func (c *counted) add(count int, noun, rest string) {
	if count > 0 {
		*c = append(*c, rule.Plural(count, noun)+rest)
	}
}

func (r *Report) leftOut() (parts counted) {
	parts.add(r.countUnchecked(isFor(finding.NotRendered)), "target", " not rendered")
	parts.add(r.countUnchecked(isFor(finding.NotCompared)), "target", " not compared")
	parts.add(r.unexplored(), "chart", " not explored")
	parts.add(r.countUnchecked(isFor(finding.Template)), "template", "")
	parts.add(r.countUnchecked(isFor(finding.Ignored)), "ignored path", "")
	parts.add(r.countUnchecked(isFor(finding.Foreign)), "file", " of other tools")
	return parts
}

func (r *Report) checkedInPart() (parts counted) {
	cause := ""
	if len(r.Unknown) > 0 {
		cause = " (no schema for " + rule.Plural(len(r.Unknown), "kind") + ")"
	}
	parts.add(r.Partly, "object", cause)
	parts.add(r.countUnchecked(func(u finding.Unchecked) bool { return u.IsPartial }), "target", "")
	parts.add(r.countUnchecked(isFor(finding.Limit)), "file", " with too many objects to compare their names")
	if spare := r.countUnchecked(isFor(finding.Spare)); spare > 0 {
		parts = append(parts, fmt.Sprintf("%d spare, which nothing deploys", spare))
	}
	return parts
}

func isFor(reason finding.Reason) func(finding.Unchecked) bool {
	return func(u finding.Unchecked) bool { return u.Reason == reason && !u.IsPartial }
}

func (r *Report) countUnchecked(fits func(finding.Unchecked) bool) (count int) {
	for _, u := range r.Unchecked {
		if fits(u) {
			count++
		}
	}
	return count
}
