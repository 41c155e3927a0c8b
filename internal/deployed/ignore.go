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

// HasSeenAllOf reports whether the targets that read a file have shown every problem that they can have. Call it after Finish.
func (j *Job) HasSeenAllOf(path string) bool {
	return !slices.ContainsFunc(j.Plan.Readers(path), func(t *render.Target) bool {
		return !j.Selected[t] || !t.IsPlain && !j.seenWhole.Value(t, j.last.reviewOf(t).isSeenWhole)
	})
}

func (v *review) isSeenWhole() bool {
	if v.isUnseen() || v.Basis == render.Spare || v.counts.Unchecked != nil {
		return false
	}
	// One error may hide others.
	isError := func(p *problem) bool { return p.Severity == rule.Error }
	// A comment that gets into the output is heeded there, where its source is not known.
	hasComment := func(d render.Rendered) bool { return engine.HasDirective(d.Text) }
	return !slices.ContainsFunc(v.problems, isError) && !slices.ContainsFunc(v.output.Documents, hasComment)
}
