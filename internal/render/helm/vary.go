package helm

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
)

// This file renders a chart again with some more arguments, for whoever explores it.

func (r *Rendering) add(v helmflag.Variant) {
	r.Set, r.request.Set = slices.Concat(r.Set, v.Set), slices.Concat(r.request.Set, v.Set)
	r.request.APIVersions = slices.Concat(r.request.APIVersions, v.APIs)
	r.request.IsUpgrade = r.request.IsUpgrade || v.IsUpgrade
}

// Executed is a template that Helm executes, in one use of its chart.
type Executed struct {
	ID execute.FileID
	Scope
}

// Executed lists those of the charts that are switched on, but none that hangs on a dependency which is not here.
func (r *Rendering) Executed() (all []Executed) {
	if r.missing.hidesAll() != nil {
		return nil
	}
	for _, scope := range r.Scopes() {
		for _, template := range r.bundle.templatesOf(scope.Chart) {
			hangsOnMissing := r.isGuess(template.ID) || r.missing != nil && r.missing.callers[template.ID] || r.request.Without[template.ID]
			isExecuted := !strings.HasPrefix(path.Base(template.Name), "_") && !scope.IsLibrary()
			if isExecuted && !hangsOnMissing {
				all = append(all, Executed{template.ID, scope})
			}
		}
	}
	return all
}

// Dormant is a subchart in the folder of the root that is switched off, with the assignment that switches it on.
type Dormant struct {
	Path []string
	On   helmflag.Assignment
}

// Dormant lists those whose parent is switched on.
func (r *Rendering) Dormant() (all []Dormant) {
	for _, parent := range r.Scopes() {
		for _, scope := range allScopes(parent.Chart, parent.Path) {
			if len(scope.Path) != len(parent.Path)+1 || r.isOn(scope) || !r.IsOwnFile(r.bundle.ids[scope.Files[ChartFile]]) {
				continue
			}
			declared := parent.Dependency(scope.Path[len(parent.Path)])
			condition, _, _ := strings.Cut(declared.Get("condition").Str(), ",")
			key := strings.Join(append(slices.Clip(parent.Path), strings.TrimSpace(condition)), ".")
			if tags := declared.Get("tags"); condition == "" && tags.Len() > 0 {
				key = "tags." + tags.First.Str()
			}
			all = append(all, Dormant{scope.Path, helmflag.Assignment{Flag: helmflag.Set, Text: key + "=true"}})
		}
	}
	return all
}

// IsOwnFile is false for one of a library that lies elsewhere, and for somebody else's.
func (r *Rendering) IsOwnFile(id execute.FileID) bool {
	file := r.bundle.files[id]
	return file.Anchor == nil && disk.IsBelow(filepath.Dir(r.chartSpot().File.Path), file.Path)
}

// HasAPI is as .Capabilities.APIVersions.Has.
func (r *Rendering) HasAPI(api string) bool { return slices.Contains(r.request.APIVersions, api) }

// varied goes on where the chart refuses its values, and executes only some templates.
func (r *Rendering) varied(v helmflag.Variant, only []execute.FileID) *Rendering {
	varied := &Rendering{Job: r.Job, session: r.session, bundle: r.bundle, request: r.request}
	varied.add(v)
	varied.request.IsLenient, varied.request.Only = true, map[execute.FileID]bool{}
	for _, id := range only {
		varied.request.Only[id] = true
	}
	return varied
}

// Trial is such a render, as quick as can be. It cannot be traced.
type Trial struct {
	// Texts has the documents of each template.
	Texts map[execute.FileID][]string
	Arms  map[execute.Arm]bool
	// SchemaFaults are as in a response, and so is Failure.
	SchemaFaults []execute.SchemaFault
	Failure      *execute.Failure
}

// Try gives a *sandbox.Refusal past a limit.
func (r *Rendering) Try(v helmflag.Variant, only []execute.FileID) (t Trial, err error) {
	varied := r.varied(v, only)
	varied.request.Detail = execute.OnlyArms
	varied.response, err = varied.call(varied.request)
	response := varied.response
	t = Trial{Texts: map[execute.FileID][]string{}, Arms: response.Record.Arms, SchemaFaults: response.SchemaFaults, Failure: response.Failure}
	for i, document := range varied.split() {
		if id := response.Outputs[varied.parts[i].output].File; !document.SchemaOnly {
			t.Texts[id] = append(t.Texts[id], document.Text)
		}
	}
	return t, err
}

// Sample is Try for one template, with the way back.
func (r *Rendering) Sample(v helmflag.Variant, template execute.FileID) (*render.Output, error) {
	varied := r.varied(v, []execute.FileID{template})
	var err error
	if varied.response, err = varied.call(varied.request); err != nil {
		return nil, err
	}
	if f := varied.response.Failure; f != nil {
		return varied.explainError(f).Output(), nil
	}
	return &render.Output{Documents: varied.split(), Tracer: varied}, nil
}

// IsChangedBy reports whether the chart's own values give another output with an assignment.
func (r *Rendering) IsChangedBy(a helmflag.Assignment) bool {
	textsWith := func(set ...helmflag.Assignment) []execute.Output {
		request := r.request
		request.Values, request.Set, request.IsLenient, request.SkipsSchemas = nil, set, true, true
		return r.callAgain(request).Outputs
	}
	isSame := func(a, b execute.Output) bool { return a.Text == b.Text }
	return !slices.EqualFunc(textsWith(), textsWith(a), isSame)
}

// Accepts reports whether the whole chart renders with a variant, just as Helm would.
func (r *Rendering) Accepts(v helmflag.Variant) (bool, error) {
	varied := r.varied(v, nil)
	varied.request.IsLenient = false
	response, err := varied.call(varied.request)
	return response.SchemaFaults == nil && (response.Failure == nil || !response.Failure.IsDeliberate), err
}
