package flux

import (
	"fmt"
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
	// rules is the object's ignore, and ignore the same as patterns. includes has its folders for other repositories.
	rules    string
	ignore   []gitignore.Pattern
	includes []string
	// sparse has the starts of the only paths that are checked out, or is nil.
	sparse []string
}

func (s source) artifactAt(place render.Place) *artifact {
	isWhole := place.IsForeign() || place.Root == s.Files.RepositoryOf(place.Root)
	a := &artifact{Place: place, files: s.Files, isGit: s.isGit() && isWhole, includes: includesOf(s.object.Node)}
	a.rules = s.object.At("spec", "ignore").Str()
	a.ignore = sourceignore.ReadPatterns(strings.NewReader(a.rules), nil)
	if a.isGit && !s.object.MayDiffer && !s.MayDiffer {
		a.source, a.sparse = s.object.Node, sparseOf(s.object.Node)
	}
	return a
}

// sparseOf gives nil where a folder is the root, or is not known.
func sparseOf(repository *syntax.Node) (starts []string) {
	for folder := range repository.At("spec", "sparseCheckout").Children() {
		start := strings.TrimPrefix(folder.Str(), "./")
		if known(start) == "" || start == "." {
			return nil
		}
		starts = append(starts, start)
	}
	return starts
}

// isCheckedOut goes by the start of a name, as go-git's Index.SkipUnless does. A folder is there if anything below it is.
func (a *artifact) isCheckedOut(path string) bool {
	if a.sparse == nil || path == a.Root || a.isIncluded(path) {
		return true
	}
	name := strings.Join(a.stepsTo(path), "/")
	return slices.ContainsFunc(a.sparse, func(start string) bool { return strings.HasPrefix(name, start) || strings.HasPrefix(start, name+"/") })
}

func (a *artifact) isIncluded(path string) bool {
	return slices.ContainsFunc(a.includes, func(folder string) bool { return disk.IsBelow(filepath.Join(a.Root, folder), path) })
}

// filter gives nil unless it is known which files of a chart are in the artifact.
func (a *artifact) filter() *helm.Filter {
	if !a.isGit {
		return nil
	}
	return &helm.Filter{Key: fmt.Sprintf("%q %q %q %t", a.Root, a.rules, a.sparse, a.source != nil), Omits: a.ignores}
}

// withholds says why a build does not get a path as it is here, or gives "".
func (a *artifact) withholds(path string) (cause render.Cause, why string) {
	switch {
	case !disk.IsBelow(a.Root, path):
		return 0, ""
	case !a.files.Exists(path) && a.isIncluded(path):
		return render.Unavailable, "is in a repository that the source includes"
	case !a.isGit || !a.files.Exists(path):
		return 0, ""
	case a.files.RealPath(path) != a.files.RealPath(a.Root)+path[len(a.Root):]:
		return render.Broken, "leads through a symbolic link, and Flux's artifact has none"
	case !a.isCheckedOut(path):
		return render.Broken, "is left out of Flux's artifact, by the source's sparseCheckout"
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
	isIgnored, _ := render.DeriveOnce(a.files, ignoredKey{a.keyOf(path), a.rules, a.source != nil}, func() (bool, error) {
		return !a.isCheckedOut(path) || a.matches(path), nil
	})
	return isIgnored
}

func (a *artifact) matches(path string) bool {
	steps := a.stepsTo(path)
	if patterns := slices.Concat(a.patternsIn(filepath.Dir(path)), a.ignore); patterns != nil {
		return gitignore.NewMatcher(patterns).Match(steps, false)
	}
	return a.source != nil && defaults().Match(steps, false) && !a.hasIgnoreFile(a.Root)
}

var defaults = sync.OnceValue(func() gitignore.Matcher { return sourceignore.NewDefaultMatcher(nil, nil) })

func (a *artifact) stepsTo(path string) []string {
	return strings.FieldsFunc(path[len(a.Root):], func(r rune) bool { return r == filepath.Separator })
}

type (
	patternsKey   struct{ root, sparse, dir string }
	ignoreFileKey patternsKey
	ignoredKey    struct {
		file        patternsKey
		rules       string
		hasAllRules bool
	}
)

func (a *artifact) keyOf(dir string) patternsKey {
	return patternsKey{a.Root, strings.Join(a.sparse, "\n"), dir}
}

// patternsIn gives those of the files from the root down to a folder.
func (a *artifact) patternsIn(dir string) []gitignore.Pattern {
	patterns, _ := render.DeriveOnce(a.files, a.keyOf(dir), func() (patterns []gitignore.Pattern, _ error) {
		if dir != a.Root {
			patterns = a.patternsIn(filepath.Dir(dir))
		}
		if path := filepath.Join(dir, sourceignore.IgnoreFile); a.files.Exists(path) && a.isCheckedOut(path) {
			own := sourceignore.ReadPatterns(strings.NewReader(a.files.Text(path, disk.MaxSettings)), a.stepsTo(dir))
			patterns = slices.Concat(patterns, own)
		}
		return patterns, nil
	})
	return patterns
}

// hasIgnoreFile looks for a pattern anywhere below a folder.
func (a *artifact) hasIgnoreFile(dir string) bool {
	has, _ := render.DeriveOnce(a.files, ignoreFileKey(a.keyOf(dir)), func() (bool, error) {
		entries, _ := a.files.List(dir) // a closed folder has none
		return a.patternsIn(dir) != nil || slices.ContainsFunc(entries, func(entry fs.FileInfo) bool {
			inner := filepath.Join(dir, entry.Name())
			return entry.IsDir() && entry.Name() != ".git" && !a.files.IsLink(inner) && a.hasIgnoreFile(inner)
		}), nil
	})
	return has
}
