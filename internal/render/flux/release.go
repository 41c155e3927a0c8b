package flux

import (
	"cmp"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// release is what stays the same of a HelmRelease's render.
type release struct {
	render.Pointer
	target *render.Target
	chart  helm.Job
	// valueFiles are in the chart's source. sources has, for each of valuesFrom, its index among the objects that are consulted, or 0.
	valueFiles []string
	sources    []int
	// doubt says what is not known of the values, or is "".
	doubt string
}

// Release plans the target of a HelmRelease. It gives nil for a mere patch of one.
func Release(p render.Pointer) *render.Target {
	spec := p.Field("spec")
	name := cmp.Or(spec.At("chart", "spec", "chart"), spec.At("chartRef", "name"))
	if name == nil {
		return nil
	}
	r := &release{Pointer: p, target: p.Target(render.Flux, p.Doc.Value(name))}
	r.target.Deployer.Namespace = cmp.Or(spec.Get("targetNamespace").Str(), p.Head.Namespace)
	r.target.Deployer.Replaces, r.target.Deployer.Destination = spec.At("upgrade", "force").True(), destinationOf(p)
	r.target.Deployer.AddsValues = spec.Get("values").Len() > 0 || spec.Get("valuesFrom").Len() > 0
	if p.MayDiffer || p.HasUnknowns {
		r.doubt = "some of its values are set elsewhere"
	}
	for ref := range spec.Field("valuesFrom").Items() {
		index := 0
		if source, isKnown := p.Find(ref.Get("kind").Str(), p.Head.Namespace, ref.Get("name").Str()); isKnown {
			index = r.target.Consult(source)
			if source.MayDiffer || source.HasUnknowns {
				r.doubt = "some of its values are set elsewhere"
			}
		}
		r.sources = append(r.sources, index)
	}
	// Only now, since the objects that give values must be hidden also where there is no chart.
	if failure := r.findChart(spec); failure != nil {
		return r.target.GiveUp(failure)
	}
	r.target.Build = r.run
	return r.target
}

func (r *release) unavailable(why string) *render.Failure {
	return render.Fail(render.Unavailable, r.target.At, why)
}

func (r *release) findChart(spec render.Value) *render.Failure {
	template, ref := spec.Field("chart", "spec"), spec.Field("chartRef")
	if template.Get("chart") != nil {
		return r.findNamed(template)
	}
	if ref.Get("kind").Str() == "ExternalArtifact" {
		return r.findLocal(ref, ".")
	}
	source, isKnown := find(r.Pointer, ref)
	if !isKnown {
		return r.unavailable("its " + ref.Get("kind").Str() + " is not in this repository")
	}
	r.target.Consult(source)
	if source.Head.Kind == "HelmChart" {
		return r.findNamed(source.Field("spec"))
	}
	pin := source.At("spec", "ref")
	version := cmp.Or(pin.Get("digest").Str(), pin.Get("semver").Str(), pin.Get("tag").Str(), "latest")
	return r.setRemote(helm.Remote{Repository: source.At("spec", "url").Str(), Version: version})
}

// findNamed takes the spec of a HelmChart.
func (r *release) findNamed(spec render.Value) *render.Failure {
	ref, name := spec.Field("sourceRef"), spec.Get("chart").Str()
	isRemote := ref.Get("kind").Str() == "HelmRepository"
	for file := range spec.Field("valuesFiles").Items() {
		path, failure := locate(r.Pointer, ref, file.Str(), file.Spot())
		if isRemote || failure != nil {
			r.doubt = "its valuesFiles are not here"
			continue
		}
		r.valueFiles = append(r.valueFiles, path)
		r.target.Sources.Add(path)
	}
	if !isRemote {
		return r.findLocal(ref, name)
	}
	source, isKnown := find(r.Pointer, ref)
	if !isKnown {
		return r.unavailable("its HelmRepository is not in this repository")
	}
	r.target.Consult(source)
	return r.setRemote(helm.Remote{Repository: source.At("spec", "url").Str(), Name: name, Version: spec.Get("version").Str()})
}

func (r *release) setRemote(remote helm.Remote) *render.Failure {
	if strings.Contains(remote.Repository+remote.Name+remote.Version, "${") {
		return r.unavailable("its chart depends on a variable whose value is not known")
	}
	r.chart.Remote, r.target.Sources.HasRemote = &remote, true
	return nil
}

func (r *release) findLocal(ref render.Value, name string) (failure *render.Failure) {
	r.chart.Path, failure = locate(r.Pointer, ref, name, r.target.At)
	if failure != nil {
		return failure
	}
	if !helm.IsChart(r.Files, r.chart.Path) {
		return r.unavailable("its path holds no chart")
	}
	r.target.Sources.Charts = helm.Folders(r.Files, r.chart.Path)
	return nil
}

func (r *release) run(s *render.Session, objects []render.Value) (*render.Output, error) {
	spec, job := objects[0].Field("spec"), r.chart
	if job.Remote != nil {
		job.Remote = new(*job.Remote)
		job.Remote.At = spec.FieldOrSelf("chartRef", "name").FieldOrSelf("chart", "spec", "chart").Spot()
	}
	namespace := spec.Get("targetNamespace").Str()
	job.Cluster = helm.AsksCluster
	job.SkipsSchemas = spec.At("install", "disableSchemaValidation").True()
	job.Namespace = known(cmp.Or(namespace, r.Head.Namespace))
	job.Release = known(cmp.Or(spec.Get("releaseName").Str(), strings.TrimPrefix(namespace+"-"+r.Head.Name, "-")))
	for _, path := range r.valueFiles {
		file, err := s.Files.Read(path)
		if err != nil {
			return render.Fail(render.Broken, r.target.At, err.Error()).Output(), nil
		}
		job.Layers = append(job.Layers, helm.FileLayer(file))
	}
	doubt := cmp.Or(r.addValuesFrom(&job, objects), r.doubt)
	if values := spec.Field("values"); values.IsSet() {
		job.Layers = append(job.Layers, helm.InlineLayer(values))
	}
	output, err := job.Render(s)
	for renderer := range spec.Field("postRenderers").Items() {
		if err == nil && output.Failure == nil {
			output, err = r.postRender(s, renderer, output)
		}
	}
	if err != nil {
		return nil, err
	}
	output.Covers = append(output.Covers, r.valueFiles...)
	if doubt != "" {
		helm.Doubt(output, r.target.Sources.Charts, doubt)
		output.LeaveOpen()
	}
	return output, nil
}

// known leaves Helm its default in the place of a variable.
func known(text string) string {
	if strings.Contains(text, "${") {
		return ""
	}
	return text
}

// addValuesFrom says what it could not read, if anything.
func (r *release) addValuesFrom(job *helm.Job, objects []render.Value) (doubt string) {
	for ref := range objects[0].Field("spec", "valuesFrom").Items() {
		var holder render.Value
		var text string
		isReadable, isSecret := false, ref.Get("kind").Str() == "Secret"
		if int(ref.Index) < len(r.sources) && r.sources[ref.Index] > 0 {
			holder, text, isReadable = entry(objects[r.sources[ref.Index]], cmp.Or(ref.Get("valuesKey").Str(), "values.yaml"))
		}
		switch path := ref.Get("targetPath").Str(); {
		case !isReadable:
			doubt = "the values in the " + ref.Get("kind").Str() + " " + ref.Get("name").Str() + " cannot be read here"
		case path != "":
			unquoted := strings.Trim(text, `"'`)
			job.Parameters = append(job.Parameters, helm.Parameter{Name: path, Text: unquoted, Value: holder, IsString: unquoted != text, IsSecret: isSecret})
		default:
			layer := helm.TextLayer(holder, text)
			layer.IsSecret = isSecret
			job.Layers = append(job.Layers, layer)
		}
	}
	return doubt
}

func (r *release) postRender(s *render.Session, renderer render.Value, manifests *render.Output) (*render.Output, error) {
	job := kustomize.Job{Dir: r.Dir(), Root: r.Root(), At: renderer.Spot(), Settings: kustomize.Settings{}, IgnoresFile: true, Manifests: manifests}
	job.Settings.Add("patches", renderer.Field("kustomize", "patches"))
	job.Settings.Add("images", renderer.Field("kustomize", "images"))
	return job.Render(s)
}
