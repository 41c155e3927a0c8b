package flux

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// artifact is a place in what the source controller hands on: the files of a repository, but no links and nothing that is ignored.
type artifact struct {
	render.Place
	files *render.Files
	// isGit is set where it is surely made of the repository at the root.
	isGit bool
	// source is that repository's object. It is nil unless all its rules are known.
	source *syntax.Node
	// ownPatterns has those that the object ignores, and includes its folders for other repositories.
	ownPatterns string
	includes    []string
}

func (s source) artifactAt(place render.Place) *artifact {
	isWhole := place.IsForeign() || place.Root == s.Files.RepositoryOf(place.Root)
	a := &artifact{Place: place, files: s.Files, isGit: s.isGit() && isWhole, includes: includesOf(s.object.Node)}
	a.ownPatterns = s.object.At("spec", "ignore").Str()
	if a.isGit && !s.object.MayDiffer && !s.MayDiffer {
		a.source = s.object.Node
	}
	return a
}

// withholds says why a build does not get a path as it is here, or gives "".
func (a *artifact) withholds(path string) (cause render.Cause, why string) {
	isIncluded := func(folder string) bool { return disk.IsBelow(filepath.Join(a.Root, folder), path) }
	switch {
	case !disk.IsBelow(a.Root, path):
		return 0, ""
	case !a.files.Exists(path) && slices.ContainsFunc(a.includes, isIncluded):
		return render.Unavailable, "is in a repository that the source includes"
	case !a.isGit || !a.files.Exists(path):
		return 0, ""
	case a.files.RealPath(path) != a.files.RealPath(a.Root)+path[len(a.Root):]:
		return render.Broken, "leads through a symbolic link, and Flux's artifact has none"
	case a.ignores(a.mainFileOf(path)):
		return render.Broken, "is left out of Flux's artifact, by a .sourceignore, the source's ignore, or the defaults for those"
	}
	return 0, ""
}

// mainFileOf gives the file that makes a folder a kustomization or a chart, or "". A folder itself is never ignored.
func (a *artifact) mainFileOf(path string) string {
	switch chart := filepath.Join(path, helm.ChartFile); {
	case a.files.Stat(path) != disk.Folder:
		return path
	case kustomize.FileIn(a.files, path) == "" && a.files.Exists(chart):
		return chart
	}
	return kustomize.FileIn(a.files, path)
}

// ignores takes a file. The defaults hold only while there is no pattern at all.
func (a *artifact) ignores(path string) bool {
	if path == "" || !disk.IsBelow(a.Root, path) {
		return false
	}
	isIgnored, _ := render.DeriveOnce(a.files, ignoredKey{a.Root, path, a.ownPatterns, a.source != nil}, func() (bool, error) { return a.matches(path), nil })
	return isIgnored
}

func (a *artifact) matches(path string) bool {
	steps, own := a.stepsTo(path), sourceignore.ReadPatterns(strings.NewReader(a.ownPatterns), nil)
	if patterns := slices.Concat(a.patternsIn(filepath.Dir(path)), own); patterns != nil {
		return gitignore.NewMatcher(patterns).Match(steps, false)
	}
	return a.source != nil && defaults().Match(steps, false) && !a.hasIgnoreFile(a.Root)
}

var defaults = sync.OnceValue(func() gitignore.Matcher { return sourceignore.NewDefaultMatcher(nil, nil) })

func (a *artifact) stepsTo(path string) []string {
	return strings.FieldsFunc(path[len(a.Root):], func(r rune) bool { return r == filepath.Separator })
}

type (
	patternsKey   struct{ root, dir string }
	ignoreFileKey string
	ignoredKey    struct {
		root, path, ownPatterns string
		hasAllRules             bool
	}
)

// patternsIn gives those of the files from the root down to a folder.
func (a *artifact) patternsIn(dir string) []gitignore.Pattern {
	patterns, _ := render.DeriveOnce(a.files, patternsKey{a.Root, dir}, func() (patterns []gitignore.Pattern, _ error) {
		if dir != a.Root {
			patterns = a.patternsIn(filepath.Dir(dir))
		}
		if path := filepath.Join(dir, sourceignore.IgnoreFile); a.files.Exists(path) {
			own := sourceignore.ReadPatterns(strings.NewReader(a.files.Text(path, disk.MaxSettings)), a.stepsTo(dir))
			patterns = slices.Concat(patterns, own)
		}
		return patterns, nil
	})
	return patterns
}

// hasIgnoreFile looks for a pattern anywhere below a folder.
func (a *artifact) hasIgnoreFile(dir string) bool {
	has, _ := render.DeriveOnce(a.files, ignoreFileKey(dir), func() (bool, error) {
		entries, _ := a.files.List(dir) // a closed folder has none
		return a.patternsIn(dir) != nil || slices.ContainsFunc(entries, func(entry fs.FileInfo) bool {
			inner := filepath.Join(dir, entry.Name())
			return entry.IsDir() && entry.Name() != ".git" && !a.files.IsLink(inner) && a.hasIgnoreFile(inner)
		}), nil
	})
	return has
}
