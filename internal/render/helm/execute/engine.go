package execute

import (
	"context"
	"maps"
	"slices"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// manner is what decides the text of the templates and their functions.
type manner struct {
	detail    Detail
	isLenient bool
}

// runner executes the templates of one chart in one manner, time after time.
type runner struct {
	manner
	script   *script
	chance   chance
	recorder recorder
	// parsed is nil until a second render is likely to get through.
	parsed *parsed
	// succeeded has the names of the templates in the last render that got through, until the loop fails.
	succeeded []string
	// hasLostPlace is set where the last render has failed within the loop, which changes the place of a chart's own refusal.
	hasLostPlace bool
}

func (r *Renderer) runnerFor(request Request) *runner {
	m := manner{request.Detail, request.IsLenient}
	if r.runners[m] == nil {
		r.runners[m] = &runner{manner: m, script: newScript(m.detail)}
	}
	return r.runners[m]
}

func (n *runner) functions() template.FuncMap {
	functions := repeatableFunctions(&n.chance)
	switch n.detail {
	case OnlyArms:
		maps.Copy(functions, n.recorder.armFunctions())
	case WholeRecord:
		maps.Copy(functions, n.recorder.functions())
	}
	if n.isLenient {
		maps.Copy(functions, lenientFunctions)
	}
	return functions
}

func (n *runner) forget() {
	if n.parsed != nil {
		n.parsed.stop()
	}
	n.parsed = nil
}

// work is one render, ready for the engine.
type work struct {
	Request
	chart *chart.Chart
	top   common.Values
	// templates is by Helm's names for them.
	templates map[string]FileID
}

// execute takes the engine as it is for a first render, which may be the only one.
func (r *Renderer) execute(n *runner, w work) (texts map[string]string, err error) {
	names := slices.Sorted(maps.Keys(w.templates))
	keepsParsed := n.isLenient || n.succeeded != nil && slices.Equal(n.succeeded, names)
	n.prepare(w)
	if keepsParsed {
		texts, err = r.executeParsed(n, w, names)
	} else {
		texts, err = engine.Engine{CustomTemplateFuncs: n.functions()}.RenderWithContext(context.Background(), r.instrumented(n.script, w.chart), w.top)
	}
	switch {
	case err == nil:
		n.succeeded = names
	case keepsParsed:
		n.succeeded, n.hasLostPlace = nil, !n.isLenient
	}
	return texts, err
}

func (r *Renderer) executeParsed(n *runner, w work, names []string) (map[string]string, error) {
	if n.parsed == nil || !slices.Equal(n.parsed.names, names) {
		n.forget()
		n.parsed = keepParsed(r.instrumented(n.script, w.chart), names, w.top, n.functions())
	}
	stubs := stubsOf(w.chart, func(template *common.File) bool { return len(w.Only) == 0 || w.Only[r.ids[template]] })
	texts, err := n.parsed.render(stubs, w.top, func(name string) { n.recorder.root = Site{File: w.templates[name]} })
	if err != nil {
		n.forget()
	}
	return texts, err
}

func (n *runner) prepare(w work) {
	n.chance = chance{isFlat: w.HasFlatChance}
	n.recorder = newRecorder(n.script, w.APIVersions)
	if n.detail == WholeRecord {
		n.recorder.watch(w.top["Values"].(common.Values))
	}
}
