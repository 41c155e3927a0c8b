package deployed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// site is one faulty place in the sources, with all the problems that it causes. The weightiest of those speaks for it.
type site struct {
	*problem
	// at is the place to edit, and related has the others.
	at      render.Spot
	related []render.Related
	all     []*problem
}

// sites judges the targets that were asked for, and proves the repairs.
func (s *state) sites() ([]*site, error) {
	asked := s.asked()
	if err := parallel.Try(byChart(asked), func(v *review) error { return v.judge() }); err != nil {
		return nil, err
	}
	var problems []*problem
	for _, v := range asked {
		problems = append(problems, v.problems...)
	}
	wired, err := s.wire()
	if err == nil {
		problems, wired, err = s.withoutOld(slices.DeleteFunc(problems, s.isRefuted), wired)
	}
	if err != nil {
		return nil, err
	}
	explored, err := s.explore()
	if err != nil {
		return nil, err
	}
	problems = append(problems, explored...)
	isSpare := func(p *problem) bool { return p.review.Basis == render.Spare }
	counting := slices.DeleteFunc(slices.Clone(problems), isSpare)
	if err := s.prove(counting); err != nil {
		return nil, err
	}
	counting = append(counting, slices.DeleteFunc(slices.Clone(wired), isSpare)...)
	for _, p := range append(problems, wired...) {
		if isSpare(p) {
			counting = append(counting, p.softened()...)
		}
	}
	return slices.DeleteFunc(merge(counting), s.isDisputed), nil
}

// softened gives a spare target's problem as a warning without a repair, or nothing. The problem itself still serves the proofs of others.
func (p *problem) softened() []*problem {
	soft := *p
	soft.proven = nil
	place := soft.place()
	if place == nil || p.Lacks != "" || slices.Contains(plan.AbsenceRules, p.Rule.Name) || !p.review.speaksFor(place.at.File.Path) {
		return nil
	}
	soft.Severity, soft.Origin = rule.Warning, render.Origin{At: place.at, Related: place.related}
	return []*problem{&soft}
}

// isRefuted asks witnesses too, since a component may be meant for other builds than those at hand.
func (s *state) isRefuted(p *problem) bool {
	return p.IsRefutable && slices.ContainsFunc(s.readersOf(p.At.File.Path), func(v *review) bool {
		if err := v.judge(); err != nil {
			s.Outputs.Abort(err)
			return true
		}
		// A build that has failed may have the object.
		return v.output.Failure != nil && slices.Contains(v.output.Covers, p.At.File.Path) || slices.Contains(v.refuted, p.At)
	})
}

// identity is the same for the problems that one edit would end.
type identity struct {
	path        string
	start       int
	rule, lacks string
}

func merge(problems []*problem) (sites []*site) {
	known := map[identity]*site{}
	for _, p := range problems {
		own := p.place()
		if own == nil {
			continue
		}
		id := identity{path: own.at.File.Path, start: own.at.Start, lacks: p.Lacks}
		// A value has one fault, whatever it feeds. An action or a dependency may stand for many values.
		if strings.Contains(own.at.Text(), "{{") || p.Lacks != "" {
			id.rule = p.Rule.Name
		}
		if anchor := p.At.File.Anchor; anchor != nil && own.at == *anchor {
			id.lacks += fmt.Sprint(p.At.File.Path, p.At.Start)
		}
		// A key may be repeated on purpose, to override or as a comment.
		if p.Rule == decode.DuplicateKey && p.Severity == rule.Warning {
			id = identity{path: id.path, start: secret.LinesAround(own.at.File.Text, own.at.Start, own.at.Start).Start, rule: p.Rule.Name}
		}
		if known[id] == nil {
			known[id] = own
			sites = append(sites, own)
		}
		i := known[id]
		if p.weight() > i.weight() {
			i.problem, i.at, i.related = p, own.at, own.related
		}
		i.all = append(i.all, p)
	}
	return sites
}

func (p *problem) weight() (weight int) {
	if p.Severity == rule.Error {
		weight += 8
	}
	if p.with == nil {
		weight += 4
	}
	if p.proven != nil {
		weight++
	}
	if p.proven != nil && p.proven.isSafe() {
		weight++
	}
	return weight
}

// place finds the line that the user can edit. It gives nil for a mere warning about somebody else's chart.
func (p *problem) place() *site {
	i := &site{problem: p, at: p.At, related: p.Related}
	switch {
	case p.proven != nil:
		i.moveTo(p.Repairs[p.rank].At)
		return i
	case p.At.File.Anchor == nil:
		return i
	}
	for _, related := range p.Related {
		if related.File.Anchor == nil {
			i.moveTo(related.Spot)
			return i
		}
	}
	if p.Severity != rule.Error {
		return nil
	}
	i.moveTo(*p.At.File.Anchor)
	return i
}

// moveTo swaps the site's place with a related one.
func (i *site) moveTo(spot render.Spot) {
	related := slices.DeleteFunc(slices.Clone(i.related), func(r render.Related) bool { return r.Meets(spot) })
	isOnItsLine := i.at.File == spot.File && !strings.Contains(spot.File.Text[min(i.at.Start, spot.Start):max(i.at.Start, spot.Start)], "\n")
	if !i.at.Meets(spot) && !isOnItsLine {
		related = slices.Insert(related, 0, render.Related{Spot: i.at, Message: roleOf(i.at)})
	}
	i.at, i.related = spot, related
}

func roleOf(spot render.Spot) string {
	if helm.IsInTemplates(spot.File.Path) {
		return finding.TheTemplate
	}
	return "the value"
}

// edits gives those of the proven repair.
func (i *site) edits() []render.Edit { return slices.Clone(i.proven.edits) }

// isDisputed reports whether a target reads the file without having a site that needs all of them to agree.
func (s *state) isDisputed(i *site) bool {
	if !i.Unanimous {
		return false
	}
	return slices.ContainsFunc(s.readersOf(i.at.File.Path), func(v *review) bool {
		agrees := slices.ContainsFunc(i.all, func(p *problem) bool { return p.review == v })
		return !agrees && !v.isWitness && v.Basis != render.Spare && v.output.Failure == nil
	})
}
