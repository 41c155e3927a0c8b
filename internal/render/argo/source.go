package argo

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// source is what stays the same of one of an Application's.
type source struct {
	render.Pointer
	target *render.Target
	number int
	// place has no path for a chart in a Helm repository.
	place render.Place
	// overrides has the files in its folder that are laid over it.
	overrides  []render.Place
	hasJsonnet bool
}

// The tools, by the keys that name them.
const (
	helmTool      = "helm"
	kustomizeTool = "kustomize"
	folderTool    = "directory"
	pluginTool    = "plugin"
)

// builder renders a source with one of them.
type builder func(*render.Session, options) (*render.Output, error)

func (s *source) plan(written render.Value) {
	if written.Get("path") != nil {
		s.MayBeStale = s.MayBeStale || !s.repositoryOf(written).IsCheckedOut()
	}
	build, failure := s.chooseTool(written)
	s.target.IsPlain = s.target.IsPlain && s.refusalOf(options{written}) == nil
	s.target.Build = func(session *render.Session, objects []render.Value) (*render.Output, error) {
		o, unreadable := s.optionsOf(session.Files, sourcesOf(objects[0])[s.number])
		if failure := cmp.Or(unreadable, s.refusalOf(o), failure); failure != nil {
			return new(*failure).Output(), nil
		}
		output, err := build(session, o)
		for _, override := range s.overrides {
			if err == nil {
				output.Covers = append(output.Covers, override.Path)
			}
		}
		return output, err
	}
}

func isChartRepository(written render.Value) bool {
	return written.Get("chart").Str() != "" || strings.HasPrefix(written.Get("repoURL").Str(), "oci://")
}

func (s *source) chooseTool(written render.Value) (builder, *render.Failure) {
	if isChartRepository(written) {
		return s.planChart(options{written})
	}
	if failure := s.locate(written); failure != nil {
		return nil, failure
	}
	o, failure := s.optionsOf(s.Files, written)
	if failure != nil {
		return nil, failure
	}
	dir := s.place.Path
	hasKustomization, hasChart := kustomize.FileIn(s.Files, dir) != "", helm.IsChart(s.Files, dir)
	switch tool := cmp.Or(o.tools()...); {
	case tool == pluginTool:
		s.claimForPlugin(o)
		return nil, render.FailHarmlessly(render.Unavailable, s.target.At, "it needs a plugin, and those are never run")
	case tool == helmTool && !hasChart:
		return nil, s.lacks(o.get(tool), helm.ChartFile)
	case tool == kustomizeTool && !hasKustomization:
		return nil, s.lacks(o.get(tool), kustomize.FileNames[0])
	case tool == kustomizeTool, tool == "" && hasKustomization:
		return s.planKustomization(o), nil
	case tool == helmTool, tool == "" && hasChart:
		return s.planChart(o)
	}
	return s.planFolder(o)
}

// claimForPlugin spares the files of the folder the checks that a plugin may make wrong.
func (s *source) claimForPlugin(o options) {
	s.editsOf(s.Files, o).Plan(s.Files, &s.target.Sources)
	entries, _ := s.Files.List(s.place.Path) // a closed folder has none
	for _, entry := range entries {
		s.target.Sources.Add(filepath.Join(s.place.Path, entry.Name()))
	}
}

func (s *source) repositoryOf(written render.Value) render.Repository {
	return s.GitRepository(written.Get("repoURL").Str(), strings.TrimPrefix(written.Get("targetRevision").Str(), "HEAD"))
}

// locate finds the folder, and the files in it that override the source.
func (s *source) locate(written render.Value) (failure *render.Failure) {
	if s.place, failure = s.Locate(written.Get("path").Str(), s.repositoryOf(written), s.target.At); failure != nil {
		return failure
	}
	s.target.Pin = s.place.Pin
	if s.Files.Stat(s.place.Path) != disk.Folder {
		return s.unlessStale(render.FailHarmlessly(render.Broken, s.target.At, "Argo CD takes only a folder for a path"))
	}
	// Which namespace is Argo CD's own is not known, so either name may be meant.
	own := s.overrideFor("-" + s.Head.Namespace + "_" + s.Head.Name)
	if !s.Files.Exists(own.Path) {
		own = s.overrideFor("-" + s.Head.Name)
	}
	for _, override := range []render.Place{s.overrideFor(""), own} {
		if s.Files.Stat(override.Path) == disk.PlainFile {
			s.overrides = append(s.overrides, override)
			s.target.Sources.Add(override.Path)
		}
	}
	return nil
}

func (s *source) overrideFor(name string) render.Place {
	return s.place.To(filepath.Join(s.place.Path, ".argocd-source"+strings.ReplaceAll(name, "/", "")+".yaml"))
}

func (s *source) lacks(tool render.Value, name string) *render.Failure {
	cause, _ := s.Files.Absence(filepath.Join(s.place.Path, name))
	return s.unlessStale(render.FailHarmlessly(cause, tool.KeyValue().Spot(), "this has Argo CD run "+tool.Name()+", and the path has no "+name))
}

// unlessStale excuses a failure where the folder that Argo CD sees may be another.
func (s *source) unlessStale(failure *render.Failure) *render.Failure {
	isSurelyHere := s.place.IsForeign() || s.repositoryOf(sourcesOf(s.Value)[s.number]).Owner == render.Ours || s.place.Root == s.Root()
	if s.MayDiffer || s.MayBeStale || !isSurelyHere {
		failure.Cause = render.Unavailable
	}
	return failure
}
