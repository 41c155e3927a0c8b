package explore

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds settings under which a condition holds.

// mostSteps bounds the search for one.
const mostSteps = 2000

// demand is a test of one value, and the answer that it must give.
type demand struct {
	path    flow.Path
	op      flow.Op
	operand flow.Literal
	answer  bool
}

func (d demand) holdsIn(world *value) bool {
	for step := range strings.SplitSeq(string(d.path[:len(d.path)-1]), "\x00") {
		world = world.child(step)
	}
	return world.passes(d.op, d.operand) == d.answer
}

// solution is some settings, with all that they rely on.
type solution struct {
	settings settings
	demands  []demand
	world    *value
}

type solver struct {
	*chart
	scope scope
	// steps and looks count the work so far.
	steps, looks int
}

// solve goes on from an earlier solution. It takes what the text does not tell for granted, if nothing else will do.
func (c *chart) solve(condition *flow.Condition, in scope, from solution) (found solution, isFound bool) {
	s := &solver{chart: c, scope: in}
	isFound = s.make(condition, true, from, func(end solution) bool {
		found = end
		return true
	})
	c.solving += s.steps + s.looks
	return found, isFound
}

// make tries each way to give a condition an answer, until one is accepted.
func (s *solver) make(c *flow.Condition, answer bool, from solution, accept func(solution) bool) bool {
	s.steps++
	switch {
	case s.steps > mostSteps:
		return false
	case c == nil:
		return answer && accept(from)
	case c.Op == flow.Unknown:
		return accept(from)
	case c.Op == flow.Not:
		return s.make(c.Of[0], !answer, from, accept)
	case c.Op != flow.All && c.Op != flow.Either:
		next, isMet := s.meet(s.demandOf(c, answer), from)
		return isMet && accept(next)
	case answer == (c.Op == flow.All):
		return s.makeAll(c.Of, answer, from, accept)
	}
	efforts := map[*flow.Condition]effort{}
	for _, part := range c.Of {
		efforts[part] = s.effortOf(part, answer, from.world)
	}
	easiestFirst := slices.SortedStableFunc(slices.Values(c.Of), func(a, b *flow.Condition) int { return int(efforts[a] - efforts[b]) })
	return slices.ContainsFunc(easiestFirst, func(part *flow.Condition) bool { return s.make(part, answer, from, accept) })
}

func (s *solver) makeAll(parts []*flow.Condition, answer bool, from solution, accept func(solution) bool) bool {
	if len(parts) == 0 {
		return accept(from)
	}
	return s.make(parts[0], answer, from, func(next solution) bool { return s.makeAll(parts[1:], answer, next, accept) })
}

func (s *solver) demandOf(c *flow.Condition, answer bool) demand {
	return demand{s.scope.absolute(c.Path), c.Op, c.Operand, answer}
}

// effort is how far a condition is from an answer.
type effort int

const (
	none effort = iota
	oneSwitch
	oneGuess
	unsure = 1000
)

func (s *solver) effortOf(c *flow.Condition, answer bool, world *value) (sum effort) {
	switch {
	case c == nil:
		return none
	case c.Op == flow.Unknown, s.looks > mostLooks:
		return unsure
	case c.Op == flow.Not:
		return s.effortOf(c.Of[0], !answer, world)
	case c.Op != flow.All && c.Op != flow.Either:
		s.looks++
		return effortOfDemand(s.demandOf(c, answer), world)
	}
	least := effort(unsure)
	for _, part := range c.Of {
		own := s.effortOf(part, answer, world)
		sum, least = sum+own, min(least, own)
	}
	if answer == (c.Op == flow.All) {
		return sum
	}
	return least
}

const mostLooks = 5 * mostSteps

func effortOfDemand(d demand, world *value) effort {
	switch {
	case d.holdsIn(world):
		return none
	case d.op == flow.Equals, world.at(d.path.Steps()).kind() == syntax.Bool:
		return oneSwitch
	}
	return oneGuess
}

