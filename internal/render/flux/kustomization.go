package flux

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Kustomization plans the target of one. It gives nil for a mere patch of one.
func Kustomization(p render.Pointer) *render.Target {
	spec := p.Field("spec")
	if !spec.Get("sourceRef").IsSet() || p.MayDiffer && spec.Get("path") == nil {
		return nil
	}
	target := p.Target(render.Flux, spec.FieldOrSelf("path"))
	target.Deployer.Replaces, target.Deployer.Destination = spec.Get("force").True(), destinationOf(p)
	dir, failure := locate(p, spec.Field("sourceRef"), spec.Get("path").Str(), target.At)
	if failure != nil {
		return target.GiveUp(failure)
	}
	if p.Files.Stat(dir) != disk.Folder {
		return target.Leave("its path is no folder")
	}
	b := builder{dir: dir, root: p.Root(), mayDiffer: p.MayDiffer, hasUnknowns: p.HasUnknowns}
	if kustomize.FileIn(p.Files, dir) == "" {
		b.generated = "[" + strings.Join(resourcesIn(p, dir, ".", p.Files.IgnoredBelow(cmp.Or(b.root, dir), dir, sourceIgnore)), ",") + "]"
	}
	b.job(p.Files, p.Value).Plan(p.Files, &target.Sources)
	for ref := range spec.Field("postBuild", "substituteFrom").Items() {
		source, isKnown := p.Find(ref.Get("kind").Str(), p.Head.Namespace, ref.Get("name").Str())
		if isKnown {
			target.Consult(source)
		}
		b.isOpen = b.isOpen || !isKnown || source.MayDiffer
	}
	target.Build = b.run
	return target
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
	dir, root string
	// generated is the list of resources that Flux makes up for a folder without a kustomization.
	generated string
	// mayDiffer is as in render.Known, and isOpen is set where some variables come from what is not here.
	mayDiffer, isOpen bool
	// hasUnknowns is set where its own settings may bring a variable into any object.
	hasUnknowns bool
}

func (b builder) job(files *render.Files, object render.Value) kustomize.Job {
	spec := object.Field("spec")
	job := kustomize.Job{
		Dir: b.dir, Root: b.root, At: spec.FieldOrSelf("path").Spot(), Settings: kustomize.Settings{},
		LoadsAnywhere: true, ForSubstitution: spec.Get("postBuild").IsSet(),
	}
	if b.generated != "" {
		job.Settings.Add("resources", render.Literal(b.generated, job.At))
	}
	job.Settings.Add("namespace", spec.Field("targetNamespace"))
	for _, key := range []string{"namePrefix", "nameSuffix", "patches", "images"} {
		job.Settings.Add(key, spec.Field(key))
	}
	isMissing := func(component render.Value) bool {
		return kustomize.FileIn(files, filepath.Join(b.dir, component.Str())) == ""
	}
	for component := range spec.Field("components").Items() {
		if !spec.Get("ignoreMissingComponents").True() || !isMissing(component) {
			job.Settings.AddItem("components", component)
		}
	}
	return job
}

func (b builder) run(s *render.Session, objects []render.Value) (*render.Output, error) {
	output, err := b.job(s.Files, objects[0]).Render(s)
	if err != nil || output.Failure != nil {
		return output, err
	}
	postBuild := objects[0].Field("spec", "postBuild")
	v := variables{isOpen: b.isOpen || b.mayDiffer, known: map[string]variable{}}
	for _, source := range objects[1:] {
		v.addFrom(source)
	}
	for value := range postBuild.Field("substitute").Items() {
		v.known[value.Name()] = variable{Value: value, text: value.Str(), isReadable: !strings.Contains(value.Str(), "${")}
	}
	if postBuild.IsSet() && (v.isOpen || len(v.known) > 0) {
		v.substitute(output)
	}
	if b.hasUnknowns || b.mayDiffer && !postBuild.IsSet() {
		output.LeaveOpen()
	}
	return output, nil
}

// resourcesIn lists, in quotes, the manifests below a folder, and the folders that have a kustomization of their own.
// What is plainly no manifest is left out, since a source's own rules may hide it from Flux.
func resourcesIn(p render.Pointer, dir, folder string, ignores disk.Ignorer) (names []string) {
	files := p.Files
	entries, _ := files.List(filepath.Join(dir, folder)) // a closed folder has nothing to deploy
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		path := filepath.Join(dir, name)
		isResource := false
		switch {
		case strings.HasPrefix(entry.Name(), ".") || ignores.Matches(path, entry.IsDir()) || p.IsIgnored(path):
		case !entry.IsDir():
			isResource = isManifest(files, path)
		case files.IsLink(path) || files.Exists(filepath.Join(path, helm.ChartFile)):
		case kustomize.FileIn(files, path) != "":
			own, err := files.Read(kustomize.FileIn(files, path))
			isResource = err != nil || !kustomize.IsComponent(own)
		default:
			names = append(names, resourcesIn(p, dir, name, ignores.Into(path))...)
		}
		if isResource {
			names = append(names, syntax.Quote("./"+filepath.ToSlash(name)))
		}
	}
	return names
}

func isManifest(files *render.Files, path string) bool {
	if !slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)) {
		return false
	}
	file, err := files.Read(path)
	return err == nil && strings.Contains(file.Text, "apiVersion") && strings.Contains(file.Text, "metadata")
}

const sourceIgnore = ".sourceignore"
