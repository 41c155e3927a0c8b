package kustomize

import (
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file has what is known of a build before it runs.

// Plan adds what the build would read.
func (j Job) Plan(files *render.Files, sources *render.Sources) {
	w, root := j.walk(files, nil)
	sources.Charts, sources.HasRemote = w.charts, w.hasRemote
	for path := range w.reads {
		sources.Add(path)
	}
	sources.Bases = slices.Compact(slices.Sorted(slices.Values(root.bases())))
}

func (l *layer) bases() (dirs []string) {
	for _, r := range l.resources {
		if r.base != nil {
			dirs = append(dirs, r.base.bases()...)
		} else {
			dirs = append(dirs, filepath.Dir(r.path))
		}
	}
	return dirs
}

// Patch is a file that a kustomization lists as one, with as much as that says of what it is for.
type Patch struct{ Path, Group, Version, Kind string }

// PatchesOf lists those of a kustomization.
func PatchesOf(file *render.File) (patches []Patch) {
	for _, entry := range settingsOf(file.Root()).items("patches", "patchesStrategicMerge", "patchesJson6902") {
		name, target := field(entry, "path").Str()+entry.Str(), field(entry, "target")
		if name != "" && !IsInline(entry) {
			path := filepath.Join(filepath.Dir(file.Path), name)
			patches = append(patches, Patch{path, target.Get("group").Str(), target.Get("version").Str(), target.Get("kind").Str()})
		}
	}
	return patches
}

// APIVersion completes a target that names only a built-in kind.
func (p Patch) APIVersion(release schema.Release) string {
	if p.Version != "" && p.Group != "" {
		return p.Group + "/" + p.Version
	}
	if release.Resource("v1", p.Kind) != nil {
		return "v1"
	}
	if meant, _ := release.Unserved("v1", p.Kind); meant.Kind == p.Kind {
		return meant.APIVersion
	}
	return ""
}
