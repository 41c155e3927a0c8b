package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/render/flux"
	"github.com/kubetrue/kubetrue/internal/render/helm"
)

// This file tells from the text of the sources what a target may give, without rendering it.

// pointerWords has one that stands in the sources of each pointer.
var pointerWords = []string{"fluxcd.io/", "argoproj.io/v", "argoproj.io/{"}

// repositoryWords has one that stands in the values of a remote chart which points to a repository.
var repositoryWords = []string{"repoURL", "repoUrl", "gitRepository"}

func mentions(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func reachOfKind(head render.Head) reach {
	switch {
	case flux.IsKustomization(head), argo.IsApplication(head), argo.IsApplicationSet(head):
		return reachesFolders
	case flux.IsRelease(head):
		return reachesCharts
	}
	return reachesNothing
}

func reachOfFile(file *inventory.File) (farthest reach) {
	for _, name := range file.Marked {
		farthest = max(farthest, reachOfKind(render.Head{APIVersion: name.APIVersion, Kind: name.Kind}))
	}
	return farthest
}

// reachOf tells from a target's sources whether its output can hold a pointer, so that one which cannot is rendered only on demand.
func (p *Plan) reachOf(t *render.Target) (farthest reach) {
	return p.reaches.Value(t, func() reach {
		if p.downloads(t) && (p.Inventory.IsNamed(t.Home()) || p.valuesMention(t, repositoryWords) || p.filesMention(t, repositoryWords)) {
			return reachesFolders
		}
		if t.Sources.Charts != nil && (p.chartsMention(t, pointerWords) || p.valuesMention(t, pointerWords) || p.filesMention(t, pointerWords)) {
			return reachesFolders
		}
		for path := range t.Sources.Files {
			if file := p.Inventory.File(path); file != nil && !file.IsTerraform() {
				farthest = max(farthest, reachOfFile(file))
			} else if p.fileMentions(path, pointerWords) {
				return reachesFolders
			}
		}
		return farthest
	})
}

// downloads reports whether a target takes something from elsewhere, which may hold anything.
func (p *Plan) downloads(t *render.Target) bool {
	needsDownload := func(dir string) bool { return p.chartAt(dir).NeedsDownload() }
	return p.Outputs.Remote != nil && (t.Sources.HasRemote || slices.ContainsFunc(t.Sources.Charts, needsDownload))
}

func (p *Plan) fileMentions(path string, words []string) bool {
	return p.remember(wordIn{path, words[0]}, func() bool {
		file, err := p.files.Read(path)
		return err == nil && mentions(file.Text, words)
	})
}

func (p *Plan) filesMention(t *render.Target, words []string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(t.Sources.Files)), func(path string) bool { return p.fileMentions(path, words) })
}

// valuesMention looks at those that the target's pointer gives, itself or through another object.
func (p *Plan) valuesMention(t *render.Target, words []string) bool {
	return slices.ContainsFunc(t.Consults, func(k render.Known) bool {
		for n := range k.Node.All() {
			isGiven := n.Name() == "data" || n.Name() == "stringData" || n.Name() == "helm" || n.Name() == "values"
			if isGiven && mentions(k.Doc.Source(n), words) {
				return true
			}
		}
		return false
	})
}

// wordIn stands for a list of words by its first, in a file or a chart.
type wordIn struct{ path, word string }

// remember shares with the earlier plan what it finds on the disk.
func (p *Plan) remember(key wordIn, search func() bool) bool {
	isUnsaved := slices.ContainsFunc(p.unsaved, func(path string) bool { return disk.IsBelow(key.path, path) })
	if isUnsaved {
		return search()
	}
	return p.mentioned.Value(key, search)
}

func (p *Plan) chartsMention(t *render.Target, words []string) bool {
	return slices.ContainsFunc(t.Sources.Charts, func(dir string) bool {
		return p.remember(wordIn{dir, words[0]}, func() bool { return p.chartAt(dir).Mentions(words) })
	})
}

func (p *Plan) chartAt(path string) helm.Outline {
	return p.outlines.Value(path, func() helm.Outline { return helm.OutlineOf(p.files, path) })
}
