package helm

import (
	"iter"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file has what the rules may know of a rendering.

// Chart is the root chart.
func (r *Rendering) Chart() *Chart { return r.bundle.root }

// Defaults gives the values.yaml of one of the charts, or nil where that has no say.
func (r *Rendering) Defaults(c *Chart) *render.File {
	if c == r.Chart() && r.ReplacesDefaults {
		return nil
	}
	return c.Files["values.yaml"]
}

// Scope is one use of a chart or subchart. Its values lie at Path in those of the root.
type Scope struct {
	*Chart
	Path []string
}

// Holds reports whether a path in the root's values is that of the scope, or leads into it.
func (s Scope) Holds(path []string) bool {
	return len(path) >= len(s.Path) && slices.Equal(path[:len(s.Path)], s.Path)
}

// Scopes lists the charts that are switched on, each before its subcharts.
func (r *Rendering) Scopes() []Scope {
	scopes := make([]Scope, len(r.response.Scopes))
	for i, scope := range r.response.Scopes {
		scopes[i] = Scope{r.bundle.charts[scope.Chart], scope.Path}
	}
	return scopes
}

// Texts yields each rendered document with its index, but none that is a guess.
func (r *Rendering) Texts() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, p := range r.parts {
			if !r.isGuess(r.response.Outputs[p.output].File) && !yield(i, p.text) {
				return
			}
		}
	}
}

// Draws has the lengths of the random values that the templates have asked for.
func (r *Rendering) Draws() []int { return r.response.Draws }

// HasFailed reports whether there are no documents.
func (r *Rendering) HasFailed() bool { return r.failure != nil }

// SchemaFaults lists the values that a values.schema.json refuses. Where a lack is excused, so is all that more values might mend.
func (r *Rendering) SchemaFaults() []execute.SchemaFault {
	if r.failure == nil || render.Weigh(r.failure.Cause, r.Basis) == render.Fails {
		return r.response.SchemaFaults
	}
	return slices.DeleteFunc(slices.Clone(r.response.SchemaFaults), func(fault execute.SchemaFault) bool {
		value := r.Values().Find(fault.Path)
		isOfWholeMap := value == nil || value.Kind == syntax.Map && fault.Wanted == nil
		return r.isLacking(fault) || isOfWholeMap
	})
}

// Swallowed lists where a 0 or a false was taken for no value. It renders again.
func (r *Rendering) Swallowed() []execute.Swallowed { return r.record().Swallowed }

// Spot gives the place of an action or a text.
func (r *Rendering) Spot(site execute.Site) render.Spot {
	return render.Spot{File: r.bundle.files[site.File], Start: int(site.Start), End: int(site.End)}
}

func (r *Rendering) chartSpot() render.Spot { return r.bundle.root.Files[ChartFile].Line(1) }
