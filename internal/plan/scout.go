package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/render/flux"
	"github.com/kubetrue/kubetrue/internal/render/helm"
)

// scout tells from the text of the sources what a target may give, without rendering it. It is safe for concurrent use.
type scout struct {
	inventory *inventory.Inventory
	files     *render.Files
	isOnline  bool
	// unsaved has the paths whose text is not that on the disk. What is found of all others is in mentioned, which a later plan may share.
	unsaved   []string
	mentioned *parallel.Memo[wordIn, bool]
	// today is set on that of a commit.
	today      *scout
	reaches    parallel.Memo[*render.Target, reach]
	outlines   parallel.Memo[string, helm.Outline]
	sameCharts parallel.Memo[string, bool]
	contents   parallel.Memo[string, engine.Contents]
	evaluated  parallel.Memo[string, []string]
}

func newScout(r Request, earlier *Plan) *scout {
	s := &scout{inventory: r.Inventory, files: r.Outputs.Files, isOnline: r.Outputs.Remote != nil, unsaved: r.Inventory.Snapshot.Unsaved()}
	s.mentioned = new(parallel.Memo[wordIn, bool])
	if earlier != nil {
		s.mentioned = earlier.scout.mentioned
	}
	return s
}

// pointerWords has one that stands in the sources of each pointer.
// They are the ends of fluxcd.io and argoproj.io, since a search stops wherever its first byte matches.
var pointerWords = []string{"xcd.io/", "j.io/v", "j.io/{"}

var crdWords = []string{engine.CRDKind}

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
func (s *scout) reachOf(t *render.Target) (farthest reach) {
	return s.reaches.Value(t, func() reach {
		if isApplicationSet(t) {
			return reachesFolders
		}
		if s.downloads(t) && (s.inventory.IsNamed(t.Home()) || s.valuesMention(t, repositoryWords) || s.filesMention(t, repositoryWords)) {
			return reachesFolders
		}
		if t.Sources.Charts != nil && (s.chartsMention(t, pointerWords) || s.valuesMention(t, pointerWords) || s.filesMention(t, pointerWords)) {
			return reachesFolders
		}
		for path := range t.Sources.Files {
			if file := s.inventory.File(path); file != nil && !file.IsTerraform() {
				farthest = max(farthest, reachOfFile(file))
			} else if s.fileMentions(path, pointerWords) {
				return reachesFolders
			}
		}
		return farthest
	})
}

// mayDefine is the same for a CRD.
func (s *scout) mayDefine(t *render.Target) bool {
	for path := range t.Sources.Files {
		file := s.inventory.File(path)
		isSurveyed := file != nil && !file.IsTerraform()
		if isSurveyed && file.CRDTexts != nil || !isSurveyed && s.fileMentions(path, crdWords) {
			return true
		}
	}
	return s.downloads(t) || t.Sources.Charts != nil && (s.chartsMention(t, crdWords) || s.valuesMention(t, crdWords))
}

// isEvaluated reports whether a chart puts a file through tpl.
func (s *scout) isEvaluated(chart, path string) bool {
	return slices.Contains(s.evaluated.Value(chart, func() []string { return s.chartAt(chart).Evaluated() }), path)
}

// downloads reports whether a target takes something from elsewhere, which may hold anything.
func (s *scout) downloads(t *render.Target) bool {
	needsDownload := func(dir string) bool { return s.chartAt(dir).NeedsDownload() }
	return s.isOnline && (t.Sources.HasRemote || slices.ContainsFunc(t.Sources.Charts, needsDownload))
}

func (s *scout) fileMentions(path string, words []string) bool {
	return s.of(path).remember(wordIn{path, words[0]}, func() bool {
		file, err := s.files.Read(path)
		return err == nil && mentions(file.Text, words)
	})
}

// of gives today's scout for a file that has not changed, since that may have read it.
func (s *scout) of(path string) *scout {
	if s.today != nil && s.files.IsSame(path) {
		return s.today
	}
	return s
}

func (s *scout) filesMention(t *render.Target, words []string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(t.Sources.Files)), func(path string) bool { return s.fileMentions(path, words) })
}

// valuesMention looks at those that the target's pointer gives, itself or through another object.
func (s *scout) valuesMention(t *render.Target, words []string) bool {
	return slices.ContainsFunc(t.Consults, func(k render.Known) bool {
		for n := range k.All() {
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

func (s *scout) remember(key wordIn, search func() bool) bool {
	isUnsaved := slices.ContainsFunc(s.unsaved, func(path string) bool { return disk.IsBelow(key.path, path) })
	if isUnsaved {
		return search()
	}
	return s.mentioned.Value(key, search)
}

// isSameChart is for the scout of a commit.
func (s *scout) isSameChart(path string) bool {
	return s.sameCharts.Value(path, func() bool { return s.chartAt(path).IsSameAs(s.today.chartAt(path)) })
}

func (s *scout) chartsMention(t *render.Target, words []string) bool {
	return slices.ContainsFunc(t.Sources.Charts, func(dir string) bool {
		if s.today != nil && s.isSameChart(dir) {
			return s.today.chartMentions(dir, words)
		}
		return s.chartMentions(dir, words)
	})
}

func (s *scout) chartMentions(dir string, words []string) bool {
	return s.remember(wordIn{dir, words[0]}, func() bool { return s.chartAt(dir).Mentions(words) })
}

func (s *scout) chartAt(path string) helm.Outline {
	return s.outlines.Value(path, func() helm.Outline { return helm.OutlineOf(s.files, path) })
}
