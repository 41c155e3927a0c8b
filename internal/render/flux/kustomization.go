package flux

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// Kustomization plans the target of one. It gives nil for a mere patch of one.
func Kustomization(p render.Pointer) *render.Target {
	spec := p.Field("spec")
	if !spec.Get("sourceRef").IsSet() || p.MayDiffer && spec.Get("path") == nil {
		return nil
	}
	target := p.Target(deployer.Flux, spec.FieldOrSelf("path"))
	d := &target.Deployer
	d.Method, d.Replaces, d.Destination = deployer.ServerSide, spec.Get("force").True(), destinationOf(p)
	d.NeedsNamespaces, d.RefusesSOPS = !p.MayDiffer, !p.MayDiffer && !spec.Get("decryption").IsSet()
	d.Prunes, d.Cascades = spec.Get("prune").True(), cascades(spec)
	from := sourceOf(p, p.Head.Namespace, spec.Field("sourceRef"))
	a, failure := from.locate(spec.Get("path").Str(), target.At)
	if failure != nil {
		return target.GiveUp(failure)
	}
	if p.Files.Stat(a.Path) != disk.Folder {
		return target.Leave("its path is no folder")
	}
	target.Pin = a.Pin
	b := builder{Pointer: p, artifact: a, holders: consultAll(p, target, spec.Field("postBuild", "substituteFrom"))}
	from.steer(target)
	if kustomize.FileIn(p.Files, a.Path) == "" {
		b.generated = "[" + strings.Join(scan{a, p.IsIgnored}.resourcesIn("."), ",") + "]"
	}
	b.job(p.Files, p.Value).Plan(p.Files, &target.Sources)
	target.Build = b.run
	return target
}

// cascades follows finalizerShouldDeleteResources.
func cascades(spec render.Value) bool {
	policy := cmp.Or(spec.Get("deletionPolicy").Str(), "MirrorPrune")
	deletes := policy == "Delete" || policy == "WaitForTermination" || policy == "MirrorPrune" && spec.Get("prune").True()
	return deletes && !spec.Get("suspend").True()
}

// destinationOf gives "" for the cluster that Flux runs in.
func destinationOf(p render.Pointer) string {
	config := p.At("spec", "kubeConfig")
	name := cmp.Or(config.At("secretRef", "name"), config.At("configMapRef", "name")).Str()
	if name == "" {
		return ""
	}
	return path.Join(p.Head.Namespace, name)
}

// builder is what stays the same of a Kustomization's build.
type builder struct {
	render.Pointer
	artifact *artifact
	// generated is the list of resources that Flux makes up for a folder without a kustomization.
	generated string
	// holders has one for each of substituteFrom.
	holders []holder
}

func (b builder) job(files *render.Files, object render.Value) kustomize.Job {
	spec, dir := object.Field("spec"), b.artifact.Path
	at := spec.FieldOrSelf("path").Spot()
	job := kustomize.Job{
		Dir: dir, Root: files.RepositoryOf(dir), Home: b.artifact.Home(at), At: at, Settings: kustomize.Settings{},
		Withholds: b.artifact.withholds, LoadsAnywhere: true, LacksHelm: true, ForSubstitution: spec.Get("postBuild").IsSet(),
	}
	if b.generated != "" {
		job.Settings.Add("resources", render.Literal(b.generated, job.At))
	}
	job.Settings.Add("namespace", spec.Field("targetNamespace"))
	for _, key := range []string{"namePrefix", "nameSuffix", "patches"} {
		job.Settings.Add(key, spec.Field(key))
	}
	b.addImages(job.Settings, spec.Field("images"), kustomize.Own(files, dir, "images"))
	for component := range spec.Field("components").Items() {
		if !spec.Get("ignoreMissingComponents").True() || files.Exists(filepath.Join(dir, component.Str())) {
			job.Settings.AddItem("components", component)
		}
	}
	return job
}

// addImages keeps what the kustomization's entry of the same name says, and Flux's does not. Before 2.9 that is lost.
func (b builder) addImages(settings kustomize.Settings, images render.Value, own []render.Value) {
	for image := range images.Items() {
		i := slices.IndexFunc(own, func(entry render.Value) bool { return entry.Get("name").Str() == image.Get("name").Str() })
		if i < 0 || b.Installed(deployer.Flux).IsFrom(2, 9) == deployer.No {
			settings.AddItem("images", image)
			continue
		}
		name, pin := cmp.Or(image.Get("newName").Str(), own[i].Get("newName").Str()), own[i]
		if image.Get("newTag").Str()+image.Get("digest").Str() != "" {
			pin = image
		}
		entry := kustomize.Image{Name: image.Get("name").Str(), NewName: name, NewTag: pin.Get("newTag").Str(), Digest: pin.Get("digest").Str()}
		settings.AddImage(entry, image.Spot())
	}
}

// run takes Flux's steps in its order.
func (b builder) run(s *render.Session, objects []render.Value) (*render.Output, error) {
	output, err := b.job(s.Files, objects[0]).Render(s)
	if err != nil || output.Failure != nil {
		return output, err
	}
	postBuild := objects[0].Field("spec", "postBuild")
	v := variablesOf(postBuild, b.holders, objects)
	v.isOpen = v.isOpen || b.MayDiffer
	if postBuild.IsSet() && (v.isOpen || len(v.known) > 0 || postBuild.Get("substituteStrategy").Str() == "Always") {
		v.substitute(output, func() deployer.Answer { return b.Installed(deployer.Flux).FailsOnUnset() })
	}
	stamp(output, objects[0].Field("spec", "commonMetadata"), nil)
	if b.HasUnknowns || b.MayDiffer && !postBuild.IsSet() {
		output.LeaveOpen()
	}
	return output, nil
}
