package diff

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file renders a couple, and says what of it cannot be compared. What was not rendered proves no object to be added or removed.

// open leaves each version with the objects that may differ.
func (c *Comparison) open(pair *couple) (err error) {
	if pair.isStandby && !pair.newest().IsPlain {
		return nil
	}
	for _, v := range pair.versions() {
		if v.output, err = v.outputs.Of(v.Target); err != nil {
			return err
		}
	}
	if pair.isSame() || !c.isComparable(pair) {
		return nil
	}
	own := pair.ownDocuments()
	if len(own[pair.before])+len(own[pair.after]) > 0 && pair.usesChance() {
		if err := pair.flattenChance(); err != nil {
			return err
		}
		own = pair.ownDocuments()
	}
	for _, v := range pair.versions() {
		found, failure := v.side.Objects(v.Target, v.output, own[v])
		if failure != nil {
			c.leave(v, v.side.Why(failure))
			return nil
		}
		for _, o := range found {
			v.objects, pair.differs = append(v.objects, &object{Object: o, version: v}), true
		}
	}
	return nil
}

func (pair *couple) isSame() bool {
	return pair.before != nil && pair.after != nil && pair.before.output == pair.after.output && pair.keepsOwner()
}

// keepsOwner takes a couple with both versions. It is false where the deployer sees two: one that goes, and one that comes.
func (pair *couple) keepsOwner() bool {
	return isSameOwner(pair.before.Target, pair.after.Target) && pair.before.Deployer.Namespace == pair.after.Deployer.Namespace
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
		pair.gap = c.gapOf(v, "compared in part", why)
		pair.gap.isPartial = true
		break
	}
	return true
}

// other gives nil where the target is on one side only.
func (v *version) other() *version {
	if v == v.couple.before {
		return v.couple.after
	}
	return v.couple.before
}

// isTouched reports whether a couple's own sources have changed, or the objects that steer it.
func (c *Comparison) isTouched(pair *couple) bool {
	isRead := func(path string) bool {
		return filepath.Ext(path) != ".md" && (pair.before.Sources.Has(path) || pair.after.Sources.Has(path))
	}
	return pair.isSteeredAnew() || slices.ContainsFunc(c.past.Changed, isRead)
}

// isSteeredAnew is also true of what is new or gone.
func (pair *couple) isSteeredAnew() bool {
	isSame := func(a, b render.Use) bool {
		return !slices.ContainsFunc([]string{"spec", "data", "stringData"}, func(key string) bool { return !syntax.Equal(a.Get(key), b.Get(key)) })
	}
	return pair.before == nil || pair.after == nil || !slices.EqualFunc(pair.before.output.Uses, pair.after.output.Uses, isSame)
}

// reachesLack reports whether the change may have altered a part that is not here.
func (c *Comparison) reachesLack(pair *couple) bool {
	reaches := func(v *version, at render.Spot) bool {
		if at.File == nil || v.output.Lack == nil || !v.Sources.Has(at.File.Path) {
			return false
		}
		v.output.Lock()
		defer v.output.Unlock()
		return strings.HasPrefix(filepath.Base(at.File.Path), "Chart.") || v.output.Lack.Reaches(at)
	}
	return pair.isSteeredAnew() || slices.ContainsFunc(c.editsOf(pair.versions()...), func(e edit) bool {
		return reaches(pair.before, e.before) || reaches(pair.after, e.after)
	})
}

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

func (pair *couple) drop(why gap) {
	pair.gap, pair.differs = why, false
	for _, v := range pair.versions() {
		v.objects = nil
	}
}

// ownDocuments gives the indexes of those that the other version has not in the same text.
func (pair *couple) ownDocuments() map[*version][]int {
	type content struct {
		text, file  string
		isInstalled bool
	}
	contentOf := func(v *version, document render.Rendered) content {
		if v.IsPlain {
			return content{text: document.Text, file: document.From.Path}
		}
		return content{text: document.Text, isInstalled: document.IsInstalled}
	}
	own := map[*version][]int{}
	for _, v := range pair.versions() {
		theirs := map[content]int{}
		if other := v.other(); other != nil && pair.keepsOwner() {
			for _, document := range other.output.Documents {
				theirs[contentOf(other, document)]++
			}
		}
		for index, document := range v.output.Documents {
			key := contentOf(v, document)
			if theirs[key]--; theirs[key] < 0 {
				own[v] = append(own[v], index)
			}
		}
	}
	return own
}

func (v *version) charts() (charts []*helm.Rendering) {
	for _, stage := range v.output.Stages {
		if chart, isChart := stage.(*helm.Rendering); isChart {
			charts = append(charts, chart)
		}
	}
	return charts
}

func (pair *couple) usesChance() bool {
	uses := func(v *version) bool {
		return v != nil && slices.ContainsFunc(v.charts(), (*helm.Rendering).UsesChance)
	}
	return uses(pair.before) && uses(pair.after)
}

// flattenChance renders both again. Else one more random value would change all that are drawn after it.
func (pair *couple) flattenChance() error {
	for _, v := range pair.versions() {
		flat := v.outputs.After(v.outputs.Files, map[*render.Target]bool{v.Target: true})
		flat.HasFlatChance = true
		output, err := flat.Of(v.Target)
		if err != nil {
			return err
		}
		if output.Failure == nil {
			v.outputs, v.output = flat, output
		}
	}
	return nil
}
