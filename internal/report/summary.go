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

func (r *Report) summary(out *bufio.Writer, shown int) {
	if r.Verbose {
		for _, target := range r.Targets {
			line(out, "%s %s", r.paint(faint, "rendered:"), rule.Printable(target))
		}
		for _, e := range r.Explorations {
			line(out, "%s %s: %s", r.paint(faint, "explored:"), rule.Printable(e.Chart), reach([]finding.Exploration{e}))
		}
		for _, u := range r.Unchecked {
			line(out, "%s", r.uncheckedLine(u))
		}
	}
	r.hiddenFindings(out, shown)
	c := r.Counts()
	line(out, "%s: %s.", r.scope(), r.paint(bold, r.outcome(c)))
	line(out, "%s", r.coverage())
	r.explored(out)
	switch {
	case c.Safe > 0 && c.Unsafe > 0:
		line(out, "`kubetrue fix` would repair %d, and %d more with --unsafe.", c.Safe, c.Unsafe)
	case c.Safe > 0:
		line(out, "`kubetrue fix` would repair %d.", c.Safe)
	case c.Unsafe > 0:
		line(out, "`kubetrue fix --unsafe` would repair %d.", c.Unsafe)
	}
	r.missingSchemas(out)
	r.onlineGains(out)
}

func (r *Report) uncheckedLine(u finding.Unchecked) string {
	return fmt.Sprintf("%s %s: %s [%s]", r.paint(faint, "unchecked:"), rule.Printable(u.File), rule.Printable(u.Message), u.Reason)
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

func (r *Report) countUnchecked(ending string) (count int) {
	for _, u := range r.Unchecked {
		if strings.HasSuffix(u.Message, ending) {
			count++
		}
	}
	return count
}

func (r *Report) onlineGains(out *bufio.Writer) {
	var gains []string
	if remote := r.countUnchecked(finding.NeedsOnline); remote > 0 {
		gains = append(gains, "download what "+rule.Plural(remote, "target")+" cannot be rendered without")
	}
	if len(r.Unknown) > 0 && r.MayGoOnline {
		gains = append(gains, "look for the schemas of "+rule.Plural(len(r.Unknown), "kind"))
	}
	if gains != nil {
		line(out, "--online would %s.", strings.Join(gains, ", and "))
	}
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

func (r *Report) outcome(c finding.Counts) string {
	outcome := rule.Plural(c.Errors, "error") + ", " + rule.Plural(c.Warnings, "warning")
	switch {
	case r.DryRun:
		return fmt.Sprintf("%d to fix; %s left", r.Fixed, outcome)
	case r.Fixing:
		return fmt.Sprintf("%d fixed; %s left", r.Fixed, outcome)
	}
	return outcome
}

// coverage says in one line how much the outcome is worth.
func (r *Report) coverage() string {
	var versions []string
	for _, a := range r.Against {
		versions = append(versions, fmt.Sprintf("%s (%s)", a.Version, rule.Printable(a.Why)))
	}
	text := fmt.Sprintf("Against Kubernetes %s: %s fully checked", strings.Join(versions, " and "), rule.Plural(r.Documents-r.Partly, "object"))
	if r.Partly > 0 {
		text += fmt.Sprintf(", %d in part", r.Partly)
	}
	if left := r.leftOut(); left != "" {
		text += "; left out: " + left
		if !r.Verbose {
			text += " (see --verbose)"
		}
	}
	return text + "."
}

func (r *Report) leftOut() string {
	counts := map[finding.Reason]int{}
	partial := 0
	for _, u := range r.Unchecked {
		if u.IsPartial {
			partial++
		} else {
			counts[u.Reason]++
		}
	}
	var parts []string
	add := func(reason finding.Reason, noun, rest string) {
		if counts[reason] > 0 {
			parts = append(parts, rule.Plural(counts[reason], noun)+rest)
		}
	}
	add(finding.NotRendered, "target", " not rendered")
	if partial > 0 {
		parts = append(parts, "a part of "+rule.Plural(partial, "target"))
	}
	add(finding.NotCompared, "target", " not compared")
	if spare := counts[finding.Spare]; spare > 0 {
		parts = append(parts, fmt.Sprintf("%d spare, which nothing deploys", spare))
	}
	add(finding.Template, "template", "")
	add(finding.Ignored, "ignored path", "")
	add(finding.Foreign, "file", " of other tools")
	return strings.Join(parts, ", ")
}

// missingSchemas names the most common kinds without one.
func (r *Report) missingSchemas(out *bufio.Writer) {
	const shortList = 8
	if len(r.Unknown) == 0 {
		return
	}
	commonFirst := func(a, b string) int { return cmp.Or(r.Unknown[b]-r.Unknown[a], strings.Compare(a, b)) }
	kinds := slices.SortedFunc(maps.Keys(r.Unknown), commonFirst)
	shown := kinds
	if !r.Verbose && len(kinds) > shortList {
		shown = kinds[:shortList-1]
	}
	line(out, "No schema for these kinds; supply one with --crds, --cluster or --schema-location:")
	for _, kind := range shown {
		line(out, "  %s (%d)", rule.Printable(syntax.Clip(kind, 200)), r.Unknown[kind])
	}
	if len(shown) < len(kinds) {
		line(out, "  and %d more kinds, which --verbose lists", len(kinds)-len(shown))
	}
}
