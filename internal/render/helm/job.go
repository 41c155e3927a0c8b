package helm

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Job is one render of a chart, for a target of any tool.
type Job struct {
	// Path is the chart's folder or archive, unless it is Remote.
	Path   string
	Remote *Remote
	// Home is set where the path is in somebody else's repository.
	Home *render.Checkout
	// Filter is set where the deployer may not get all files at the path.
	Filter *Filter
	// ReplacesDefaults is set where the first layers take the place of the chart's values.yaml.
	ReplacesDefaults bool
	// Packed has the names of a remote chart's own files of values, which go before the layers.
	Packed             []render.Value
	PackedMayBeMissing bool
	// Layers are later the stronger. Set is stronger still, and then come the Parameters.
	Layers             []Layer
	Set                []helmflag.Assignment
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
	// SkipsCRDs is as Helm's --skip-crds. Those in crds/ still serve as schemas, since something else installs them.
	SkipsCRDs bool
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
	// inTexts has the uses in the texts that these values hand to tpl, once allUses has looked for them.
	inTexts []use
	prints  map[execute.Site][]string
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
	r.request.ChartID, r.request.HasFlatChance = b.id, s.HasFlatChance
	r.add(s.Variant)
	if s.HasFullCluster {
		r.supposeFullCluster()
	}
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
	output.Documents = append(output.Documents, b.definitions(!j.SkipsCRDs)...)
	return output, nil
}

func (j Job) requestAt(kubeVersion string, apiVersions []string) execute.Request {
	request := execute.Request{
		Set: slices.Clip(j.Set), SkipsSchemas: j.SkipsSchemas,
		Release: cmp.Or(j.Release, inventedName), Namespace: cmp.Or(j.Namespace, "default"),
		KubeVersion: kubeVersion, APIVersions: slices.Concat(apiVersions, j.APIVersions),
		WithoutDefaults: j.ReplacesDefaults, VersionMetadata: j.VersionMetadata,
	}
	if j.Basis == render.Explored {
		// Helm's own command knows no CRD, so a variant has to name those that it needs.
		request.APIVersions = slices.DeleteFunc(request.APIVersions, IsCustom)
	}
	if j.HasAllAPIs {
		// Helm adds those that are built in.
		request.APIVersions = slices.Concat(slices.DeleteFunc(slices.Clone(apiVersions), isKindOrCustom), j.APIVersions)
	}
	for _, layer := range j.Layers {
		request.Values = append(request.Values, layer.Text)
	}
	for _, parameter := range j.Parameters {
		request.Set = append(request.Set, parameter.assignment())
	}
	return request
}

func isKindOrCustom(apiVersion string) bool {
	_, rest, _ := strings.Cut(apiVersion, "/")
	return IsCustom(apiVersion) || strings.ToLower(rest) != rest
}

// IsCustom takes such as "apps/v1" or "apps/v1/Deployment".
func IsCustom(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return strings.Contains(group, ".") && !schema.IsBuiltinGroup(group)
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
	task := sandbox.Task[execute.Request]{Job: execute.JobName, Topic: r.bundle.id, Request: withChart}
	if request.IsLenient {
		return sandbox.Run[execute.Response](r.session.Context, r.session.Pool, task) // there are too many to keep
	}
	task.Key = cache.KeyOf(request)
	response, err := sandbox.Call[execute.Response](r.session.Context, r.session.Pool, r.session.Results, task)
	for i := range response.Outputs {
		response.Outputs[i].Text = r.session.Files.Intern(response.Outputs[i].Text)
	}
	refusal, refused := errors.AsType[*sandbox.Refusal](err)
	isOfDefaults := request.Detail == execute.NoRecord && request.Values == nil && len(request.Set) == 0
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
	request.Detail = execute.WholeRecord
	again := r.callAgain(request)
	r.response.Record = again.Record
	for i := range min(len(again.Outputs), len(r.response.Outputs)) {
		if output := &r.response.Outputs[i]; again.Outputs[i].Text == output.Text {
			output.Record = again.Outputs[i].Record
		}
	}
	return &r.response.Record
}
