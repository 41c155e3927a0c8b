package helm

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/cache"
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
	// Home is set where the path is in somebody else's repository.
	Home *render.Checkout
	// ReplacesDefaults is set where the first layers take the place of the chart's values.yaml.
	ReplacesDefaults bool
	// Packed has the names of a remote chart's own files of values, which go before the layers.
	Packed             []render.Value
	PackedMayBeMissing bool
	// Layers are later the stronger. Set is stronger still, and then come the Parameters.
	Layers             []Layer
	Set                []string
	Parameters         []Parameter
	Release, Namespace string
	// APIVersions are added to the session's, unless they are all that the chart is told. KubeVersion, if set, is what it is told.
	APIVersions []string
	HasAllAPIs  bool
	KubeVersion string
	// VersionMetadata, if set, is what follows the "+" in the chart's version.
	VersionMetadata string
	// BuildsTopOnly is set where a dependency's own dependencies are not built.
	BuildsTopOnly bool
	// Basis is that of the target.
	Basis render.Basis
	// Cluster is what the real render learns from one, and ours cannot.
	Cluster execute.Facts
	// SkipsSchemas is as Helm's --skip-schema-validation.
	SkipsSchemas bool
}

// What a real render may learn from its cluster.
const (
	KnowsAPIs   = execute.APIs
	AsksCluster = execute.APIs | execute.Lookup
)

// inventedName is what `helm template` calls a release.
const inventedName = "release-name"

// Rendering is a chart's output with the way back. It renders a second time only if it is asked where something comes from.
type Rendering struct {
	Job
	session  *render.Session
	bundle   *bundle
	request  execute.Request
	response execute.Response
	// parts has an entry for each of the output's documents that a template gave.
	parts   []part
	failure *render.Failure
	// missing is nil unless a dependency is not here.
	missing *missing

	recorded bool
	spans    map[int][]span
	values   *Value
	// uses and indirect are as allUses and includesAndChoices give them.
	uses, indirect []use
	prints         map[execute.Site][]string
}

// part is one document within what a template gave.
type part struct {
	output, offset int
	text           string
}

// Render gives an error only if the job could not be done.
func (j Job) Render(s *render.Session) (*render.Output, error) {
	b, err := j.load(s)
	if err != nil && j.Remote != nil {
		return j.withoutChart(render.FailHarmlessly(render.CauseOfDownload(err), j.Remote.At, err.Error())), nil
	} else if err != nil {
		return j.unloadable(s.Files, err)
	}
	release, version := b.versionFor(s)
	if version = cmp.Or(j.KubeVersion, version); version == "" {
		return b.refusalOf(s).Output(), nil
	}
	if failure := j.addPacked(b.root); failure != nil {
		return failure.Output(), nil
	}
	r := &Rendering{Job: j, session: s, bundle: b, request: j.requestAt(version, s.APIVersions(release))}
	r.request.ChartID = b.id
	r.response, err = r.call(r.request)
	if refusal, refused := errors.AsType[*sandbox.Refusal](err); refused {
		return render.FailHarmlessly(render.TooLarge, r.chartSpot(), refusal.Why).Output(), nil
	} else if err != nil {
		return nil, err
	}
	output := &render.Output{Tracer: r, Stages: []render.Tracer{r}, Slips: r.dropUnbuilt()}
	r.renderLocalHalf()
	r.failure = r.explain()
	output.Failure = r.failure
	if release != s.Release {
		output.Release = release
	}
	if j.Release == "" && j.Basis != render.Declared {
		output.InventedName = inventedName
	}
	if r.failure == nil {
		output.Documents, output.Covers, output.Objections = r.split(), r.covers(), len(r.response.SchemaFaults)
		output.Lack = r.lack()
	}
	output.Documents = append(output.Documents, b.definitions()...)
	return output, nil
}

func (j Job) requestAt(kubeVersion string, apiVersions []string) execute.Request {
	request := execute.Request{
		Set: slices.Clip(j.Set), Verbatim: map[int]bool{}, SkipsSchemas: j.SkipsSchemas,
		Release: cmp.Or(j.Release, inventedName), Namespace: cmp.Or(j.Namespace, "default"),
		KubeVersion: kubeVersion, APIVersions: slices.Concat(apiVersions, j.APIVersions),
		WithoutDefaults: j.ReplacesDefaults, VersionMetadata: j.VersionMetadata,
	}
	if j.HasAllAPIs {
		// Helm adds those that are built in.
		request.APIVersions = slices.Concat(slices.DeleteFunc(slices.Clone(apiVersions), isKindOrCustom), j.APIVersions)
	}
	for _, layer := range j.Layers {
		request.Values = append(request.Values, layer.Text)
	}
	for _, parameter := range j.Parameters {
		request.Verbatim[len(request.Set)] = parameter.IsString
		request.Set = append(request.Set, parameter.assignment())
	}
	return request
}

