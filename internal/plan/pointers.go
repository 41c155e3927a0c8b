package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/render/flux"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Marks are for a quick search: the text of each pointer has one of them.
// They are the ends of fluxcd.io/v and argoproj.io/v, since a search stops wherever its first byte matches.
var Marks = []string{"xcd.io/v", "j.io/v"}

// maxSearched is the size from which a file is not searched for pointers and what they name.
const maxSearched = 4 << 20

// HasMark reports whether a text may hold a pointer.
func HasMark(text string) bool {
	return slices.ContainsFunc(Marks, func(mark string) bool { return strings.Contains(text, mark) })
}

func isPointer(head render.Head) bool {
	return flux.IsKustomization(head) || flux.IsRelease(head) || argo.IsApplication(head)
}

func (p *planner) findPointers() {
	p.pointers = map[string][]render.Known{}
	for _, file := range p.filesWith(p.Suspects, HasMark) {
		if isTemplate(p.Files, file) {
			p.pointers[file.Path] = nil
			continue
		}
		for index, head := range file.Heads() {
			p.usesFlux = p.usesFlux || flux.IsKustomization(head)
			if isPointer(head) {
				p.pointers[file.Path] = append(p.pointers[file.Path], p.inFile(file, index))
			}
		}
	}
}

// isTemplate goes by the place too, since a chart's template may happen to be YAML.
func isTemplate(files *render.Files, file *render.File) bool {
	chart, _, isBelow := strings.Cut(filepath.ToSlash(file.Path), "/templates/")
	return isBelow && helm.IsChart(files, filepath.FromSlash(chart)) || file.IsTemplate()
}

// filesWith reads the files whose text passes a test, and keeps no other.
func (p *planner) filesWith(paths []string, test func(text string) bool) (files []*render.File) {
	type search struct {
		path string
		file *render.File
	}
	searches := make([]search, len(paths))
	for i, path := range paths {
		searches[i].path = path
	}
	parallel.Each(searches, func(s *search) {
		if test(p.Files.Peek(s.path, maxSearched)) {
			s.file, _ = p.Files.Read(s.path) // it has just been read
		}
	})
	for _, s := range searches {
		if s.file != nil {
			files = append(files, s.file)
		}
	}
	return files
}

func (p *planner) inFile(file *render.File, index int) render.Known {
	object := file.Objects()[index]
	return render.Known{
		Ref: render.Ref{Path: file.Path, Index: index}, Value: object, Head: file.Heads()[index],
		MayRead:     func(path string) bool { return path == file.Path },
		IsLoose:     p.isUnderKustomization(file.Path),
		HasUnknowns: strings.Contains(object.Doc.Source(object.Node), "${"),
	}
}

func (p *planner) isUnderKustomization(path string) bool {
	root := p.Files.RepositoryOf(filepath.Dir(path))
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if kustomize.FileIn(p.Files, dir) != "" {
			return true
		}
		if dir == root {
			break
		}
	}
	return false
}

// follow plans what a pointer deploys. The parent is the target whose output it is in, or nil.
func (p *planner) follow(object render.Known, parent *target) []*render.Recipe {
	pointer := render.Pointer{
		Known: object, Files: p.Files, Label: p.labelOf(object, parent), NoteReplaced: p.NoteReplaced,
		Find: func(kind, namespace, name string) (render.Known, bool) {
			return p.find(render.Head{Kind: kind, Namespace: namespace, Name: name}, object, parent)
		},
		All: func(kind string) []render.Known { return p.nearestFirst(p.allWritten(kind), object, parent) },
	}
	var recipes []*render.Recipe
	switch {
	case flux.IsKustomization(object.Head):
		recipes = append(recipes, flux.Kustomization(pointer))
	case flux.IsRelease(object.Head):
		recipes = append(recipes, flux.Release(pointer))
	default:
		recipes = argo.Application(pointer)
	}
	return slices.DeleteFunc(recipes, func(r *render.Recipe) bool { return r == nil })
}

// labelOf adds the place that it all starts from, since clusters have objects of the same name.
func (p *planner) labelOf(object render.Known, parent *target) string {
	name := strings.TrimPrefix(object.Head.Namespace+"/"+object.Head.Name, "/")
	return object.Head.Kind + " " + syntax.Clip(name, 200) + " from " + p.Name(startOf(object, parent))
}

// startOf gives the seed that has led to an object.
func startOf(object render.Known, parent *target) string {
	if parent == nil {
		return object.Doc.File.Path
	}
	for parent.parent != nil {
		parent = parent.parent
	}
	if parent.Consults == nil {
		return filepath.Dir(parent.Home())
	}
	return parent.Home()
}
