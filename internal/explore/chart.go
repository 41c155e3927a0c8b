// Package explore renders a chart with the values that reach its other branches, and finds the fewest that show each fault of its own.
package explore

import (
	"cmp"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
)

// chart is what is known of one before any further render. It is not safe for concurrent use.
type chart struct {
	*helm.Rendering
	templates []*template
	// world has all that the chart is told, by flow's paths.
	world *value
	usage *usage
	// secrets has the texts of the values that may feed one.
	secrets func() map[string]bool
	// entered has the arms that some render has.
	entered map[execute.Arm]bool

	settings map[settingKey]*setting
	// goLists has the lists among those, as Go prints them.
	goLists  map[string]bool
	uniques  map[flow.Path]string
	reached  map[reachKey]reached
	remedies map[unmet]*setting
	// solving counts the work of all solvers.
	solving int
}

// template is one that Helm executes.
type template struct {
	helm.Executed
	flow.Map
	scope scope
}

func read(r *helm.Rendering) *chart {
	c := &chart{
		Rendering: r, world: mapOf(map[string]*value{"Values": valueOf(r.Values())}), usage: newUsage(), entered: map[execute.Arm]bool{},
		settings: map[settingKey]*setting{}, goLists: map[string]bool{}, uniques: map[flow.Path]string{}, reached: map[reachKey]reached{},
		remedies: map[unmet]*setting{},
	}
	c.secrets = sync.OnceValue(c.findSecrets)
	maps := r.Flow().Maps()
	for _, executed := range r.Executed() {
		t := &template{executed, maps.Of(executed.ID), scope(flow.PathOf(executed.Path...))}
		c.usage.add(t.Map, t.scope)
		c.templates = append(c.templates, t)
	}
	for _, s := range r.Scopes() {
		c.usage.mark(append(values.Steps(), s.Path...)).addSchema(s.Chart, nil)
	}
	return c
}

func (c *chart) findSecrets() map[string]bool {
	texts := map[string]bool{}
	for _, text := range c.Secrets().Texts {
		texts[text] = true
	}
	return texts
}

// Guide finds the way to single arms of a chart. It is not safe for concurrent use.
type Guide struct{ chart *chart }

// GuideFor renders nothing yet.
func GuideFor(r *helm.Rendering) Guide { return Guide{read(r)} }

// VariantsTo gives a few that should enter some arms between them, and with which the chart should not refuse to render.
func (g Guide) VariantsTo(arms []execute.Arm) (variants []helmflag.Variant, err error) {
	c, all := g.chart, goals{known: map[goalKey]*goal{}}
	for _, t := range c.templates {
		for _, way := range t.Ways {
			isWanted := cmp.Or(way.Arm.Root, way.Arm.Branch).File == t.ID && slices.Contains(arms, way.Arm)
			if !isWanted {
				continue
			}
			if s, isFound := c.reach(t, way.When); isFound {
				all.add(t.ID, s, way.Arm)
			}
		}
	}
	for _, b := range c.packAlike(all.list) {
		whole, _, err := c.complete(settingsOf(b.goals))
		if err != nil {
			return nil, err
		}
		variants = append(variants, c.variantOf(whole))
	}
	return variants, nil
}
