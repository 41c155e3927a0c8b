package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// view words changes, for the text and the Markdown alike. All that it gives is printable, and bounded unless it is verbose.
type view struct {
	width      int
	isVerbose  bool
	shortNames map[string]string
}

func (c *Comparison) newView(width int, isVerbose bool) *view {
	v := &view{width: width, isVerbose: isVerbose}
	if !isVerbose {
		v.shortNames = shortNames(distinct(append(targetsOf(c.Changes), c.Targets...)))
	}
	return v
}

// The most bytes that are shown of a text, and the most items of a list.
const (
	maxName = 120
	maxText = 240

	maxNames = 3
	maxKinds = 8
)

// limit lifts a bound for --verbose.
func (v *view) limit(count int) int {
	if v.isVerbose {
		return math.MaxInt
	}
	return count
}

func (v *view) name(text string) string { return printable(text, v.limit(maxName)) }
func (v *view) text(text string) string { return printable(text, v.limit(maxText)) }

// some gives the first names, and counts the others.
func (v *view) some(names []string, count int) string {
	var shown []string
	for _, name := range names[:min(len(names), v.limit(count))] {
		shown = append(shown, v.name(name))
	}
	text := strings.Join(shown, ", ")
	if len(shown) < len(names) {
		text += fmt.Sprintf(" and %d more", len(names)-len(shown))
	}
	return text
}

// block is what is said of one change, or of some that belong together.
type block struct {
	rank   rank
	action change.Action
	// Objects and targets hold users' text. Words stands in for the objects where those are only counted.
	objects, words, targets string
	// Outcome has only our own words.
	outcome, cause string
	rows           []row
}

// alike describes changes that differ only in their names and targets.
func (v *view) alike(group []change.Change) block {
	b := v.newBlock(group)
	b.objects = v.objects(group)
	b.cause = v.cause(group[0].Cause)
	if len(group) == 1 && group[0].OldName != "" {
		b.rows = []row{{depth: 1, text: "was named " + v.name(group[0].OldName), style: faint}}
	}
	b.rows = append(b.rows, v.fields(group[0].Fields)...)
	return b
}

// counted describes many objects that are added or removed together.
func (v *view) counted(group []change.Change) block {
	b := v.newBlock(group)
	b.words = rule.Plural(len(group), "object")
	var causes []change.Line
	for _, c := range group {
		causes = append(causes, c.Cause)
	}
	b.cause = v.causes(causes)
	var kinds []string
	for _, same := range groupBy(group, func(c change.Change) string { return c.Kind }) {
		kinds = append(kinds, fmt.Sprintf("%d %s", len(same), same[0].Kind))
	}
	b.rows = v.wrapped(v.some(kinds, maxKinds))
	return b
}

// folded describes the fields that only follow a chart's version.
func (v *view) folded(group []change.Change) block {
	var causes []change.Line
	for _, c := range group {
		for _, f := range c.Fields {
			causes = append(causes, f.Cause)
		}
	}
	b := block{rank: rankChanged, action: change.Changed, cause: v.causes(causes)}
	b.words = fmt.Sprintf("%d labels and checksums in %s follow the chart's version", len(causes), rule.Plural(len(group), "object"))
	if len(causes) == 1 {
		b.words = "1 label or checksum follows the chart's version"
	}
	restarted, _ := split(group, restarts)
	for _, same := range groupBy(restarted, func(c change.Change) string { return c.Kind }) {
		b.rank = rankRestart
		b.rows = append(b.rows, row{depth: 1, text: v.objects(same) + " in " + v.targets(same), note: outcomeOf(same), noteStyle: yellow})
	}
	b.rows = v.firstRows(b.rows)
	return b
}

func (v *view) newBlock(group []change.Change) block {
	return block{rank: rankOf(group[0]), action: group[0].Action, targets: v.targets(group), outcome: outcomeOf(group)}
}

// objects names some of one kind.
func (v *view) objects(group []change.Change) string {
	var names []string
	for _, c := range group {
		names = append(names, v.qualified(c))
	}
	return v.name(group[0].Kind) + " " + v.some(distinct(names), maxNames)
}

func (v *view) qualified(c change.Change) string {
	switch len(c.Namespaces) {
	case 0:
		return c.Name
	case 1:
		return c.Namespaces[0] + "/" + c.Name
	}
	return "{" + v.some(c.Namespaces, maxNames) + "}/" + c.Name
}

func (v *view) cause(at change.Line) string {
	text := v.name(at.File)
	if at.Number > 0 {
		text += fmt.Sprintf(":%d", at.Number)
	}
	if at.IsGone {
		text += " (deleted)"
	}
	return text
}

// causes names the first that is known, and counts the others.
func (v *view) causes(lines []change.Line) string {
	var known []string
	for _, at := range distinct(lines) {
		if at.File != "" {
			known = append(known, v.cause(at))
		}
	}
	return v.some(known, 1)
}

// outcomeOf says what follows from changes that are alike in that.
func outcomeOf(group []change.Change) string {
	c := group[0]
	it, its, stays := "it", "its", "it stays"
	if len(group) > 1 {
		it, its, stays = "them", "their", "they stay"
	}
	var parts []string
	switch {
	case c.Action != change.Removed:
	case c.Pruner == "":
		parts = append(parts, stays+" in the cluster")
	case c.Pruner == "Flux" || c.Pruner == "Argo CD": // their own word for it
		parts = append(parts, c.Pruner+" prunes "+it)
	default:
		parts = append(parts, c.Pruner+" deletes "+it)
	}
	if isRefused(c) {
		parts = append(parts, "the update is refused")
	}
	if restarts(c) {
		parts = append(parts, "restarts "+its+" Pods")
	}
	if losesData(c) {
		parts = append(parts, its+" data is lost")
	}
	return strings.Join(parts, ", and ")
}
