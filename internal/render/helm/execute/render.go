package execute

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// MaxOutput is far above what Helm can store as a release.
const MaxOutput = 64 << 20

// Renderer keeps the last chart that it has loaded. It is not safe for concurrent use.
type Renderer struct {
	chartID string
	// chart is nil where unloadable says why.
	chart      *chart.Chart
	unloadable *Failure
	// ids has each template, and the first file of each chart's Raw, which stands for its Chart.yaml.
	ids map[*common.File]FileID
	// schemaIDs has that of each chart's values.schema.json, by the same first file.
	schemaIDs map[*common.File]FileID
	// margins has the length of the byte order mark that Helm takes off a template.
	margins map[FileID]int32
	schemas schemas
	runners map[manner]*runner
}

// Render does as `helm template` does, but goes on where the values do not fit their schema.
func (r *Renderer) Render(request Request) (response Response) {
	if r.chartID != request.ChartID {
		r.load(request)
	}
	n := r.runnerFor(request)
	n.hasLostPlace = false
	response.Failure = r.render(n, request, &response)
	if n.hasLostPlace {
		return r.Render(request)
	}
	return response
}

func (r *Renderer) render(n *runner, request Request, response *Response) *Failure {
	if r.unloadable != nil {
		return r.unloadable
	}
	values, failure := mergeValues(request)
	if failure != nil {
		return failure
	}
	c := copyChart(r.chart)
	r.alter(c, request)
	if err := chartutil.ProcessDependencies(c, values); err != nil {
		return &Failure{Step: Merging, Message: err.Error()}
	}
	templates := map[string]FileID{}
	r.survey(c, nil, response, templates)
	top, err := renderValues(c, values, request)
	if err != nil {
		return &Failure{Step: Merging, Message: err.Error()}
	}
	merged := top["Values"].(common.Values)
	if !request.SkipsSchemas {
		response.SchemaFaults, failure = r.validate(c, merged, nil)
		response.HasPartialSchema = r.hasPartialSchema(c)
	}
	if failure != nil {
		return failure
	}

	texts, err := r.execute(n, work{request, c, top, templates})
	record := &n.recorder
	response.Record, response.Draws = record.Record, n.chance.lengths
	if err != nil {
		response.Record.Stop = record.stop()
		return failureOf(err, templates)
	}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !strings.HasSuffix(name, "NOTES.txt") && strings.TrimSpace(texts[name]) != "" {
			response.Outputs = append(response.Outputs, Output{templates[name], texts[name], record.outputs[name]})
			size += len(texts[name])
		}
	}
	if size > MaxOutput {
		response.Outputs = nil
		return &Failure{Step: Printing}
	}
	return nil
}

func (r *Renderer) load(request Request) {
	for _, n := range r.runners {
		n.forget()
	}
	*r = Renderer{
		chartID: request.ChartID, ids: map[*common.File]FileID{}, schemaIDs: map[*common.File]FileID{},
		margins: map[FileID]int32{}, schemas: schemas{}, runners: map[manner]*runner{},
	}
	r.chart, r.unloadable = r.loadChart(request.Chart)
}

func (r *Renderer) loadChart(source Chart) (*chart.Chart, *Failure) {
	var files []*archive.BufferedFile
	byName := map[string]FileID{}
	for _, file := range source.Files {
		data := strings.TrimPrefix(file.Data, "\ufeff")
		files = append(files, &archive.BufferedFile{Name: file.Name, Data: []byte(data)})
		byName[file.Name], r.margins[file.ID] = file.ID, int32(len(file.Data)-len(data))
	}
	c, err := loader.LoadFiles(files)
	if err != nil {
		name, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "cannot load "), ":")
		return nil, &Failure{Step: Loading, Message: err.Error(), File: cmp.Or(byName[name], byName["Chart.yaml"])}
	}
	r.ids[c.Raw[0]] = byName["Chart.yaml"]
	r.schemaIDs[c.Raw[0]] = byName["values.schema.json"]
	for _, template := range c.Templates {
		r.ids[template] = byName[template.Name]
	}
	for _, sub := range source.Subcharts {
		loaded, failure := r.loadChart(sub)
		if failure != nil {
			return nil, failure
		}
		c.AddDependency(loaded)
	}
	return c, nil
}

// copyChart copies what Helm changes as it renders.
func copyChart(c *chart.Chart) *chart.Chart {
	copied := new(*c)
	copied.Metadata = new(*c.Metadata)
	copied.Metadata.Dependencies = nil
	for _, dependency := range c.Metadata.Dependencies {
		copied.Metadata.Dependencies = append(copied.Metadata.Dependencies, new(*dependency))
	}
	copied.SetDependencies()
	for _, sub := range c.Dependencies() {
		copied.AddDependency(copyChart(sub))
	}
	return copied
}

// alter makes of a copy the chart that a request asks for.
func (r *Renderer) alter(root *chart.Chart, request Request) {
	if request.WithoutDefaults {
		root.Values = map[string]any{}
	}
	if request.VersionMetadata != "" {
		version, _, _ := strings.Cut(strings.TrimPrefix(root.Metadata.Version, "v"), "+")
		root.Metadata.Version = version + "+" + request.VersionMetadata
	}
	if request.Without == nil {
		return
	}
	for c := range chartsIn(root) {
		c.Templates = slices.DeleteFunc(slices.Clone(c.Templates), func(template *common.File) bool { return request.Without[r.ids[template]] })
	}
}

func mergeValues(request Request) (map[string]any, *Failure) {
	values := map[string]any{}
	for i, text := range request.Values {
		layer, err := loader.LoadValues(strings.NewReader(text))
		if err != nil {
			return nil, &Failure{Step: ReadingValues, Layer: i}
		}
		values = loader.MergeMaps(values, layer)
	}
	for _, assignment := range request.Set {
		if assignment.Into(values) != nil {
			return nil, &Failure{Step: Assigning}
		}
	}
	return values, nil
}

// survey lists the scopes, the missing dependencies, and the templates by Helm's names for them.
func (r *Renderer) survey(c *chart.Chart, at []string, response *Response, templates map[string]FileID) {
	id := r.ids[c.Raw[0]]
	response.Scopes = append(response.Scopes, Scope{id, at})
	for _, template := range c.Templates {
		templates[path.Join(c.ChartFullPath(), template.Name)] = r.ids[template]
	}
	for _, wanted := range c.Metadata.Dependencies {
		isThere := slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == wanted.Name })
		if !isThere {
			response.Missing = append(response.Missing, Dependency{id, wanted.Name})
		}
	}
	for _, sub := range c.Dependencies() {
		r.survey(sub, append(slices.Clip(at), sub.Name()), response, templates)
	}
}

func renderValues(c *chart.Chart, values map[string]any, request Request) (common.Values, error) {
	version, err := common.ParseKubeVersion(request.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, request.APIVersions
	release := common.ReleaseOptions{Name: request.Release, Namespace: request.Namespace, Revision: 1, IsInstall: !request.IsUpgrade, IsUpgrade: request.IsUpgrade}
	// Helm's own validation would download what a schema refers to.
	return commonutil.ToRenderValuesWithSchemaValidation(c, values, release, capabilities, true)
}
