package explore

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file gives a chart the values that it refuses to do without.

// mostRefusals bounds how often one more value may bring on the next refusal.
const mostRefusals = 5

// complete adds settings until Helm would render the whole chart, or fail for a fault.
func (c *chart) complete(given settings) (whole settings, isAccepted bool, err error) {
	s := solution{settings: given, world: given.over(c.world)}
	for range mostRefusals {
		variant := c.variantOf(s.settings)
		if isAccepted, err := c.Accepts(variant); isAccepted || err != nil {
			return s.settings, isAccepted, err
		}
		trial, err := c.Try(variant, nil)
		if err != nil {
			return nil, false, err
		}
		before := s.settings
		for _, fault := range trial.SchemaFaults {
			s = c.supply(s, values+flow.PathOf(fault.Path...))
		}
		for _, t := range c.templates {
			s = c.appease(t, trial.Arms, s, given)
		}
		if slices.Equal(before, s.settings) {
			break
		}
	}
	return given, false, nil
}

func (c *chart) appease(t *template, entered map[execute.Arm]bool, s solution, given settings) solution {
	for _, taking := range t.Takings {
		if taking.By == "required" && isOnTheWay(taking, entered) {
			s = c.supply(s, t.scope.absolute(taking.Path))
		}
	}
	for _, way := range t.Ways {
		if !way.Refuses || !entered[way.Arm] {
			continue
		}
		if next, isFound := c.solve(flow.Negation(way.When), t.scope, c.relyingOn(s, given)); isFound {
			s.settings, s.world = next.settings, next.world
		}
	}
	return s
}

// relyingOn keeps a solver from taking back some settings.
func (c *chart) relyingOn(s solution, given settings) solution {
	s.demands = nil
	for _, own := range given {
		d := demand{path: own.path, op: flow.IsTrue, answer: own.value.passes(flow.IsTrue, flow.Literal{})}
		if d.answer && own.value.Kind < syntax.Map {
			d.op, d.operand = flow.Equals, own.value.Literal
		}
		s.demands = append(s.demands, d)
	}
	return s
}

// supply fills a value if it is blank.
func (c *chart) supply(s solution, path flow.Path) solution {
	own := s.world.at(path.Steps())
	if !own.isBlank() || s.settings.at(path) != nil {
		return s
	}
	next, _ := c.change(s, c.settingOf(path, c.invent(path, own), false))
	return next
}

func isOnTheWay(taking flow.Taking, entered map[execute.Arm]bool) bool {
	return taking.Arm == execute.Arm{} || entered[taking.Arm]
}
