package helm

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file renders what a chart has of its own, where a dependency is not here.

// maxAttempts bounds the search for the templates that fail for want of it.
const maxAttempts = 8

// missing is the dependencies that are switched on, and are not here.
type missing struct {
	// failure tells of the first.
	failure *render.Failure
	// paths has where their values lie. With importsValues, they may give a default to any other.
	paths         [][]string
	importsValues bool
	// callers has the templates that include one which is not here, and readers those that take a default from there.
	callers, readers map[execute.FileID]bool
	// isLibrary is set where their templates are included, and so may read any value.
	isLibrary bool
	// leavesNothing is set where all hangs on them.
	leavesNothing bool
}

// hidesAll gives nil unless there is nothing to check. The receiver may be nil.
func (m *missing) hidesAll() *render.Failure {
	if m == nil || !m.leavesNothing {
		return nil
	}
	return m.failure
}

// renderLocalHalf leaves out the templates that fail for want of a dependency.
func (r *Rendering) renderLocalHalf() {
	if len(r.response.Missing) == 0 || r.brokenDependency() != nil {
		return
	}
	r.missing = r.findMissing()
	if f := r.response.Failure; f != nil && f.Step == execute.Executing && Memo(r, "all call missing", r.allCallMissing) {
		r.missing.leavesNothing, r.response.SchemaFaults = true, nil
		return
	}
	r.findHanging()
	for attempt := 0; attempt < maxAttempts && r.failsForWant(); attempt++ {
		without := maps.Clone(r.missing.callers)
		maps.Copy(without, r.request.Without)
		without[r.response.Failure.Root] = true
		r.missing.isLibrary = r.missing.isLibrary || unknownTemplate().MatchString(r.response.Failure.Message)
		r.request.Without = without
		r.response = r.callAgain(r.request)
	}
	r.response.SchemaFaults = slices.DeleteFunc(r.response.SchemaFaults, func(f execute.SchemaFault) bool { return r.isUnknown(f.Path) })
	r.missing.leavesNothing = r.failsForWant() || r.response.Failure == nil && r.response.Outputs == nil
}

func (r *Rendering) findMissing() *missing {
	m := &missing{callers: map[execute.FileID]bool{}, readers: map[execute.FileID]bool{}}
	for _, absent := range r.response.Missing {
		owner := r.bundle.charts[absent.Chart]
		declared := owner.Dependency(absent.Name)
		unbuilt := lackOf(declared, render.Unavailable, "is not there; run `helm dependency build`")
		m.failure = cmp.Or(m.failure, new(*cmp.Or(owner.lacks[declared.Get("name").Str()], unbuilt)))
		m.importsValues = m.importsValues || declared.Get("import-values").Len() > 0
		for _, scope := range r.Scopes() {
			m.addPaths(scope, owner, declared.Get("name").Str())
		}
	}
	return m
}

// addPaths takes each alias of a dependency.
func (m *missing) addPaths(scope Scope, owner *Chart, name string) {
	for declared := range owner.Dependencies() {
		if scope.Chart == owner && declared.Get("name").Str() == name {
			m.paths = append(m.paths, append(slices.Clip(scope.Path), cmp.Or(declared.Get("alias").Str(), name)))
		}
	}
}

var (
	definition = lazy.Regexp(`define +"([^"]+)"`)
	inclusion  = lazy.Regexp(`include +"([^"/]+)"`)
)

// allCallMissing spares a chart that is built on a library the search for what is left.
func (r *Rendering) allCallMissing() bool {
	isDefined := map[string]bool{}
	var templates []*render.File
	for _, c := range r.Chart().Tree() {
		for template := range c.Templates() {
			for _, name := range definition().FindAllStringSubmatch(template.Text, -1) {
				isDefined[name[1]] = true
			}
			if name := filepath.Base(template.Path); !strings.HasPrefix(name, "_") && name != "NOTES.txt" {
				templates = append(templates, template)
			}
		}
	}
	return !slices.ContainsFunc(templates, func(template *render.File) bool {
		return !slices.ContainsFunc(inclusion().FindAllStringSubmatch(template.Text, -1), func(name []string) bool { return !isDefined[name[1]] })
	})
}

func (r *Rendering) findHanging() {
	// A text for tpl may be put together in ways that cannot be followed, and may then include any define.
	definesRead := slices.ContainsFunc(r.Flow().UsesInDefines(), func(u flow.Use) bool { return u.How > flow.Passed && r.readsUnknown(u.How, u.Path.Steps()) })
	for u := range r.allUses() {
		template := cmp.Or(u.Root, u.Site).File
		switch {
		case u.How == flow.Called && u.steps[0] != flow.Any && len(r.Flow().Defines(u.steps[0])) == 0 && !strings.Contains(u.steps[0], "/"):
			r.missing.callers[template], r.missing.isLibrary = true, true
		case r.readsUnknown(u.How, u.steps), u.How == flow.Evaluated && definesRead:
			r.missing.readers[template] = true
		}
	}
}

func (r *Rendering) readsUnknown(how flow.How, steps []string) bool {
	return how < flow.Called && len(steps) > 0 && (steps[0] == "Subcharts" || steps[0] == "Values" && r.isUnknown(steps[1:]))
}

// isUnknown reports whether a missing chart's defaults may give a value, or add to it.
func (r *Rendering) isUnknown(path []string) bool {
	value := r.Values().Find(path)
	if value != nil && value.IsSet() && value.Kind != syntax.Map {
		return false
	}
	return r.missing.importsValues || r.missing.sharesValue(path)
}

// sharesValue reports whether a path leads into the values of a missing chart, or lies above those.
func (m *missing) sharesValue(path []string) bool {
	return slices.ContainsFunc(m.paths, func(own []string) bool {
		length := min(len(own), len(path))
		return slices.EqualFunc(own[:length], path[:length], func(a, b string) bool { return a == b || b == flow.Any })
	})
}

func (r *Rendering) failsForWant() bool {
	f := r.response.Failure
	if f == nil || f.Step != execute.Executing {
		return false
	}
	if r.missing.callers[f.Root] || r.missing.readers[f.Root] || unknownTemplate().MatchString(f.Message) {
		return true
	}
	isNamed := func(path []string) bool {
		return slices.Contains(strings.FieldsFunc(f.Expression, partsSteps), path[len(path)-1])
	}
	return f.IsInText || slices.ContainsFunc(r.missing.paths, isNamed)
}

func partsSteps(r rune) bool { return strings.ContainsRune(`. "()`, r) }

func (r *Rendering) isGuess(template execute.FileID) bool {
	return r.missing != nil && r.missing.readers[template]
}