func isKindOrCustom(apiVersion string) bool {
	group, rest, _ := strings.Cut(apiVersion, "/")
	isCustom := strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
	return isCustom || strings.ToLower(rest) != rest
}

func (r *Rendering) call(request execute.Request) (execute.Response, error) {
	if refusal := r.bundle.refusal.Load(); refusal != nil {
		return execute.Response{}, refusal
	}
	withChart := func(hasChart bool) execute.Request {
		if !hasChart {
			request.Chart = r.bundle.wire
		}
		return request
	}
	task := sandbox.Task[execute.Request]{Job: execute.JobName, Key: cache.KeyOf(request), Topic: r.bundle.id, Request: withChart}
	response, err := sandbox.Call[execute.Response](r.session.Context, r.session.Pool, r.session.Results, task)
	for i := range response.Outputs {
		response.Outputs[i].Text = r.session.Files.Intern(response.Outputs[i].Text)
	}
	refusal, refused := errors.AsType[*sandbox.Refusal](err)
	isOfDefaults := !request.Record && request.Values == nil && len(request.Set) == 0
	if refused && isOfDefaults {
		r.bundle.refusal.Store(refusal)
	}
	return response, err
}

// callAgain is for a render that only explains the first. Past a limit it gives nothing.
func (r *Rendering) callAgain(request execute.Request) execute.Response {
	response, err := r.call(request)
	r.session.AbortUnlessRefused(err)
	return response
}

// record renders again, for the pieces. Where that fails or gives another text, there are none, and a fault stays at its template.
func (r *Rendering) record() *execute.Record {
	if r.recorded {
		return &r.response.Record
	}
	r.recorded, r.spans = true, map[int][]span{}
	request := r.request
	request.Record = true
	again := r.callAgain(request)
	r.response.Record = again.Record
	for i := range min(len(again.Outputs), len(r.response.Outputs)) {
		if output := &r.response.Outputs[i]; again.Outputs[i].Text == output.Text {
			output.Record = again.Outputs[i].Record
		}
	}
	return &r.response.Record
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
			from := r.bundle.files[output.File]
			documents = append(documents, render.Rendered{Text: text, From: from, SchemaOnly: isOldHook(text), IsGuess: r.isGuess(output.File)})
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

// Defaults gives the values.yaml of one of the charts, or nil where that has no say.
func (r *Rendering) Defaults(c *Chart) *render.File {
	if c == r.Chart() && r.ReplacesDefaults {
		return nil
	}
	return c.Files["values.yaml"]
}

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

// Texts yields each rendered document with its index, but none that is a guess.
func (r *Rendering) Texts() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, p := range r.parts {
			if !r.isGuess(r.response.Outputs[p.output].File) && !yield(i, p.text) {
				return
			}
		}
	}
}

// HasFailed reports whether there are no documents.
func (r *Rendering) HasFailed() bool { return r.failure != nil }

// SchemaFaults lists the values that a values.schema.json refuses. Where a lack is excused, so is all that more values might mend.
func (r *Rendering) SchemaFaults() []execute.SchemaFault {
	if r.failure == nil || render.Weigh(r.failure.Cause, r.Basis) == render.Fails {
		return r.response.SchemaFaults
	}
	return slices.DeleteFunc(slices.Clone(r.response.SchemaFaults), func(fault execute.SchemaFault) bool {
		value := r.Values().Find(fault.Path)
		isOfWholeMap := value == nil || value.Kind == syntax.Map && fault.Wanted == nil
		return r.isLacking(fault) || isOfWholeMap
	})
}

// Swallowed lists where a 0 or a false was taken for no value. It renders again.
func (r *Rendering) Swallowed() []execute.Swallowed { return r.record().Swallowed }

// Spot gives the place of an action or a text.
func (r *Rendering) Spot(site execute.Site) render.Spot {
	return render.Spot{File: r.bundle.files[site.File], Start: int(site.Start), End: int(site.End)}
}

func (r *Rendering) chartSpot() render.Spot { return r.bundle.root.Files[ChartFile].Line(1) }
