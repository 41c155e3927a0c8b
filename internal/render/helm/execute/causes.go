package execute

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// This part of the recorder knows which way a render has taken, and why.

func (r *recorder) arm(number int, isTaken bool) string {
	arm := Arm{Branch: r.steps[number].Site, IsTaken: isTaken}
	if len(r.frames) > 1 {
		arm.Root = r.frames[0].current.Site
	}
	r.Arms[arm] = true

	const fnvPrime = 1099511628211
	r.Route = r.Route*fnvPrime + 1
	if isTaken {
		r.Route++
	}
	return ""
}

// turn is one of Record's Turns.
type turn struct {
	Site
	path string
}

func (r *recorder) noteTurn(a *action) {
	if !slices.ContainsFunc(r.frames, func(f *frame) bool { return f.current != nil && f.current.step.isInLoop }) {
		return
	}
	for _, read := range a.Reads {
		if t := (turn{a.Site, strings.Join(read.Path, "\x00")}); !r.turns[t] {
			r.turns[t], r.Turns[a.Site] = true, append(r.Turns[a.Site], read)
		}
	}
}

// askCluster finds nothing, as lookup does without a cluster.
func (r *recorder) askCluster(_, _, _, _ string) map[string]any {
	r.top().current.facts |= Lookup
	return map[string]any{}
}

func (r *recorder) factsOf(ref gotemplate.Ref, s *step) Facts {
	isUnknown := func(version string) bool { return !slices.Contains(r.apiVersions, version) }
	switch {
	case slices.Contains(ref.Keys, "Values"):
	case slices.Contains(ref.Keys, "Release"):
		return Release
	case slices.Contains(ref.Keys, "KubeVersion"):
		return KubeVersion
	case slices.Contains(ref.Keys, "APIVersions") && (s.literals == nil || slices.ContainsFunc(s.literals, isUnknown)):
		return APIs
	}
	return 0
}

// influence gives an action a say in a variable from now on.
func (f *frame) influence(name string, cause *action) *action {
	changed := *f.originOf(name, nil)
	changed.causes = []*action{f.originOf(name, nil), cause}
	f.variables[name] = &changed
	return &changed
}

// noteChanges lets a branch have a say in what its arms write, whether it takes them or not.
func (r *recorder) noteChanges(a *action) {
	f := r.top()
	for _, name := range a.step.assigns {
		f.influence(name, a)
	}
	if a.step.isAssignment {
		a.causes = append(a.causes, f.conditions()...)
	}
	if a.step.changesShared {
		r.sharedWrites = append(append(r.sharedWrites, a), f.conditions()...)
	}
}

// conditions gives the branches around the current action, the innermost first.
func (f *frame) conditions() (branches []*action) {
	for s := f.current.step.branch; s != nil; s = s.branch {
		branches = append(branches, f.scopes[s])
	}
	return branches
}

// stop gives nil unless a template was under way.
func (r *recorder) stop() *Stop {
	if len(r.frames) == 0 || r.top().current == nil {
		return nil
	}
	last := r.top().current
	stop := &Stop{Piece: last.Piece, Literals: last.step.literals, Requires: last.step.requires, Inputs: inputsOf(last)}
	stop.Inputs.Facts |= inputsOf(r.sharedWrites...).Facts & (Lookup | APIs)
	for _, f := range r.frames[:len(r.frames)-1] {
		stop.Calls = append(stop.Calls, f.current.Site)
	}
	if last.missesContext != "" {
		stop.Lost = r.lostDot(last.missesContext)
	}
	for _, f := range slices.Backward(r.frames) {
		for _, condition := range f.conditions() {
			stop.Conditions = append(stop.Conditions, inputsOf(condition))
		}
	}
	return stop
}

// lostDot goes outwards from a reference, for as long as a define has only handed on what it was given.
func (r *recorder) lostDot(base string) *LostDot {
	for depth, f := range slices.Backward(r.frames) {
		s := f.current.step
		lost := &LostDot{Site: s.Site, IsCall: depth < len(r.frames)-1}
		if lost.IsCall {
			base = s.handsOn
		}
		switch {
		case base == "." && s.scope != nil:
			lost.Scope = s.scope.Site
			return lost
		case base != "." && base != "$":
			return lost
		}
	}
	return nil
}

func inputsOf(actions ...*action) (inputs Inputs) {
	waiting, seen := slices.Clone(actions), map[*action]bool{}
	for i := 0; i < len(waiting); i++ {
		if a := waiting[i]; a != nil && !seen[a] {
			seen[a] = true
			inputs.Reads = appendNew(inputs.Reads, a.Reads)
			inputs.Facts |= a.facts
			waiting = append(waiting, a.causes...)
		}
	}
	return inputs
}
