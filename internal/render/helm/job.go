package helm

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Job is one render of a chart, for a target of any tool.
type Job struct {
	// Path is the chart's folder or archive, unless it is Remote.
	Path   string
	Remote *Remote
	// Layers are later the stronger. Set is stronger still, and then come the Parameters.
	Layers             []Layer
	Set                []string
	Parameters         []Parameter
	Release, Namespace string
	// APIVersions are added to the session's.
	APIVersions []string
	// Named is set where somebody gave these values, so that one that is missing is a fault.
	Named bool
	// InCluster is set where the real render can ask a cluster what it has.
	InCluster bool
}

// Rendering is a chart's output with the way back. It renders a second time only if it is asked where something comes from.
type Rendering struct {
	Job
	session  *render.Session
	bundle   *bundle
	request  execute.Request
	response execute.Response
	// parts has an entry for each of the output's documents that a template gave.
	parts []part

	recorded bool
	spans    map[int][]span
	values   *Value
}

// part is one document within what a template gave.
type part struct {
	output, offset int
	text           string
}

// Render is as render.Target's.
func (j Job) Render(s *render.Session) (*render.Output, error) {
	b, err := j.load(s)
	if err != nil && j.Remote != nil {
		return render.Fail(render.CauseOf(err), j.Remote.At, err.Error()), nil
	} else if err != nil {
		return unloadable(s.Files, j.Path, err)
	}
	r := &Rendering{Job: j, session: s, bundle: b, request: execute.Request{
		ChartID: b.id, Set: j.Set, Release: cmp.Or(j.Release, "release-name"), Namespace: cmp.Or(j.Namespace, "default"),
		KubeVersion: s.KubeVersion, APIVersions: append(slices.Clip(s.APIVersions), j.APIVersions...), Verbatim: map[int]bool{},
	}}
	for _, layer := range j.Layers {
		r.request.Values = append(r.request.Values, layer.Text)
	}
	for _, parameter := range j.Parameters {
		r.request.Verbatim[len(r.request.Set)] = parameter.IsString
		r.request.Set = append(slices.Clip(r.request.Set), parameter.assignment())
	}
	output := &render.Output{Tracer: r}
	r.response, err = r.call()
	if refusal, refused := errors.AsType[*sandbox.Refusal](err); refused {
		output.Failure = &render.Failure{Cause: render.TooLarge, Message: refusal.Why, Origin: render.Origin{At: r.chartSpot()}}
		return output, nil
	} else if err != nil {
		return nil, err
	}
	output.Failure = r.failure()
	if output.Failure == nil {
		output.Documents, output.Covers, output.Objections = r.split(), b.covers(r.Scopes()), len(r.response.SchemaFaults)
		output.Stages = []render.Tracer{r}
	}
	output.Documents = append(output.Documents, b.definitions()...)
	return output, nil
}

func (r *Rendering) call() (execute.Response, error) {
	if refusal := r.bundle.refusal.Load(); refusal != nil {
		return execute.Response{}, refusal
	}
	response, err := sandbox.Call[execute.Response](r.session.Context, r.session.Pool, execute.JobName, r.bundle.id, r.requestFor)
	refusal, refused := errors.AsType[*sandbox.Refusal](err)
	isOfDefaults := !r.request.Record && r.Layers == nil && r.request.Set == nil
	if refused && isOfDefaults {
		r.bundle.refusal.Store(refusal)
	}
	return response, err
}

func (r *Rendering) requestFor(hasChart bool) execute.Request {
	request := r.request
	if !hasChart {
		request.Chart = r.bundle.wire
	}
	return request
}

// record renders again, for the pieces. Where that fails or gives another text, there are none, and a fault stays at its template.
func (r *Rendering) record() {
	if r.recorded {
		return
	}
	r.recorded, r.request.Record, r.spans = true, true, map[int][]span{}
	again, _ := r.call()
	r.response.Swallowed, r.response.Last = again.Swallowed, again.Last
	for i := range min(len(again.Outputs), len(r.response.Outputs)) {
		if output := &r.response.Outputs[i]; again.Outputs[i].Text == output.Text {
			output.Record = again.Outputs[i].Record
		}
	}
}

// split cuts the outputs as Helm's SplitManifests does.
func (r *Rendering) split() (documents []render.Rendered) {
	for i, output := range r.response.Outputs {
		rest := strings.TrimLeftFunc(output.Text, unicode.IsSpace)
		for rest != "" {
			rest = strings.TrimPrefix(rest, "---")
			size := len(rest)
			if end := strings.Index(rest, "\n---"); end >= 0 {
				size = end + 1
			}
			text := strings.TrimLeftFunc(rest[:size], unicode.IsSpace)
			rest = rest[size:]
			if text == "" {
				continue
			}
			r.parts = append(r.parts, part{i, len(output.Text) - len(rest) - len(text), text})
			documents = append(documents, render.Rendered{Text: text, From: r.bundle.files[output.File], SchemaOnly: isOldHook(text)})
		}
	}
	return documents
}

// isOldHook finds Helm 2's hook for CRDs, which later versions pass over.
func isOldHook(text string) bool {
	const hook = "crd-install"
	if !strings.Contains(text, hook) {
		return false
	}
	annotations := new(syntax.Parser).YAML(text).Root.At("metadata", "annotations")
	return strings.Contains(annotations.Get("helm.sh/hook").Str(), hook)
}

// Chart is the root chart.
func (r *Rendering) Chart() *Chart { return r.bundle.root }

// Scope is one use of a chart or subchart. Its values lie at Path in those of the root.
type Scope struct {
	*Chart
	Path []string
}

// Scopes lists the charts that are switched on, each before its subcharts.
func (r *Rendering) Scopes() (scopes []Scope) {
	for _, scope := range r.response.Scopes {
		scopes = append(scopes, Scope{r.bundle.charts[scope.Chart], scope.Path})
	}
	return scopes
}

// Texts yields each rendered document with its index.
func (r *Rendering) Texts() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, p := range r.parts {
			if !yield(i, p.text) {
				return
			}
		}
	}
}

// SchemaFaults lists the values that a values.schema.json refuses.
func (r *Rendering) SchemaFaults() []execute.SchemaFault { return r.response.SchemaFaults }

// Swallowed lists where a 0 or a false was taken for no value. It renders again.
func (r *Rendering) Swallowed() []execute.Swallowed {
	r.record()
	return r.response.Swallowed
}

// Spot gives the place of an action or a text.
func (r *Rendering) Spot(site execute.Site) render.Spot {
	return render.Spot{File: r.bundle.files[site.File], Start: int(site.Start), End: int(site.End)}
}

func (r *Rendering) chartSpot() render.Spot { return r.bundle.root.Files[ChartFile].Line(1) }
