package diff

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
)

// This file renders a couple, and leaves each version with the objects that may differ.

func (c *Comparison) open(pair *couple) (err error) {
	if pair.isStandby && !pair.newest().IsPlain {
		return nil
	}
	for _, v := range pair.versions() {
		if v.output, err = v.outputs.Of(v.Target); err != nil {
			return err
		}
	}
	defer c.noteDoubts(pair)
	if pair.isSame() || !c.isComparable(pair) {
		return nil
	}
	own := pair.ownDocuments()
	if len(own) > 0 && c.mayShiftDraws(pair) {
		if err := pair.suppose(render.Supposition{HasFlatChance: true}); err != nil {
			return err
		}
		own = pair.ownDocuments()
	}
	if len(own) == 0 {
		return c.askFullCluster(pair)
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
	before, after := pair.before, pair.after
	return before.side.stays(before.Target, after.Target) && before.Deployer.Namespace == after.Deployer.Namespace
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

// mayShiftDraws reports whether a random value may differ only since another is drawn before it.
func (c *Comparison) mayShiftDraws(pair *couple) bool {
	if !pair.hasChart(func(r *helm.Rendering) bool { return len(r.Draws()) > 0 }) {
		return false
	}
	drawsAlike := func(a, b *helm.Rendering) bool { return slices.Equal(a.Draws(), b.Draws()) }
	isTemplate := func(path string) bool {
		return helm.IsInTemplates(path) && (pair.before.Sources.Has(path) || pair.after.Sources.Has(path))
	}
	return !slices.EqualFunc(pair.before.charts(), pair.after.charts(), drawsAlike) || slices.ContainsFunc(c.past.Changed, isTemplate)
}

// hasChart reports whether a test holds for one on each side.
func (pair *couple) hasChart(test func(*helm.Rendering) bool) bool {
	has := func(v *version) bool { return v != nil && slices.ContainsFunc(v.charts(), test) }
	return has(pair.before) && has(pair.after)
}

// suppose renders both versions again. If either then fails, both stay as they were.
func (pair *couple) suppose(s render.Supposition) error {
	before, after := *pair.before, *pair.after
	for _, v := range []*version{&before, &after} {
		v.outputs = v.outputs.After(v.outputs.Files, func(t *render.Target) bool { return t == v.Target })
		v.outputs.Supposition = s
		var err error
		if v.output, err = v.outputs.Of(v.Target); err != nil || v.output.Failure != nil {
			return err
		}
	}
	*pair.before, *pair.after = before, after
	return nil
}

// askFullCluster is for a couple that seems not to change. Its chart may ask the cluster what we cannot know.
func (c *Comparison) askFullCluster(pair *couple) error {
	isCode := func(e edit) bool { return !e.isComment() }
	if pair.gap != (gap{}) || !pair.hasChart((*helm.Rendering).AsksMore) || !c.isTouched(pair) || !slices.ContainsFunc(c.editsOf(pair.versions()...), isCode) {
		return nil
	}
	err := pair.suppose(render.Supposition{HasFlatChance: true, HasFullCluster: true})
	if len(pair.ownDocuments()) > 0 {
		c.leavePart(pair.after, "it changes in an upgrade, or in a cluster with an API for which the repository has no CRD")
	}
	return err
}
