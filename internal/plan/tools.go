package plan

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// toolInputs has the files that look like manifests, and that another tool reads in its own way.
type toolInputs struct {
	// folders and files have the name of that tool. A folder stands for all below it.
	folders, files map[string]string
	// bundled has the files with a ClusterServiceVersion.
	bundled map[string]bool
}

const (
	chainsaw = "Chainsaw"
	kuttl    = "KUTTL"
	kyverno  = "Kyverno's tests"
	olm      = "the Operator Lifecycle Manager"
)

var (
	kuttlStep     = lazy.Regexp(`^\d+-assert\b`)
	bareKuttlStep = lazy.Regexp(`^\d+-assert\.`)
	// A folder is a tool's as a whole only where its path says so, since the real manifests may lie beside a test.
	testWords   = lazy.Regexp(`(?:^|[^a-z]|unit)test|e2e|chainsaw|kuttl`)
	bundleWords = lazy.Regexp(`bundle|(?:^|[^a-z])olm|catalog|manifests/bases`)
)

func (l *layout) findToolInputs() {
	l.tools = toolInputs{folders: map[string]string{}, files: map[string]string{}, bundled: map[string]bool{}}
	tests, _ := parallel.Map(l.All, l.testsIn) // a file that cannot be read fails its own check
	for i, file := range l.All {
		dir, name := filepath.Split(file.Abs)
		switch {
		case file.IsPipe():
		case slices.ContainsFunc(file.Marked, isServiceVersion):
			l.tools.bundled[file.Abs] = true
			if l.pathMentions(dir, bundleWords()) || l.files.Exists(filepath.Join(dir, "../metadata/annotations.yaml")) {
				l.tools.folders[filepath.Clean(dir)] = olm
			}
		case strings.Contains(name, "-assert") && l.isKuttlStep(file.Abs):
			l.tools.folders[filepath.Clean(dir)] = kuttl
		case tests[i] != nil:
			l.addTests(inventory.Dir(file.Abs), tests[i])
		}
	}
}

func (l *layout) isKuttlStep(path string) bool {
	dir, name := inventory.Dir(path), filepath.Base(path)
	isNamedSo := bareKuttlStep().MatchString(name) || kuttlStep().MatchString(name) && l.pathMentions(dir, testWords())
	return isNamedSo && dir != l.files.RepositoryOf(dir)
}

func isServiceVersion(name schema.TypeName) bool { return name.Kind == inventory.ServiceVersionKind }

// inRepository gives the part of a path that lies within that, with slashes.
func (l *layout) inRepository(path string) string {
	return filepath.ToSlash(path[len(l.RootOf(path)):])
}

func (l *layout) pathMentions(path string, words *regexp.Regexp) bool {
	return words.MatchString(l.inRepository(path))
}

// testsIn gives the objects of a file in which one may be a tool's test.
func (l *layout) testsIn(f *inventory.File) ([]render.Value, error) {
	if !f.About.Unclaimed || f.IsPipe() || !l.pathMentions(f.Abs, testWords()) {
		return nil, nil
	}
	if !mentions(l.files.Text(f.Abs, disk.MaxSettings), []string{"chainsaw.kyverno.io/", "kuttl.dev/", "cli.kyverno.io/"}) {
		return nil, nil
	}
	file, err := l.files.Read(f.Abs)
	if err != nil {
		return nil, err
	}
	return file.Objects(), nil
}

func (l *layout) addTests(dir string, objects []render.Value) {
	for _, object := range objects {
		head := render.HeadOf(object.Node)
		tool := map[string]string{"chainsaw.kyverno.io": chainsaw, "kuttl.dev": kuttl, "cli.kyverno.io": kyverno}[head.Group()]
		if tool == "" || head.Kind == "TestSuite" || head.Kind == "Configuration" {
			continue
		}
		if l.pathMentions(dir, testWords()) {
			l.tools.folders[dir] = tool
		}
		l.addInputs(dir, object, tool)
	}
}

// addInputs takes the files beside a test that it names, and those that it holds objects against. What it applies from elsewhere may be the real thing.
func (l *layout) addInputs(dir string, test render.Value, tool string) {
	for n := range test.All() {
		if n.Str() == "" || n.Name() != "file" && n.Parent.Name() != "resources" {
			continue
		}
		pattern := filepath.Join(dir, n.Text)
		isExpectation := slices.Contains([]string{"assert", "error", "patch"}, n.Parent.Name())
		for _, file := range l.In(filepath.Dir(pattern)) {
			matches, _ := doublestar.PathMatch(filepath.Base(pattern), filepath.Base(file.Abs)) // a bad pattern matches nothing
			if matches && (isExpectation || filepath.Dir(pattern) == dir) {
				l.tools.files[file.Abs] = tool
			}
		}
	}
}

// toolOf gives "" for a file that is no other tool's.
func (l *layout) toolOf(path string) string {
	tool := l.tools.files[path]
	for dir := inventory.Dir(path); tool == "" && len(l.tools.folders) > 0 && dir != inventory.Dir(dir); dir = inventory.Dir(dir) {
		tool = l.tools.folders[dir]
	}
	return tool
}

// isBundle reports whether a kustomization is what `operator-sdk generate bundle` takes, and no server.
func (l *layout) isBundle(t *render.Target) bool {
	for path := range l.tools.bundled {
		if t.Sources.Files[path] {
			return true
		}
	}
	return false
}

// isBundlePart tells what a bundle includes for its own sake from the operator's manifests, which are also deployed alone.
func isBundlePart(dir string) bool {
	return mentions(filepath.Base(dir), []string{"olm", "bundle", "scorecard"})
}
