package deployed

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/explore"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// This file makes a target of each variant that exploring has found a fault with.

// exploration is that of one chart in one state.
type exploration struct {
	finding.Exploration
	cases []exploredCase
}

type exploredCase struct {
	*render.Target
	symptoms  []explore.Symptom
	arguments []string
}

// add takes nil too.
func (e *exploration) add(other *exploration) {
	if other == nil {
		return
	}
	e.Branches, e.Reached, e.Hidden = e.Branches+other.Branches, e.Reached+other.Reached, e.Hidden+other.Hidden
	e.Renders, e.IsCutShort, e.cases = e.Renders+other.Renders, e.IsCutShort || other.IsCutShort, append(e.cases, other.cases...)
}

// explore gives the problems that the cases were made for.
func (s *state) explore() (problems []*problem, err error) {
	charts := slices.Clone(s.Explorable)
	// The largest takes the longest, and so goes first.
	slices.SortStableFunc(charts, func(a, b []plan.Start) int { return cmp.Compare(s.sizeOf(b[0].Target), s.sizeOf(a[0].Target)) })
	parallel.Each(charts, func(starts *[]plan.Start) { _, _ = s.explorationOf(*starts) }) // each keeps its error
	var cases []exploredCase
	s.explorations, s.cases = nil, nil
	for _, starts := range s.Explorable {
		e, err := s.explorationOf(starts)
		if err != nil {
			return nil, err
		}
		s.explorations, cases = append(s.explorations, e.Exploration), append(cases, e.cases...)
	}
	if err := parallel.Try(cases, func(c exploredCase) error { return s.reviewOf(c.Target).judge() }); err != nil {
		return nil, err
	}
	for _, c := range cases {
		v := s.reviewOf(c.Target)
		s.cases = append(s.cases, v)
		for _, p := range v.problems {
			if c.isFor(p) {
				p.with, problems = c.arguments, append(problems, p)
			}
		}
	}
	return problems, nil
}

// sizeOf goes by what the first of a chart's readers prints.
func (s *state) sizeOf(t *render.Target) (size int) {
	if v := s.readersOf(t.Home())[0]; v.render() == nil {
		size = len(v.output.Documents)
	}
	return size
}

func (c exploredCase) isFor(p *problem) bool {
	symptom := explore.SymptomOf(&finding.Finding{Rule: p.Rule.Name, Path: p.Path, Item: p.item})
	return p.mayBeCharts && p.At.File.Anchor == nil && slices.Contains(c.symptoms, symptom)
}

// explorationOf is done again only after an edit of the chart, which may uncover more.
func (s *state) explorationOf(starts []plan.Start) (*exploration, error) {
	if s.previous != nil && !slices.ContainsFunc(starts, func(start plan.Start) bool { return s.isAffected(start.Target) }) {
		return s.previous.explorationOf(starts)
	}
	return s.explored.Get(starts[0].Target, func() (*exploration, error) {
		for _, start := range starts {
			if e, err := s.exploreFrom(start, nil); e != nil || err != nil {
				return e, err
			}
		}
		return &exploration{Exploration: finding.Exploration{Chart: starts[0].Label, HasNoStart: true}}, nil
	})
}

// exploreFrom gives nil where the chart does not render so. It goes on into the subcharts that are switched off.
func (s *state) exploreFrom(start plan.Start, within []string) (*exploration, error) {
	output, err := s.outputs.Of(start.Target)
	if err != nil {
		return nil, err
	}
	chart, isChart := output.Tracer.(*helm.Rendering)
	e, err := s.Plan.EngineFor(start.Target, output)
	if !isChart || err != nil {
		return nil, err
	}
	e = e.Without(rule.Logic)
	result, err := explore.Chart(chart, within, func(text string) (engine.Inspection, error) { return e.Inspect(engine.Input{}, text) })
	if result == nil || err != nil {
		return nil, err
	}
	found := &exploration{Exploration: result.Exploration}
	found.Chart = start.Label
	for _, c := range result.Cases {
		c.Variant.Set = append(c.Variant.Set, start.Variant.Set...)
		found.cases = append(found.cases, exploredCase{start.With(c.Variant), c.Symptoms, slices.Concat(start.Arguments, c.Variant.Arguments())})
	}
	for _, sub := range chart.Dormant() {
		if len(sub.Path) <= len(within) || !slices.Equal(sub.Path[:len(within)], within) {
			continue
		}
		awake := plan.Start{Target: start.With(helmflag.Variant{Set: append(slices.Clip(start.Variant.Set), sub.On)}), Arguments: start.Arguments}
		more, err := s.exploreFrom(awake, sub.Path)
		if err != nil {
			return nil, err
		}
		found.add(more)
	}
	slices.SortStableFunc(found.cases, func(a, b exploredCase) int { return len(a.arguments) - len(b.arguments) })
	return found, nil
}

// casesFor gives those with a problem that one of some edits is meant to repair. The others have no say in a proof.
func (s *state) casesFor(edits []render.Edit) []*review {
	isMeant := func(p *problem) bool {
		return p.with != nil && slices.ContainsFunc(p.Repairs, func(r render.Repair) bool { return len(r.Edits) > 0 && slices.Contains(edits, r.Edits[0]) })
	}
	return slices.DeleteFunc(slices.Clone(s.cases), func(v *review) bool { return !slices.ContainsFunc(v.problems, isMeant) })
}
