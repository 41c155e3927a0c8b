package deployed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// proposal is one change to the sources, with all the problems that it is meant to repair.
type proposal struct {
	edits   []render.Edit
	claims  []claim
	outcome outcome
	// doubt is what the edits reach, and no render has shown. It may be nil.
	doubt *render.Related
}

// outcome is what rendering again says of some edits. A greater one is worse.
type outcome uint8

const (
	untried outcome = iota
	holds
	// isDelicate holds, but changes what a running release may depend on, such as a name, a path or a Secret.
	isDelicate
	fails
)

// claim is a problem, and the rank of one of its repairs.
type claim struct {
	*problem
	choice int
}

// isSafe reports whether the change is a guess for none of the objects that it feeds.
func (p *proposal) isSafe() bool {
	isGuess := func(c claim) bool { return c.safety != rule.Safe || c.Repairs[c.choice].Unsafe }
	// Users of a branch that only exploring has reached may have worked around its fault.
	isNeeded := func(c claim) bool { return c.review.Basis != render.Explored }
	return p.outcome == holds && p.doubt == nil && slices.ContainsFunc(p.claims, isNeeded) && !slices.ContainsFunc(p.claims, isGuess)
}

func editsOf(proposals []*proposal) (edits []render.Edit) {
	for _, p := range proposals {
		edits = append(edits, p.edits...)
	}
	return distinct(edits)
}

// distinct sorts edits, and leaves one of each.
func distinct(edits []render.Edit) []render.Edit {
	slices.SortFunc(edits, func(a, b render.Edit) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), a.Start-b.Start, a.End-b.End, strings.Compare(a.Text, b.Text))
	})
	return slices.Compact(edits)
}

// prove gives each problem the first of its repairs that holds. All first choices are tried together, then all second ones.
func (s *state) prove(problems []*problem) error {
	var all []render.Edit
	longest := 0
	for _, p := range problems {
		p.proven = nil
		longest = max(longest, len(p.Repairs))
		for _, repair := range p.Repairs {
			all = append(all, repair.Edits...)
		}
	}
	if err := parallel.Try(s.readersOfAll(all), func(v *review) error { return v.judge() }); err != nil {
		return err
	}
	for choice := range longest {
		proposals := s.propose(problems, choice)
		if err := parallel.Try(groups(proposals), s.sift); err != nil {
			return err
		}
		accept(proposals)
	}
	return nil
}

// propose joins the repairs that start with the same edit: a line that feeds many objects is changed for all or for none.
func (s *state) propose(problems []*problem, choice int) (proposals []*proposal) {
	byEdit := map[render.Edit]*proposal{}
	for _, p := range problems {
		if p.proven != nil || choice >= len(p.Repairs) || !s.mayEdit(p.Repairs[choice].Edits) {
			continue
		}
		first := p.Repairs[choice].Edits[0]
		if byEdit[first] == nil {
			byEdit[first] = &proposal{edits: []render.Edit{first}}
			proposals = append(proposals, byEdit[first])
		}
	}
	for _, v := range s.judgesOf(editsOf(proposals)) {
		for _, p := range v.problems {
			s.join(p, byEdit)
		}
	}
	for _, p := range proposals {
		p.edits = distinct(p.edits)
	}
	return proposals
}

func (s *state) join(p *problem, byEdit map[render.Edit]*proposal) {
	for rank, repair := range p.Repairs {
		if !s.mayEdit(repair.Edits) {
			continue
		}
		if joint := byEdit[repair.Edits[0]]; joint != nil {
			joint.edits = append(joint.edits, repair.Edits...)
			joint.claims = append(joint.claims, claim{p, rank})
		}
	}
}

func (s *state) mayEdit(edits []render.Edit) bool {
	isOthers := func(e render.Edit) bool { return e.File.Anchor != nil || s.Inventory.Settings.Excludes(e.File.Path) }
	// What a variable stands for today is not what its author has written.
	variables := 0
	for _, e := range edits {
		variables += strings.Count(e.Text, "${") - strings.Count(e.Spot.Text(), "${")
	}
	return len(edits) > 0 && !slices.ContainsFunc(edits, isOthers) && variables >= 0
}

func accept(proposals []*proposal) {
	for _, p := range proposals {
		for _, c := range p.claims {
			isProven := p.outcome == holds || p.outcome == isDelicate
			if isProven && (c.proven == nil || c.choice < c.rank) {
				c.proven, c.rank = p, c.choice
			}
		}
	}
}

// repair makes the proven repairs that the user wants. If they do not hold together, a part goes first.
// It gives no state where there is nothing to do.
func (s *state) repair(sites []*site) (next *state, made []*site, err error) {
	made = slices.DeleteFunc(slices.Clone(sites), func(i *site) bool { return !s.wants(i) })
	for len(made) > 0 {
		var edits []render.Edit
		for _, i := range made {
			edits = append(edits, i.edits()...)
		}
		t, err := s.try(distinct(edits), true)
		if t.worst != fails || err != nil {
			return t.next, made, err
		}
		made = made[:len(made)/2]
	}
	return nil, nil, nil
}

func (s *state) wants(i *site) bool {
	if i.proven == nil || !i.proven.isSafe() && !s.Unsafe {
		return false
	}
	return !slices.ContainsFunc(i.edits(), func(e render.Edit) bool { return !s.Bounds.MayWrite(e.File.Path) })
}
