package execute

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// Helm's engine parses all templates for each render, and has no way to keep them. So one render is held in a loop that
// includes whatever it is asked for. A second one, of stubs, gives the order and the contexts just as Helm makes them.

// loop is executed before all other templates, since its name is the deepest.
var loop = &common.File{
	Name: strings.Repeat("-/", 256) + "loop",
	Data: []byte(`{{range _asked}}{{include .Template.Name . | _answer}}{{end}}{{_end}}`),
}

var errEnded = errors.New("the templates are no longer needed")

// parsed is such a render. It ends with the first failure.
type parsed struct {
	// names has those of its templates.
	names []string
	asked common.Values
	next  func() (text string, goesOn bool)
	stop  func()
	err   error
}

func keepParsed(c *chart.Chart, names []string, top common.Values, functions template.FuncMap) *parsed {
	p, looping := &parsed{names: names}, copyChart(c)
	looping.Templates = append(slices.Clip(c.Templates), loop)
	p.next, p.stop = iter.Pull(func(answer func(string) bool) {
		goesOn := true
		functions["_asked"] = func() iter.Seq[common.Values] {
			return func(include func(common.Values) bool) {
				for goesOn {
					goesOn = include(p.asked) && goesOn
				}
			}
		}
		functions["_answer"] = func(text string) string {
			goesOn = answer(text)
			return ""
		}
		functions["_end"] = func() (string, error) { return "", errEnded }
		_, p.err = engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), looping, top)
	})
	return p
}

// render takes a chart of stubs, and tells of each template before it starts.
func (p *parsed) render(stubs *chart.Chart, top common.Values, start func(name string)) (map[string]string, error) {
	execute := func(context common.Values) (string, error) {
		name, _ := asMap(context["Template"])["Name"].(string)
		start(name)
		p.asked = context
		text, _ := p.next()
		return text, p.err
	}
	texts, err := engine.Engine{CustomTemplateFuncs: template.FuncMap{"_execute": execute}}.RenderWithContext(context.Background(), stubs, top)
	if p.err != nil {
		return nil, p.err
	}
	return texts, err
}

// stubsOf gives a copy of a chart with a stub for each template that is wanted.
func stubsOf(c *chart.Chart, isWanted func(*common.File) bool) *chart.Chart {
	stubs := copyChart(c)
	for own := range chartsIn(stubs) {
		templates := own.Templates
		own.Templates = nil
		for _, template := range templates {
			if isWanted(template) {
				own.Templates = append(own.Templates, &common.File{Name: template.Name, Data: []byte("{{_execute .}}")})
			}
		}
	}
	return stubs
}

// chartsIn yields a chart and all below it.
func chartsIn(root *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		for charts := []*chart.Chart{root}; len(charts) > 0 && yield(charts[0]); {
			charts = append(charts[1:], charts[0].Dependencies()...)
		}
	}
}
