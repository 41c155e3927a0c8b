package explore

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
)

// goal is the settings that lead to some part of one template.
type goal struct {
	template execute.FileID
	solution
	// arms has those that it is meant to enter.
	arms []execute.Arm
}

// goals has one for each template and its settings.
type goals struct {
	list  []*goal
	known map[goalKey]*goal
}

type goalKey struct {
	template execute.FileID
	settings string
}

func (all *goals) add(template execute.FileID, s solution, arms ...execute.Arm) {
	if len(s.settings) == 0 {
		return
	}
	key := goalKey{template, s.settings.key()}
	if all.known[key] == nil {
		all.known[key] = &goal{template: template, solution: solution{settings: s.settings}}
		all.list = append(all.list, all.known[key])
	}
	g := all.known[key]
	g.arms = append(g.arms, arms...)
	for _, d := range s.demands {
		if !slices.Contains(g.demands, d) {
			g.demands = append(g.demands, d)
		}
	}
}

// goalsIn gives one for each arm that no render has entered, and one for each value that could show more.
func (c *chart) goalsIn(templates []*template) []*goal {
	all := goals{known: map[goalKey]*goal{}}
	for _, t := range templates {
		for _, way := range t.Ways {
			if c.entered[way.Arm] || way.Refuses {
				continue
			}
			// To leave something out is worth a look only where a switch does it.
			if s, isFound := c.reach(t, way.When); isFound && (!way.IsEmpty || s.settings.areSwitches()) {
				all.add(t.ID, s, way.Arm)
			}
		}
		for _, taking := range t.Takings {
			if s, isFound := c.fill(t, taking); isFound {
				all.add(t.ID, s)
			}
		}
	}
	return all.list
}

type reachKey struct {
	*flow.Condition
	scope
}

type reached struct {
	solution
	isFound bool
}

func (c *chart) reach(t *template, when *flow.Condition) (solution, bool) {
	key := reachKey{when, t.scope}
	r, isKnown := c.reached[key]
	if !isKnown && c.solving <= maxSolving {
		r.solution, r.isFound = c.solve(when, t.scope, solution{world: c.world})
		c.reached[key] = r
	}
	return r.solution, r.isFound
}

var worthFilling = slices.Concat(dumpers, loops, indenters, []string{flow.ByPrinting, "join", "tpl", "quote"})

func (c *chart) fill(t *template, taking flow.Taking) (solution, bool) {
	path := t.scope.absolute(taking.Path)
	if !slices.Contains(worthFilling, taking.By) || path == values+flow.Path(t.scope) {
		return solution{}, false
	}
	s, isFound := c.reach(t, taking.When)
	if !isFound || s.settings.at(path) != nil {
		return s, isFound
	}
	filling := c.filling(path, s.world.at(path.Steps()))
	if filling == nil || s.settings.haveInvented(path) && !s.world.at(path.Steps()).isBlank() {
		return s, true
	}
	return c.change(s, c.settingOf(path, filling, false))
}

// haveInvented reports whether a path leads into one of the values.
func (all settings) haveInvented(path flow.Path) bool {
	return slices.ContainsFunc(all, func(s *setting) bool { return strings.HasPrefix(string(path), string(s.path)) })
}

func settingsOf(goals []*goal) (all settings) {
	for _, g := range goals {
		all = append(all, g.settings...)
	}
	return sorted(all)
}
