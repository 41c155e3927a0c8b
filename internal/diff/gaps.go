package diff

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file says what a change reaches, and cannot be compared. What was not rendered proves no object to be added or removed.

// gap says why some or all of a couple is not compared. Many targets may have the same.
type gap struct {
	home, what, why string
	isPartial       bool
}

func (c *Comparison) gapOf(v *version, what, why string) gap {
	if v.side == c.then {
		what += ", since at " + c.past.Name
	}
	return gap{home: v.Home(), what: what, why: why}
}

// leave takes the version that is the cause.
func (c *Comparison) leave(v *version, why string) {
	what := "not compared"
	if v.couple.after == nil {
		what = "gone, with objects that are not known"
	}
	v.couple.drop(c.gapOf(v, what, why))
}

func (c *Comparison) leavePart(v *version, why string) {
	v.couple.gap = c.gapOf(v, "compared in part", why)
	v.couple.gap.isPartial = true
}

func (pair *couple) drop(why gap) {
	pair.gap, pair.differs = why, false
	for _, v := range pair.versions() {
		v.objects = nil
	}
}

func (c *Comparison) isComparable(pair *couple) bool {
	for _, v := range slices.Backward(pair.versions()) {
		failure := cmp.Or(v.output.Failure, v.side.UnreadableIn(v.Target, c.past.Changed))
		if failure == nil {
			continue
		}
		// The check tells of a target that has stopped rendering.
		isReported := v == pair.after && v.output.Failure != nil && (pair.before == nil || pair.before.output.Failure == nil)
		if !isReported && c.isTouched(pair) {
			c.leave(v, v.side.Why(failure))
		}
		return false
	}
	for _, v := range slices.Backward(pair.versions()) {
		why := v.output.WhyPartial()
		if why == "" || !c.isTouched(pair) || v.output.Gap == nil && !c.reachesLack(pair) {
			continue
		}
		if other := v.other(); other != nil && (v.output.Gap == nil) != (other.output.Gap == nil) {
			c.leave(v, why)
			return false
		}
		c.leavePart(v, why)
		break
	}
	return true
}

// noteDoubts is for a couple that renders, and may not be what is deployed.
func (c *Comparison) noteDoubts(pair *couple) {
	if pair.gap != (gap{}) || pair.before == nil || pair.after == nil {
		return
	}
	switch before, after := pair.before, pair.after; {
	case before.Pin != after.Pin:
		c.leavePart(after, "it takes another revision of this repository, and the files of that are not known")
	case after.Pin != "" && pair.differs:
		c.leavePart(after, "it takes a fixed revision of this repository, which may not have these files yet")
	case pair.hasNewCiphers():
		c.leavePart(after, "it takes encrypted values, and those have changed")
	}
}

func (pair *couple) hasNewCiphers() bool {
	hasUnknowns := slices.ContainsFunc(pair.after.output.Documents, func(d render.Rendered) bool { return d.HasUnknowns })
	return hasUnknowns && !slices.EqualFunc(pair.before.output.Uses, pair.after.output.Uses, func(a, b render.Use) bool {
		return !secret.IsSOPS(b.Get("sops")) || isSameUse(a, b)
	})
}

// isTouched reports whether a couple's own sources have changed, or the objects that steer it.
func (c *Comparison) isTouched(pair *couple) bool {
	isRead := func(path string) bool {
		return filepath.Ext(path) != ".md" && (pair.before.Sources.Has(path) || pair.after.Sources.Has(path))
	}
	return pair.isSteeredAnew() || slices.ContainsFunc(c.past.Changed, isRead)
}

// isSteeredAnew is also true of what is new or gone, or has another owner.
func (pair *couple) isSteeredAnew() bool {
	return pair.before == nil || pair.after == nil || !pair.keepsOwner() || !slices.EqualFunc(pair.before.output.Uses, pair.after.output.Uses, isSameUse)
}

func isSameUse(a, b render.Use) bool {
	differs := func(key string) bool { return !syntax.Equal(a.Get(key), b.Get(key)) }
	return a.Node == b.Node || !slices.ContainsFunc([]string{"spec", "data", "stringData"}, differs)
}

// reachesLack reports whether the change may have altered a part that is not here.
func (c *Comparison) reachesLack(pair *couple) bool {
	reaches := func(v *version, at render.Spot) bool {
		if at.File == nil || v.output.Lack == nil || !v.Sources.Has(at.File.Path) {
			return false
		}
		return isChartFile(at.File.Path) || v.output.ReachesLack(at)
	}
	return pair.isSteeredAnew() || slices.ContainsFunc(c.editsOf(pair.versions()...), func(e edit) bool {
		return reaches(pair.before, e.before) || reaches(pair.after, e.after)
	})
}

func isChartFile(path string) bool { return strings.HasPrefix(filepath.Base(path), "Chart.") }

// Unchecked has the targets that the change reaches, and that could not be compared, or only in part.
func (c *Comparison) Unchecked() (entries []finding.Unchecked) {
	lacking := slices.DeleteFunc(slices.Clone(c.couples), func(pair *couple) bool { return pair.gap == (gap{}) || !pair.isSelected })
	for _, alike := range batch.By(lacking, func(pair *couple) gap { return pair.gap }) {
		g, first := alike[0].gap, alike[0].newest().Label
		subject := first + " is "
		if others := len(alike) - 1; others > 0 {
			subject = first + " and " + rule.Plural(others, "more target") + " are "
		}
		entry := finding.Unchecked{File: c.today.Inventory.Name(g.home), Reason: finding.NotCompared, IsPartial: g.isPartial}
		entry.Message = subject + g.what + ": " + g.why
		entries = append(entries, entry)
	}
	return slices.Concat(entries, c.leftToTerraform(), c.takenAsToday(), c.unjudgedUpdates())
}

// takenAsToday names the values files that a flag gives, and that are new in the repository.
func (c *Comparison) takenAsToday() (entries []finding.Unchecked) {
	v := c.today.Inventory
	for _, path := range c.past.Lent {
		if slices.Contains(c.today.Plan.Values, path) && v.Snapshot.RepositoryOf(path) != "" && !v.IsIgnored(path) {
			entries = append(entries, c.partLeftOut(path, "it is not there at "+c.past.Name+", so both sides take it as it is now"))
		}
	}
	return entries
}

func (c *Comparison) partLeftOut(path, why string) finding.Unchecked {
	return finding.Unchecked{File: c.today.Inventory.Name(path), Reason: finding.NotCompared, Message: why, IsPartial: true}
}
