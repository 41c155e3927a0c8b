package flux

import (
	"cmp"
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
func Kustomization(p render.Pointer) *render.Recipe {
	spec := p.Field("spec")
	if !spec.Get("sourceRef").IsSet() || p.IsLoose && spec.Get("path") == nil {
		return nil
	}
	recipe := p.Recipe(spec.FieldOrSelf("path"))
	recipe.Replaces, recipe.Cluster = spec.Get("force").True(), clusterOf(spec)
	dir, failure := locate(p, spec.Field("sourceRef"), spec.Get("path").Str(), recipe.At)
	if failure != nil {
		return recipe.GiveUp(failure)
	}
	if _, isDir := p.Files.Stat(dir); !isDir {
		return recipe.Leave("its path is no folder")
	}
	b := builder{dir: dir, root: p.Root(), isLoose: p.IsLoose, hasUnknowns: p.HasUnknowns}
	if kustomize.FileIn(p.Files, dir) == "" {
		b.generated = "[" + strings.Join(resourcesIn(p.Files, dir, ".", disk.IgnoredBelow(cmp.Or(b.root, dir), dir, sourceIgnore)), ",") + "]"
	}
	b.job(p.Files, p.Value).Plan(p.Files, recipe)
	for ref := range spec.Field("postBuild", "substituteFrom").Items() {
		source, isKnown := p.Find(ref.Get("kind").Str(), p.Head.Namespace, ref.Get("name").Str())
		if isKnown {
			recipe.Consult(source)
		}
		b.isOpen = b.isOpen || !isKnown || source.IsLoose
	}
	recipe.Run = b.run
	return recipe
}

// clusterOf gives "" for the one that Flux runs in.
func clusterOf(spec render.Value) string {
	return cmp.Or(spec.At("kubeConfig", "secretRef", "name"), spec.At("kubeConfig", "configMapRef", "name")).Str()
}

// builder is what stays the same of a Kustomization's build.
type builder struct {
	dir, root string
	// generated is the list of resources that Flux makes up for a folder without a kustomization.
	generated string
	// isLoose is as in render.Known, and isOpen is set where some variables come from what is not here.
	isLoose, isOpen bool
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
	v := variables{isOpen: b.isOpen || b.isLoose, known: map[string]variable{}}
	for _, source := range objects[1:] {
		v.addFrom(source)
	}
	for value := range postBuild.Field("substitute").Items() {
		v.known[value.Name()] = variable{Value: value, text: value.Str(), isReadable: !strings.Contains(value.Str(), "${")}
	}
	if postBuild.IsSet() && (v.isOpen || len(v.known) > 0) {
		v.substitute(output)
	}
	if b.hasUnknowns || b.isLoose && !postBuild.IsSet() {
		output.LeaveOpen()
	}
	return output, nil
}

// resourcesIn lists, in quotes, the manifests below a folder, and the folders that have a kustomization of their own.
// What is plainly no manifest is left out, since a source's own rules may hide it from Flux.
func resourcesIn(files *render.Files, dir, folder string, ignores disk.Ignorer) (names []string) {
	const maxDepth = 32
	entries, _ := files.List(filepath.Join(dir, folder)) // a closed folder has nothing to deploy
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		path := filepath.Join(dir, name)
		isResource := false
		switch {
		case strings.HasPrefix(entry.Name(), ".") || ignores.Matches(path, entry.IsDir()):
		case !entry.IsDir():
			isResource = isManifest(files, path)
		case disk.IsLink(path) || disk.Exists(filepath.Join(path, helm.ChartFile)):
		case kustomize.FileIn(files, path) != "":
			own, err := files.Read(kustomize.FileIn(files, path))
			isResource = err != nil || !kustomize.IsComponent(own)
		case strings.Count(name, string(filepath.Separator)) < maxDepth:
			names = append(names, resourcesIn(files, dir, name, ignores.Into(path))...)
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
