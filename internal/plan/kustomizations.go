package plan

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// kustomizationSeeds gives those that no other includes. Of a cycle it gives the first.
func (w *worklist) kustomizationSeeds() []*seed {
	all, _ := parallel.Map(w.layout.kustomizations, func(path string) (*seed, error) { return w.kustomizationSeed(path), nil })
	all = slices.DeleteFunc(all, func(s *seed) bool { return s == nil })

	for _, s := range all {
		for path := range s.target.Sources.Files {
			w.includers[path] = append(w.includers[path], s)
		}
	}
	return slices.DeleteFunc(all, func(s *seed) bool {
		return slices.ContainsFunc(w.includers[s.home], func(other *seed) bool {
			isAbove := !s.target.Sources.Files[other.home] || other.home < s.home
			return isAbove && w.mayStandFor(other, s)
		})
	})
}

// mayStandFor keeps a test or a bundle from hiding the kustomization that it is made of.
func (w *worklist) mayStandFor(includer, s *seed) bool {
	if w.layout.isBundle(includer.target) {
		return w.layout.isBundle(s.target) || isBundlePart(s.root)
	}
	return !includer.isTestData || s.isTestData
}

// kustomizationSeed gives nil for a file that is none, that kustomize would pass over, or that is only near the repository.
func (w *worklist) kustomizationSeed(path string) *seed {
	dir := filepath.Dir(path)
	file, err := w.files.Read(path)
	if err != nil || !kustomize.IsKustomization(file) || kustomize.FileIn(w.files, dir) != path {
		return nil
	}
	job := kustomize.Job{Dir: dir, Root: w.files.RepositoryOf(dir), At: file.Line(1)}
	t := &render.Target{ID: render.ID{Kind: "kustomization", Name: dir}, Label: w.Inventory.Name(dir), At: job.At}
	job.Plan(w.files, &t.Sources)
	if !w.readsRepository(t) {
		return nil
	}
	usesFlux := w.usesFlux
	t.Build = func(s *render.Session, _ []render.Value) (*render.Output, error) {
		job := job
		job.LoadsAnywhere = usesFlux && t.Basis == render.Spare
		output, err := job.Render(s)
		if err == nil && usesFlux {
			output.LeaveOpen()
		}
		return output, err
	}
	s := seedOf(rootKustomization, t, dir)
	s.isTestData = w.layout.isTestData(t)
	return s
}

func (w *worklist) readsRepository(t *render.Target) bool {
	isInside := func(path string) bool { return w.Inventory.RootOf(path) != "" || w.Inventory.File(path) != nil }
	return isInside(t.Home()) || slices.ContainsFunc(slices.AppendSeq(slices.Clip(t.Sources.Charts), maps.Keys(t.Sources.Files)), isInside)
}

// park makes spare the overlays of a base of which Flux or Argo CD deploys others.
func (w *worklist) park(seeds []*seed) {
	deployed := map[string]bool{}
	for _, l := range w.pointed {
		if l.seed.basis != render.Spare && !l.seed.isDropped {
			for _, dir := range l.target.Sources.Bases {
				deployed[dir] = true
			}
		}
	}
	for _, s := range seeds {
		if s.form != rootKustomization {
			continue
		}
		sharesBase := deployed[s.root] || slices.ContainsFunc(s.target.Sources.Bases, func(dir string) bool { return deployed[dir] })
		if sharesBase && !w.layout.isNamedFolder(s.root) && !w.mayBeDeployed(s.root) {
			s.basis = render.Spare
		}
	}
}

func (w *worklist) mayBeDeployed(dir string) bool { return matchesAny(w.unresolved, dir) }

func matchesAny(patterns []string, dir string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated("/**/"+pattern, "/"+strings.TrimPrefix(filepath.ToSlash(dir), "/"))
	})
}

var variable = lazy.Regexp(`\$\{[^}]*\}|\{\{.*?\}\}`)

// noteUnresolved takes the paths with variables or stars in an object, as in an ApplicationSet that is not expanded, and those that such a one lists.
func (w *worklist) noteUnresolved(object render.Known) {
	var patterns []string
	for n := range object.Get("spec").All() {
		if n.Name() == "path" && n.Str() != "" && (argo.IsApplicationSet(object.Head) || n.Parent.Get("op") == nil && variable().MatchString(n.Text)) {
			patterns = append(patterns, strings.Trim(path.Clean(variable().ReplaceAllString(n.Text, "*")), "/"))
		}
	}
	// A path that is all variable is mostly filled by one of the others.
	if len(patterns) > 1 {
		patterns = slices.DeleteFunc(patterns, func(pattern string) bool { return pattern == "*" })
	}
	w.unresolved = append(w.unresolved, patterns...)
	if argo.IsApplicationSet(object.Head) {
		w.unexpanded = append(w.unexpanded, unexpanded{patterns, argo.SteeringOf(object.Value)})
	}
}

// noteElsewhere takes a path that seems to be another repository's, since that may be a mirror of this one.
func (w *worklist) noteElsewhere(t *render.Target) {
	if t.Sources.Files != nil || t.Sources.Charts != nil {
		return
	}
	spec := t.Pointer().Get("spec")
	if name := strings.Trim(path.Clean(cmp.Or(spec.Get("path"), spec.At("source", "path")).Str()), "/"); name != "." {
		w.unresolved = append(w.unresolved, name)
	}
}