func (c *chart) meet(d demand, from solution) (next solution, isMet bool) {
	if c.isFixed(d.path) {
		return from, c.HasAPI(d.path.Steps()[1]) == d.answer
	}
	from.demands = append(slices.Clip(from.demands), d)
	if d.holdsIn(from.world) {
		return from, true
	}
	s := c.settingFor(d, from.world.at(d.path.Steps()))
	if s == nil {
		return from, false
	}
	return c.change(from, s)
}

// unmet is a demand, and the value that fails it.
type unmet struct {
	demand
	now *value
}

// settingFor gives nil where none meets a demand. A search asks for the same many times over.
func (c *chart) settingFor(d demand, now *value) *setting {
	s, isKnown := c.remedies[unmet{d, now}]
	if isKnown {
		return s
	}
	if v, isSwitch := c.valueFor(d, now); v != nil {
		s = c.settingOf(d.path, v, isSwitch)
	}
	c.remedies[unmet{d, now}] = s
	return s
}

// isFixed reports whether a path is that of an API which a cluster has or lacks by its version, or which the chart has been told of.
func (c *chart) isFixed(path flow.Path) bool {
	return strings.HasPrefix(string(path), string(flow.APIs)) && (!helm.IsCustom(path.Steps()[1]) || c.HasAPI(path.Steps()[1]))
}

// change fails where a setting undoes what the solution relies on.
func (c *chart) change(from solution, s *setting) (next solution, holds bool) {
	next = solution{settings: from.settings.and(s), demands: from.demands}
	next.world = next.settings.over(c.world)
	return next, !slices.ContainsFunc(next.demands, func(d demand) bool { return !d.holdsIn(next.world) })
}

// valueFor gives nil where there is none that meets a demand.
func (c *chart) valueFor(d demand, now *value) (v *value, isSwitch bool) {
	bound, _ := strconv.Atoi(d.operand.Text)
	isCompared := d.op == flow.Equals || d.op == flow.Contains
	switch {
	case !d.path.IsValue():
		return boolean(d.answer), true
	case now.kind() == syntax.Bool && d.op == flow.IsTrue && d.answer && c.draftAt(d.path, now).isNoBoolean():
		return c.invent(d.path, nil), false
	case now.kind() == syntax.Bool && (d.op == flow.IsTrue || isCompared):
		return boolean(!now.IsTrue()), true
	case d.op == flow.Contains && d.answer && !isWord(d.operand.Text):
		return text(d.operand.Text + "a"), false
	case isCompared && d.answer:
		return &value{Literal: d.operand}, true
	case isCompared:
		return c.usageAt(d.path).wordOtherThan(d), true
	case d.op == flow.Exceeds && d.answer && now.kind() < syntax.Map:
		return number(bound + 1), true
	case d.op == flow.Exceeds && now.kind() < syntax.Map:
		return number(bound), false
	case d.op == flow.IsKind && d.answer:
		return c.inventAs(d.path, flow.KindNamed(d.operand.Text)), false
	case d.op == flow.IsKind && now.kind() == syntax.String:
		return c.inventAs(d.path, syntax.Map), false
	case d.answer, d.op == flow.IsKind:
		return c.invent(d.path, now), false
	}
	return emptied(now, d.op), false
}

// isWord is false for such as "sha256:", which is only a part of a value, and for the "-" that stands for none.
func isWord(text string) bool {
	return !strings.ContainsFunc(text[:min(len(text), 1)]+text[max(len(text)-1, 0):], unicode.IsPunct)
}

func emptied(v *value, op flow.Op) *value {
	switch {
	case op == flow.Exists:
	case v.kind() == syntax.String:
		return text("")
	case v.kind() == syntax.List:
		return listOf()
	}
	return null
}

// scope is the path at which the values of a chart lie in those of the root.
type scope flow.Path

const values flow.Path = "Values\x00"

func (s scope) absolute(path flow.Path) flow.Path {
	if s == "" || !path.IsValue() || strings.HasPrefix(string(path), string(values+"global\x00")) {
		return path
	}
	return values + flow.Path(s) + path[len(values):]
}
