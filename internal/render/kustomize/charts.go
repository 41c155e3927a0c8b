package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// inflated is a chart whose objects a kustomization takes.
type inflated struct {
	// entry has its settings, and step is what the kustomization lists for it. Mostly they are the same.
	entry, step render.Value
	// path is that of a local chart, or "".
	path string
	// output is nil until it is rendered.
	output *render.Output
	// passes is as the job's.
	passes func(render.Value) bool
}

// findCharts looks where kustomize does, which is also where it leaves what it has pulled.
func (w *walker) findCharts(l *layer) {
	if old := l.items("helmChartInflationGenerator"); old != nil {
		w.fail(render.Unavailable, old[0].Spot(), "helmChartInflationGenerator is not rendered; use helmCharts")
	}
	for _, entry := range l.items("helmCharts") {
		w.addChart(l, &inflated{entry: entry, step: entry}, l.scalar("helmGlobals"))
	}
}

// takeCharts takes an entry of generators that is the long form of helmCharts. It gives the configurations that are left to kustomize.
func (w *walker) takeCharts(l *layer, entry render.Value, configs []render.Value) []render.Value {
	isChart := func(config render.Value) bool { return config.Get("kind").Str() == "HelmChartInflationGenerator" }
	others := slices.DeleteFunc(slices.Clone(configs), isChart)
	switch {
	case len(others) == len(configs):
		return configs
	case len(others) > 0:
		w.fail(render.Unavailable, entry.Spot(), "a chart is rendered only where its generator stands apart from other kinds")
		return others
	}
	for _, config := range configs {
		w.addChart(l, &inflated{entry: config, step: entry}, config)
	}
	w.omitted[entry.Node] = true
	return nil
}

func (w *walker) addChart(l *layer, chart *inflated, globals render.Value) {
	if w.job.LacksHelm {
		w.keep(render.FailHarmlessly(render.Broken, chart.entry.Spot(), "Flux runs kustomize without Helm, and so fails on a chart here; use a HelmRelease"))
	}
	s, home := settingsOf(chart.entry), cmp.Or(field(globals, "chartHome").Str(), "charts")
	name, folder := s.scalar("name").Str(), home
	if s.scalar("repo").IsSet() && s.scalar("version").IsSet() {
		folder = filepath.Join(home, name+"-"+s.scalar("version").Str())
	}
	path := filepath.Join(l.dir, folder, name)
	if w.files.Exists(filepath.Join(path, helm.ChartFile)) && w.reaches(l, path) {
		chart.path = w.throughLinks(l, path)
		w.charts = append(w.charts, helm.Folders(w.files, chart.path)...)
	} else if !s.scalar("repo").IsSet() && s.scalar("name").IsSet() {
		w.missing(s.scalar("name"), path, "is not among the charts in "+home+", and there is no repo to get it from")
	}
	w.hasRemote = w.hasRemote || chart.path == ""
	for _, values := range valueFiles(s) {
		if path := w.locate(l, values, values.Text); path != "" {
			w.addFile(l, values, path)
			l.reads = append(l.reads, path)
		}
	}
	l.charts, l.isEdited = append(l.charts, chart), true
}

func valueFiles(chart Settings) (entries []render.Value) {
	for _, entry := range append([]render.Value{chart.scalar("valuesFile")}, chart.items("additionalValuesFiles")...) {
		if entry.Type() == syntax.String {
			entries = append(entries, entry)
		}
	}
	return entries
}

// inflate renders a layer's charts with our Helm.
func (w *walker) inflate(l *layer) (err error) {
	for _, chart := range l.charts {
		if chart.output != nil {
			continue
		}
		s := settingsOf(chart.entry)
		job := helm.Job{
			Path: chart.path, Layers: w.valuesOf(l, s), KubeVersion: s.scalar("kubeVersion").Str(),
			Release:   cmp.Or(s.scalar("releaseName").Str(), s.scalar("nameTemplate").Str()),
			Namespace: cmp.Or(s.scalar("namespace").Str(), l.scalar("namespace").Str()),
		}
		if chart.path == "" {
			job.Remote = &helm.Remote{Repository: s.scalar("repo").Str(), Name: s.scalar("name").Str(), Version: s.scalar("version").Str(), At: chart.entry.Spot()}
		} else {
			job.Home = l.home
		}
		for _, version := range s.items("apiVersions") {
			job.APIVersions = append(job.APIVersions, version.Str())
		}
		chart.output, err = job.Render(w.session)
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) valuesOf(l *layer, chart Settings) (layers []helm.Layer) {
	fileLayer := func(entry render.Value) []helm.Layer {
		if file := w.reads[l.paths[entry.Node]]; file != nil {
			return []helm.Layer{helm.FileLayer(file)}
		}
		return nil
	}
	layers = fileLayer(chart.scalar("valuesFile"))
	if inline := chart.scalar("valuesInline"); inline.IsSet() {
		switch chart.scalar("valuesMerge").Str() {
		case "replace":
			layers = []helm.Layer{helm.InlineLayer(inline)}
		case "merge":
			layers = append([]helm.Layer{helm.InlineLayer(inline)}, layers...)
		default:
			layers = append(layers, helm.InlineLayer(inline))
		}
	}
	for _, entry := range chart.items("additionalValuesFiles") {
		layers = append(layers, fileLayer(entry)...)
	}
	return layers
}

// objects gives the indexes of the documents that kustomize gets.
func (c *inflated) objects() (indexes []int) {
	for i, document := range c.output.Documents {
		object := c.output.Object(i)
		release := deployer.Deployer{Tool: deployer.Helm, SkipsTests: field(c.entry, "skipTests").True()}
		isSkipped := release.Skips(object.Node) || field(c.entry, "skipHooks").True() && object.At("metadata", "annotations", "helm.sh/hook") != nil
		if document.SchemaOnly || isSkipped || c.passes != nil && c.passes(object) {
			continue
		}
		if object.IsSet() || object.Doc.Err != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
