package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/rule"
)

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

// withHeading gives the rows of a block in the text.
func (b block) withHeading() []row {
	marks := map[change.Action]string{change.Added: "+", change.Removed: "-", change.Changed: "~"}
	heading := marked(0, marks[b.action], b.objects+b.words)
	heading.style = cmp.Or(heading.style, bold)
	if b.targets != "" {
		heading.text += " in " + b.targets
	}
	heading.outcome, heading.outcomeStyle = b.outcome, yellow
	if b.rank <= rankRefused {
		heading.outcomeStyle = red
	}
	if b.outcome != "" && b.cause != "" {
		return append([]row{heading, {cause: b.cause}}, b.rows...)
	}
	heading.cause = b.cause
	return append([]row{heading}, b.rows...)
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
	for _, same := range batch.By(group, kindAndTargets) {
		kinds = append(kinds, fmt.Sprintf("%d %s", len(same), same[0].Kind))
	}
	b.rows = v.wrapped(1, v.some(kinds, maxKinds))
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
	for _, same := range batch.By(restarted, kindAndTargets) {
		b.rank = rankRestart
		b.rows = append(b.rows, row{depth: 1, text: v.objects(same) + " in " + v.targets(same), outcome: outcomeOf(same), outcomeStyle: yellow})
	}
	b.rows = v.firstRows(b.rows)
	return b
}

func (v *view) newBlock(group []change.Change) block {
	return block{rank: rankOf(group[0]), action: group[0].Action, targets: v.targets(group), outcome: outcomeOf(group)}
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
