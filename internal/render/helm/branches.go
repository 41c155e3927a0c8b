package helm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// The ways through an action that a render may not have gone.
const (
	// inChart is any way at all, which needs the chart to be switched on.
	inChart = iota
	taken
	skipped
	fallingBack
	// itsTurn is that of a loop, with the changed item.
	itsTurn
	// rerouted is that which the change itself opens.
	rerouted
)

// Branches is as render.Brancher's.
func (r *Rendering) Branches(edits []render.Edit, after render.Tracer) (branches []render.Branch) {
	next := after.(*Rendering)
	for _, e := range edits {
		branches = append(branches, r.branchesOfText(e.Spot)...)
	}
	// A repair that mends the render is seen only after it.
	witness := r
	if r.HasFailed() {
		witness = next
	}
	changes := r.changesTo(next)
	if changes == nil {
		return branches
	}
	for _, c := range changes {
		var own []render.Branch
		for u := range witness.allUses() {
			if c.matters(u) && !isPlainlySeen(u) {
				own = append(own, witness.branchesOfValue(c, u, next)...)
			}
		}
		branches = append(branches, from(own, c, edits)...)
	}
	return branches
}

// from gives the branches of a change its text. Where no edit is in that, it may be any.
func from(branches []render.Branch, c change, edits []render.Edit) (all []render.Branch) {
	if branches == nil {
		return nil
	}
	spots := slices.DeleteFunc(c.spots(), func(spot render.Spot) bool { return !spot.MeetsAny(edits) })
	if len(spots) == 0 {
		for _, e := range edits {
			spots = append(spots, e.Spot)
		}
	}
	for _, spot := range spots {
		for _, b := range branches {
			b.Changed = spot
			all = append(all, b)
		}
	}
	return all
}

func decides(u use) bool {
	return u.How == flow.Tested || u.How == flow.Inspected || u.How == flow.Compared
}

// isPlainlySeen reports whether the output of any render shows all that comes of a use. A subchart may be switched off.
func isPlainlySeen(u use) bool {
	return u.Arm == (execute.Arm{}) && !u.IsFallback && !decides(u) && u.scope.Path == nil
}

func (r *Rendering) isOn(scope Scope) bool {
	return slices.ContainsFunc(r.response.Scopes, func(on execute.Scope) bool { return slices.Equal(on.Path, scope.Path) })
}

func (r *Rendering) branchesOfValue(c change, u use, next *Rendering) []render.Branch {
	branches := r.branchesTo(u, u.Arm)
	add := func(way int, wasSeen func() bool) {
		branches = append(branches, render.Branch{BranchID: render.BranchID{At: r.Spot(u.Site), Way: way}, WasSeen: wasSeen})
	}
	if u.IsFallback && c.old != nil {
		add(fallingBack, func() bool { return !c.flips() && r.hasPrinted(u.Site, c.old) })
	}
	if slices.Contains(u.steps, flow.Any) {
		add(itsTurn, func() bool { return r.hasHadTurn(u.Site, c) })
	}
	// The same output by another route says nothing of the branches that lie on that.
	if decides(u) && r.record().Route != next.record().Route {
		add(rerouted, never)
	}
	for i := range branches {
		branches[i].NeedsRealValues = decides(u) || u.IsTangled
	}
	return branches
}

func never() bool { return false }

// branchesTo gives what a render must have entered to get to a use in an arm, which may be zero.
func (r *Rendering) branchesTo(u use, arm execute.Arm) []render.Branch {
	if arm == (execute.Arm{}) {
		id := render.BranchID{At: r.Spot(u.Site), Through: r.Spot(u.Root), Way: inChart}
		return []render.Branch{{BranchID: id, WasSeen: func() bool { return r.isOn(u.scope) }}}
	}
	id := render.BranchID{At: r.Spot(arm.Branch), Through: r.Spot(arm.Root), Way: skipped}
	if arm.IsTaken {
		id.Way = taken
	}
	if id.At.File == nil {
		id.At = r.Spot(u.Site)
	}
	return []render.Branch{{BranchID: id, WasSeen: func() bool { return r.isOn(u.scope) && r.record().Arms[arm] }}}
}

// ArmOf gives the one that a branch is, if it is one.
func (r *Rendering) ArmOf(id render.BranchID) (arm execute.Arm, isOne bool) {
	siteOf := func(at render.Spot) execute.Site {
		return execute.Site{File: r.bundle.ids[at.File], Start: int32(at.Start), End: int32(at.End)}
	}
	arm = execute.Arm{Root: siteOf(id.Through), Branch: siteOf(id.At), IsTaken: id.Way == taken}
	return arm, arm.Branch.File != 0 && (id.Way == taken || id.Way == skipped)
}

// hasHadTurn is false where an action has read only other items. That it was reached at all is for its arm to say.
func (r *Rendering) hasHadTurn(site execute.Site, c change) bool {
	reads, changed := r.record().Turns[site], c.steps[1:]
	return reads == nil || slices.ContainsFunc(reads, func(read execute.Read) bool {
		shared := min(len(read.Path), len(changed))
		return slices.Equal(read.Path[:shared], changed[:shared])
	})
}

func (r *Rendering) hasPrinted(site execute.Site, value *Value) bool {
	if r.prints == nil {
		r.record()
		r.prints = map[execute.Site][]string{}
		for _, output := range r.response.Outputs {
			r.addPrints(output.Record)
		}
	}
	text := value.Printed()
	// Any condition may have printed a "true".
	return text != "" && value.Kind != syntax.Bool && slices.ContainsFunc(r.prints[site], func(printed string) bool { return strings.Contains(printed, text) })
}

func (r *Rendering) addPrints(pieces []execute.Piece) {
	for _, piece := range pieces {
		r.prints[piece.Site] = append(r.prints[piece.Site], piece.Printed)
		r.addPrints(slices.Concat(piece.Inner...))
	}
}

// branchesOfText gives those that include an edited part of a template, and those that choose what an edited action prints.
func (r *Rendering) branchesOfText(edited render.Spot) (branches []render.Branch) {
	place := r.placeAt(edited.File, edited.Start)
	if place.Define == nil {
		return nil
	}
	for u := range r.allUses() {
		switch {
		case u.How == flow.Chosen && r.Spot(u.Site).Meets(edited):
			branches = append(branches, r.branchesTo(u, u.Arm)...)
		case u.How == flow.Called && u.steps[0] == place.Name && u.IsFallback:
			branches = append(branches, render.Branch{BranchID: render.BranchID{At: r.Spot(u.Site), Way: fallingBack}, WasSeen: never})
		case u.How == flow.Called && u.steps[0] == place.Name:
			branches = append(branches, r.branchesTo(u, u.Arm)...)
			if arm := place.Arm(); arm != (execute.Arm{}) {
				arm.Root = cmp.Or(u.Root, u.Site)
				branches = append(branches, r.branchesTo(u, arm)...)
			}
		}
	}
	for i := range branches {
		branches[i].Changed = edited
	}
	return branches
}

// placeAt gives one without a Define outside of the templates.
func (r *Rendering) placeAt(file *render.File, offset int) flow.Place {
	if r.bundle.ids[file] == 0 {
		return flow.Place{}
	}
	return r.Flow().At(r.bundle.ids[file], offset)
}
