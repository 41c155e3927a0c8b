// Package flux turns Flux's Kustomizations and HelmReleases into targets, as its controllers would deploy them.
package flux

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// IsKustomization reports whether an object is Flux's kind of that name.
func IsKustomization(head render.Head) bool {
	return head.Kind == "Kustomization" && head.Group() == "kustomize.toolkit.fluxcd.io"
}

// IsRelease reports whether it is a HelmRelease.
func IsRelease(head render.Head) bool {
	return head.Kind == "HelmRelease" && head.Group() == "helm.toolkit.fluxcd.io"
}

// ownSource is the name that `flux bootstrap` gives the repository which Flux itself is in.
const ownSource = "flux-system"

// source is where a pointer takes its files from.
type source struct {
	render.Pointer
	ref render.Value
	// object has no node unless it is in the repository.
	object render.Known
}

func sourceOf(p render.Pointer, namespace string, ref render.Value) source {
	s := source{Pointer: p, ref: ref}
	namespace = cmp.Or(ref.Get("namespace").Str(), namespace)
	if object, isKnown := p.Find(ref.Get("kind").Str(), namespace, ref.Get("name").Str()); isKnown {
		s.object = object
	}
	return s
}

func (s source) isGit() bool { return s.ref.Get("kind").Str() == "GitRepository" }

func (s source) repository() render.Repository {
	spec := s.object.Get("spec")
	repository := s.GitRepository(spec.Get("url").Str(), refOf(spec.Get("ref")))
	switch {
	case s.isGit() && s.ref.Get("name").Str() == ownSource:
		repository.Owner = render.Ours
	case s.isGit():
	case repository.Owner == render.Theirs:
		return render.Repository{Owner: render.Theirs}
	default:
		return render.Repository{} // an artifact may be made of any folder, and bear any name
	}
	return repository
}

// refOf takes the first that Flux does.
func refOf(ref *syntax.Node) string {
	if versions := ref.Get("semver").Str(); versions != "" && ref.Get("commit") == nil && ref.Get("name") == nil {
		return "=" + versions // so that even an exact one is taken for a range
	}
	return cmp.Or(ref.Get("commit").Str(), ref.Get("name").Str(), ref.Get("tag").Str(), ref.Get("branch").Str(), "master")
}

// locate finds a path, with the artifact that it is a part of.
func (s source) locate(name string, at render.Spot) (*artifact, *render.Failure) {
	if s.ref.Get("kind").Str() == "ExternalArtifact" {
		place, failure := s.locateCopied(name, at)
		return &artifact{Place: place, files: s.Files}, failure
	}
	repository := s.repository()
	switch isAll := path.Join(".", name) == "."; {
	case s.includes(name):
		return nil, render.FailHarmlessly(render.Unavailable, at, "its path is in a repository that its source includes")
	case isAll && repository.Owner == render.Unsure && repository.URL == "":
		return nil, render.FailHarmlessly(render.Unavailable, at, "nothing says that its source is this repository")
	case isAll && repository.Owner == render.Unsure:
		repository.Owner = render.Theirs
	}
	place, failure := s.Locate(name, repository, at)
	if failure != nil {
		return nil, failure
	}
	a := s.artifactAt(place)
	if cause, why := a.withholds(filepath.Join(place.Root, name)); why != "" {
		return nil, render.FailOnPath(cause, at, name, why)
	}
	return a, nil
}

// steer has a target consult the source, where that has a say in what the target gets.
func (s source) steer(t *render.Target) {
	leavesOut := s.object.At("spec", "ignore") != nil || s.object.At("spec", "sparseCheckout") != nil
	if leavesOut || s.object.Node != nil && s.repository().Owner == render.Theirs {
		t.Consult(s.object)
	}
}

// includes reports whether a path lies where the source puts another repository.
func (s source) includes(name string) bool {
	return slices.ContainsFunc(includesOf(s.object.Node), func(folder string) bool {
		return folder != "." && disk.IsBelow(folder, filepath.Join(".", name))
	})
}

func includesOf(repository *syntax.Node) (folders []string) {
	for include := range repository.At("spec", "include").Children() {
		folders = append(folders, filepath.Join(".", cmp.Or(include.Get("toPath"), include.At("repository", "name")).Str()))
	}
	return folders
}
