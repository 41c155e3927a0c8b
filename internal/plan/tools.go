package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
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
	olm      = "the Operator Lifecycle Manager"
)

var kuttlStep = lazy.Regexp(`^\d+-(assert|errors)\b`)

func (l *layout) findToolInputs() {
	l.tools = toolInputs{folders: map[string]string{}, files: map[string]string{}, bundled: map[string]bool{}}
	for _, file := range l.All {
		dir := inventory.Dir(file.Abs)
		name := strings.TrimPrefix(file.Abs[len(dir):], string(filepath.Separator))
		switch {
		case file.IsPipe():
		case strings.Contains(name, "clusterserviceversion."):
			l.tools.bundled[file.Abs] = true
			l.addToolFolder(dir, olm)
		case name[0] <= '9' && kuttlStep().MatchString(name):
			l.addToolFolder(dir, kuttl)
		case file.About.Unclaimed && (strings.Contains(file.Abs[len(l.RootOf(dir)):], "test") || strings.Contains(name, "chainsaw") || name[0] <= '9'):
			l.readTest(file.Abs)
		}
	}
}

// addToolFolder never takes a whole repository.
func (l *layout) addToolFolder(dir, tool string) {
	if dir != l.files.RepositoryOf(dir) {
		l.tools.folders[dir] = tool
	}
}

func (l *layout) readTest(path string) {
	if !mentions(l.files.Text(path, disk.MaxSettings), []string{"chainsaw.kyverno.io/", "kuttl.dev/"}) {
		return
	}
	file, err := l.files.Read(path)
	if err != nil {
		return
	}
	dir := inventory.Dir(path)
	for _, object := range file.Objects() {
		switch head := render.HeadOf(object.Node); {
		case head.Group() == "kuttl.dev" && head.Kind != "TestSuite":
			l.addToolFolder(dir, kuttl)
		case head.Group() == "chainsaw.kyverno.io" && head.Kind != "Configuration":
			l.addToolFolder(dir, chainsaw)
			l.addExpectations(dir, object)
		}
	}
}

// addExpectations takes the files that a test holds objects against, wherever they lie. What it applies from elsewhere may be the real thing.
func (l *layout) addExpectations(dir string, test render.Value) {
	for n := range test.All() {
		if n.Name() != "file" || n.Str() == "" {
			continue
		}
		pattern := filepath.Join(dir, n.Text)
		isExpectation := slices.Contains([]string{"assert", "error", "patch"}, n.Parent.Name())
		for _, file := range l.In(filepath.Dir(pattern)) {
			matches, _ := doublestar.PathMatch(filepath.Base(pattern), filepath.Base(file.Abs)) // a bad pattern matches nothing
			if matches && (isExpectation || filepath.Dir(pattern) == dir) {
				l.tools.files[file.Abs] = chainsaw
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
