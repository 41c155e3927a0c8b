package deployed

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// ignores reports whether a comment or a setting switches a problem off, at any of the places on its way.
func (j *Job) ignores(p *problem) (isIgnored bool) {
	spots := []render.Spot{p.At}
	for _, related := range p.Related {
		spots = append(spots, related.Spot)
	}
	if anchor := p.At.File.Anchor; anchor != nil {
		spots = append(spots, *anchor)
	}
	// Each is asked, since none that matches may be called unused.
	for _, spot := range spots {
		isIgnored = j.ignoresAt(spot, p) || isIgnored
	}
	return isIgnored || j.Inventory.Settings.Excludes(p.At.File.Path)
}

func (j *Job) ignoresAt(spot render.Spot, p *problem) bool {
	directives := j.directives.Value(spot.File, func() engine.Directives { return engine.ReadDirectives(spot.File.Text) })
	comments := directives.Covering(spot.Start, p.Rule.Name)
	if comments == nil && !j.Inventory.Settings.Ignores(spot.File.Path, p.Kind, p.Path, p.Rule.Name) {
		return false
	}
	silenced := finding.Silenced{File: spot.File.Path, Kind: p.Kind, Path: p.Path, Rule: p.Rule.Name}
	for _, s := range silenced.ByComments(comments) {
		j.silenced.Add(s)
	}
	return true
}

// Silenced gives the problems that were switched off, in no order and with absolute paths. Call it after Finish.
func (j *Job) Silenced() []finding.Silenced { return j.silenced.Members() }

// HasSeenAllOf reports whether the targets that read a file have shown every problem that they can have there. Call it after Finish.
func (j *Job) HasSeenAllOf(path string) bool {
	return !slices.ContainsFunc(j.Plan.Readers(path), func(t *render.Target) bool {
		return !j.Selected[t] || !t.IsPlain && j.last.reviewOf(t).mayHaveMissed(path)
	})
}

func (v *review) mayHaveMissed(path string) bool {
	missed := v.state.missed.Value(v.Target, v.findMissed)
	isShapedByIt := func(d render.Rendered) bool { return d.Reads == nil || d.Reads(path) || v.IsSteeredBy(path) }
	return missed.isAll || slices.ContainsFunc(missed.documents, isShapedByIt)
}

// missed is the part of a target in which another run may find more.
type missed struct {
	isAll     bool
	documents []render.Rendered
}

func (v *review) findMissed() (m missed) {
	isOfTarget := func(u finding.Unchecked) bool { return u.Reason != finding.NoSchema || u.IsPartial }
	if v.isUnseen() || v.Basis == render.Spare || slices.ContainsFunc(v.counts.Unchecked, isOfTarget) {
		return missed{isAll: true}
	}
	m.documents = slices.Clone(v.schemaless)
	// One error may hide others.
	for _, p := range v.problems {
		switch {
		case p.Severity != rule.Error:
		case p.document == nil:
			return missed{isAll: true}
		default:
			m.documents = append(m.documents, v.output.Documents[p.index])
		}
	}
	// A comment that gets into the output is heeded there, where its source is not known.
	for _, d := range v.output.Documents {
		if engine.HasDirective(d.Text) {
			m.documents = append(m.documents, d)
		}
	}
	return m
}
