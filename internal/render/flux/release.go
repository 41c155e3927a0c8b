package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// release is what stays the same of a HelmRelease's render.
type release struct {
	render.Pointer
	target *render.Target
	chart  chart
	// holders has one for each of valuesFrom.
	holders []holder
}

// Release plans the target of a HelmRelease. It gives nil for a mere patch of one.
func Release(p render.Pointer) *render.Target {
	spec := p.Field("spec")
	if chartNameOf(spec).Node == nil {
		return nil
	}
	r := &release{Pointer: p, target: p.Target(deployer.Flux, chartNameOf(spec))}
	d := &r.target.Deployer
	d.Method, d.Namespace, d.Destination = deployer.Release, cmp.Or(spec.Get("targetNamespace").Str(), p.Head.Namespace), destinationOf(p)
	d.Replaces, d.SkipsTests = spec.At("upgrade", "force").True(), !spec.At("test", "enable").True()
	d.SkipsHooks = spec.At("install", "disableHooks").True() && spec.At("upgrade", "disableHooks").True()
	d.AddsValues = spec.Get("values").Len() > 0 || spec.Get("valuesFrom").Len() > 0
	d.Release = cmp.Or(spec.Get("storageNamespace").Str(), p.Head.Namespace) + "/" + r.nameOf(spec)
	d.Cascades = !spec.Get("suspend").True()
	// First, since the objects that give values must be hidden also where there is no chart.
	r.holders = consultAll(p, r.target, spec.Field("valuesFrom"))
	if failure := r.findChart(spec); failure != nil {
		return r.target.GiveUp(failure)
	}
	r.target.Build = r.run
	return r.target
}

func chartNameOf(spec render.Value) render.Value {
	return spec.Doc.Value(cmp.Or(spec.At("chart", "spec", "chart"), spec.At("chartRef", "name")))
}

func (r *release) run(s *render.Session, objects []render.Value) (*render.Output, error) {
	spec := objects[0].Field("spec")
	job, failure := r.jobOf(s, objects)
	if failure = cmp.Or(failure, helm.RefusalOfName(spec.Field("releaseName"))); failure != nil {
		return failure.Output(), nil
	}
	job.Cluster, job.BuildsTopOnly = helm.AsksCluster, true
	job.SkipsSchemas = spec.At("install", "disableSchemaValidation").True() || spec.At("upgrade", "disableSchemaValidation").True()
	job.Namespace, job.Release = known(r.target.Deployer.Namespace), known(r.nameOf(spec))
	v := values{Job: &job}
	if failure := v.addAll(spec, r.holders, objects); failure != nil && !r.MayDiffer {
		return failure.Output(), nil
	}
	output, err := job.Render(s)
	if err == nil {
		output, err = r.postRender(s, spec, output)
	}
	if err != nil {
		return nil, err
	}
	for _, file := range r.chart.valueFiles {
		output.Covers = append(output.Covers, file.Path)
	}
	if r.MayDiffer || r.HasUnknowns {
		v.doubt = cmp.Or(v.doubt, setElsewhere)
	}
	if doubt := cmp.Or(v.doubt, r.chart.doubt); doubt != "" {
		helm.Doubt(output, r.target.Sources.Charts, doubt)
		output.LeaveOpen()
	}
	return output, nil
}

// nameOf cuts one that is too long for Helm, as Flux does.
func (r *release) nameOf(spec render.Value) string {
	const longest, hashLength = 53, 12
	name := cmp.Or(spec.Get("releaseName").Str(), strings.TrimPrefix(spec.Get("targetNamespace").Str()+"-"+r.Head.Name, "-"))
	if len(name) <= longest || known(name) == "" {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:longest-hashLength-1], sha256.Sum256([]byte(name)))[:longest]
}

// known leaves Helm its default in the place of a variable.
func known(text string) string {
	if strings.Contains(text, "${") {
		return ""
	}
	return text
}

// postRender runs the postRenderers, and then adds the commonMetadata.
func (r *release) postRender(s *render.Session, spec render.Value, output *render.Output) (_ *render.Output, err error) {
	if output.Failure != nil || spec.Get("postRenderers").Len() == 0 && !spec.Get("commonMetadata").IsSet() {
		return output, nil
	}
	passes := r.passesOver(spec, output)
	for renderer := range spec.Field("postRenderers").Items() {
		job := kustomize.Job{Dir: r.Dir(), Root: r.Root(), At: renderer.Spot(), Settings: kustomize.Settings{}, IgnoresFile: true, Manifests: output, Passes: passes}
		job.Settings.Add("patches", renderer.Field("kustomize", "patches"))
		job.Settings.Add("images", renderer.Field("kustomize", "images"))
		if output, err = job.Render(s); err != nil || output.Failure != nil {
			return output, err
		}
	}
	stamp(output, spec.Field("commonMetadata"), passes)
	return output, nil
}

// postRendersHooks is by a postRenderStrategy. In a stream of their own they may meet other patches, which is not followed.
var postRendersHooks = map[string]deployer.Answer{"nohooks": deployer.No, "combined": deployer.Yes, "separate": deployer.Maybe}

// passesOver gives a test for the objects that are not post-rendered, or nil. A hook of which that is not known is only a guess.
func (r *release) passesOver(spec render.Value, output *render.Output) func(render.Value) bool {
	isHook := func(object render.Value) bool { return r.target.Deployer.IsHook(object.Node) }
	var hooks []int
	for index, document := range output.Documents {
		if strings.Contains(document.Text, "/hook") && isHook(document.Through(output.Tracer, index)) {
			hooks = append(hooks, index)
		}
	}
	answer, isNamed := postRendersHooks[spec.Get("postRenderStrategy").Str()]
	if !isNamed && hooks != nil {
		answer = r.Installed(deployer.Flux).PostRendersHooks()
	}
	if answer == deployer.Yes {
		return nil
	}
	for _, index := range hooks {
		output.Documents[index].IsGuess = output.Documents[index].IsGuess || answer == deployer.Maybe && spec.Get("postRenderers").Len() > 0
	}
	return isHook
}
