package helmfile

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// The limits on one helmfile. Its states may name each other without end.
const (
	maxEnvironments = 200
	maxStates       = 1000
	maxDepth        = 20
	maxReleases     = 5000
)

// command is `helmfile --file path --environment name`.
type command struct{ path, environment string }

// deployment is all that one command deploys.
type deployment struct {
	command
	root *state
	// releases has one without a name for each state that cannot be read, or not all of it.
	releases []*release
	// uninstalled has those that helmfile is told to remove.
	uninstalled []*release
	// states has the paths of all files that have led to those.
	states    map[string]bool
	count     int
	lacksFile bool
	outlined  func() string
}

// deploymentOf reads a helmfile once for each set of files, but not yet the values of its releases.
func deploymentOf(outputs *render.Outputs, c command) (*deployment, error) {
	return render.Derive(outputs.Files, c, func() (*deployment, error) {
		file, err := outputs.Files.Read(c.path)
		if err != nil {
			return nil, err
		}
		d := &deployment{command: c, states: map[string]bool{}}
		d.outlined = sync.OnceValue(d.outline)
		d.visit(reading{Outputs: outputs, files: map[string]use{}}, nested{file: file, dir: filepath.Dir(c.path)})
		return d, nil
	})
}

// nested is a state file, with what its parent gives it.
type nested struct {
	file      *render.File
	dir       string
	given     *node
	selectors []string
	// above has the paths of the states that lead to it.
	above []string
}

func (d *deployment) visit(parent reading, n nested) {
	s := &state{reading: parent.fork(), file: n.file, given: n.given, named: map[string]*node{}}
	s.dir = n.dir
	s.note(n.file.Path, asState)
	if d.count++; d.root == nil {
		d.root = s
	}
	var failure *render.Failure
	s.loaded, failure = s.load(n.file, environment{name: d.environment}, false)
	s.mayMakeFiles = s.mayMakeFiles || hasPrepareHook(s.spec)
	for path := range s.files {
		d.states[path] = true
	}
	definesNone := len(s.spec.get("environments").fields()) == 0 && n.given == nil && d.environment != defaultEnvironment
	switch {
	case failure != nil:
		s.hasFailed = true
		d.fail(s, failure)
	case s.isPassedOver || definesNone && s.gap == nil:
	default:
		d.lacksFile = d.lacksFile || s.lacksFile
		d.fail(s, s.gap)
		for _, entry := range s.spec.get("helmfiles").list() {
			d.fail(s, d.visitEntry(s, entry, n))
		}
		d.addReleases(s, n.selectors)
	}
}

// fail takes nil too.
func (d *deployment) fail(s *state, failure *render.Failure) {
	if failure == nil {
		return
	}
	r := &release{reading: s.fork(), state: s, at: s.file.Line(1), failure: failure}
	if s.hasFailed || failure == s.gap {
		r.noteNamedFiles(s.file)
	}
	d.releases = append(d.releases, r)
}

// visitEntry takes one item of helmfiles.
func (d *deployment) visitEntry(s *state, entry *node, parent nested) *render.Failure {
	if entry.get("inherits").list() != nil {
		return leave(entry.spot(), "what a nested helmfile inherits is not followed")
	}
	r, name := s.fork(), entry.childOrSelf("path")
	paths, failure := r.resolve(name.str(), name.spot(), s.spec.get("missingFileHandler").str())
	if failure != nil {
		return failure
	}
	r.doubt = ""
	child := nested{selectors: parent.selectors, above: append(slices.Clip(parent.above), s.file.Path)}
	if selectors := entry.get("selectors"); selectors.isSet() {
		child.selectors = selectors.strings()
	}
	if entry.get("values").list() != nil {
		r.doubt = s.doubt
		given, failure := r.stateValues(entry, environment{name: d.environment})
		if failure != nil {
			return failure
		}
		child.given = overlay(mapOf(nil), given)
	}
	for _, path := range r.stateFiles(paths) {
		switch child.file, failure = r.read(path, asState, name.spot()); {
		case failure != nil:
			return failure
		case slices.Contains(child.above, child.file.Path) && child.given == nil:
			return render.FailHarmlessly(render.Refused, name.spot(), "the helmfiles name each other without end")
		case d.count >= maxStates:
			return tooLarge(name.spot(), "nested helmfiles", maxStates)
		case len(child.above) > maxDepth:
			return tooLarge(name.spot(), "helmfiles within each other", maxDepth)
		}
		delete(r.files, child.file.Path) // its siblings do not read it
		child.dir = filepath.Dir(path)
		d.visit(r, child)
	}
	return nil
}

// stateFiles puts the files in a folder in the place of that.
func (r *reading) stateFiles(paths []string) (files []string) {
	for _, path := range paths {
		if r.Files.Stat(path) == disk.Folder {
			files = append(files, r.matching(path, "*.y*ml", "*.y*ml"+TemplateSuffix)...)
		} else {
			files = append(files, path)
		}
	}
	return files
}

func (d *deployment) addReleases(s *state, selectors []string) {
	specs := s.spec.get("releases").list()
	if len(d.releases)+len(specs) > maxReleases {
		d.fail(s, tooLarge(s.file.Line(1), "releases in one environment", maxReleases))
		return
	}
	t := s.templateOf(s.env, s.values)
	t.data.Namespace, t.data.KubeContext, t.data.Chart = s.spec.get("namespace").str(), s.spec.get("kubeContext").str(), s.spec.get("chart").str()
	releases := make([]*release, len(specs))
	for i, spec := range specs {
		releases[i] = &release{reading: s.fork(), state: s, spec: spec, template: t, at: spec.childOrSelf("name").spot()}
	}
	parallel.Each(releases, func(r **release) { (*r).failure = (*r).settle() })
	seen := map[string]bool{}
	for _, r := range releases {
		if r.failure == nil && r.isUninstalled && r.isSelected(selectors) {
			d.uninstalled = append(d.uninstalled, r)
		}
		if r.failure == nil && (r.isOff || !r.isSelected(selectors)) {
			continue
		}
		if key := r.fingerprint(); seen[key] && r.failure == nil && s.gap == nil {
			r.failure = render.FailHarmlessly(render.Refused, r.at, "helmfile refuses a second release with this name and namespace")
		} else if key != "" {
			seen[key] = true
		}
		d.releases = append(d.releases, r)
	}
}

// isSelected takes a label that is not known for a match.
func (r *release) isSelected(selectors []string) bool {
	fails := func(term string) bool {
		key, wanted, _ := strings.Cut(term, "=")
		key, isNegated := strings.CutSuffix(key, "!")
		label := r.data.Release.Labels[key]
		return (label == wanted) == isNegated && !strings.Contains(label+term, "${")
	}
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(selector string) bool {
		return !slices.ContainsFunc(strings.Split(selector, ","), fails)
	})
}
