package deployed

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// This file is for the repairs whose output cannot be foretold, such as a new indentation.

func (x expectation) rewrites(p *problem) bool { return x.made[p] != nil && x.made[p].Rewrites }

// endsRewritten reports whether each such repair has ended its fault, and brought no other.
func (x expectation) endsRewritten(before, after *review) bool {
	for _, p := range before.problems {
		if !x.rewrites(p) {
			continue
		}
		if after.mayHave(func(other *problem) bool { return x.follows(other, p, before) }) {
			return false
		}
	}
	return true
}

// mayHave judges a review to look for a problem. Where that fails, it ends the run.
func (v *review) mayHave(fits func(*problem) bool) bool {
	if err := v.judge(); err != nil {
		v.state.Outputs.Abort(err)
		return true
	}
	return slices.ContainsFunc(v.problems, fits)
}

// follows reports whether a problem after a repair is the old one, or one that the repair has brought.
func (x expectation) follows(next, repaired *problem, before *review) bool {
	isInSameField := next.Path != "" && next.Path == repaired.Path && next.Kind == repaired.Kind && next.Name == repaired.Name
	if next.Severity == rule.Error && isInSameField {
		return true
	}
	if next.Severity != rule.Error && next.Rule != repaired.Rule || next.review.Basis == render.Explored && !next.mayBeCharts {
		return false
	}
	at := x.made[repaired].At
	if next.At.File.Path == at.File.Path && next.At.Start == x.shifted(at) {
		return true
	}
	isInItsDocument := next.document != nil && (repaired.document == nil || next.index == repaired.index)
	// Where the text was no YAML, any fault may only have been hidden.
	if wasUnreadable := repaired.document != nil && repaired.document.Err != nil; wasUnreadable {
		return isInItsDocument && next.document.Err != nil
	}
	isOld := func(old *problem) bool {
		return old.Rule == next.Rule && old.Kind == next.Kind && old.Name == next.Name
	}
	return isInItsDocument && next.document.Err != nil && !slices.ContainsFunc(before.problems, isOld)
}

// shifted gives the start of a spot after the edits.
func (x expectation) shifted(at render.Spot) int {
	start := at.Start
	for _, e := range x.edits {
		if e.File.Path == at.File.Path && e.End <= at.Start && e.Start < at.Start {
			start += len(e.Text) - (e.End - e.Start)
		}
	}
	return start
}
