package helm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// change is a value that some edits make another. Either of the two may be nil.
type change struct {
	// steps are as in a use.
	steps    []string
	old, new *Value
	// near is the old value, or else the map that gains the new one.
	near *Value
}

// changesTo compares the values and the fields of .Chart.
func (r *Rendering) changesTo(next *Rendering) []change {
	changes := change{[]string{"Values"}, r.Values(), next.Values(), r.Values()}.narrowed()
	later := next.Scopes()
	for i, scope := range r.Scopes() {
		for _, field := range []string{"Name", "Version", "AppVersion"} {
			read := execute.Read{Path: append(slices.Clip(scope.Path), field), IsChart: true}
			if old := r.read(read); old != nil && i < len(later) {
				steps := []string{"Chart", strings.Join(scope.Path, "/"), field}
				changes = append(changes, change{steps, old, next.read(read), old}.narrowed()...)
			}
		}
	}
	return changes
}

// narrowed gives the innermost changes.
func (c change) narrowed() (changes []change) {
	switch {
	case c.old == nil || c.new == nil || c.old.Kind != c.new.Kind || c.flips():
		return []change{c}
	case c.old.Kind < syntax.Map && !syntax.Equal(c.old.Node, c.new.Node):
		return []change{c}
	}
	steps := slices.Concat(c.old.Steps(), c.new.Steps())
	slices.Sort(steps)
	for _, step := range slices.Compact(steps) {
		inner := change{append(slices.Clip(c.steps), step), c.old.Child(step), c.new.Child(step), cmp.Or(c.old.Child(step), c.old)}
		changes = append(changes, inner.narrowed()...)
	}
	return changes
}

// flips reports whether an if would take the other arm.
func (c change) flips() bool { return isTrue(c.old) != isTrue(c.new) }

func isTrue(v *Value) bool {
	switch {
	case v == nil:
		return false
	case v.Kind == syntax.String:
		return v.Text != ""
	case v.Kind >= syntax.Map:
		return len(v.children) > 0
	}
	return !slices.Contains([]string{"", "0", "false"}, Printed(v.Node))
}

// matters reports whether a use may come out otherwise.
func (c change) matters(u use) bool {
	if u.How >= flow.Called {
		return false
	}
	for i := range min(len(u.steps), len(c.steps)) {
		if u.steps[i] != c.steps[i] && u.steps[i] != flow.Any {
			return false
		}
	}
	isAbove, isBelow := len(u.steps) < len(c.steps), len(u.steps) > len(c.steps)
	areScalars := c.old != nil && c.new != nil && c.old.IsScalar() && c.new.IsScalar()
	switch {
	case isBelow:
		return !areScalars
	case u.How == flow.Tested:
		return !isAbove && c.flips()
	case u.How == flow.Inspected:
		return !isAbove && (!areScalars || c.old.Kind != c.new.Kind)
	case u.How == flow.Printed && areScalars:
		return isAbove || c.old.Printed() != c.new.Printed()
	}
	return true
}

// spots gives the text that has been edited, or some around it. It gives nil where that is in no file.
func (c change) spots() []render.Spot {
	if c.near.Doc == nil {
		return nil
	}
	return append(c.near.Whole(), c.near.KeyValue().Spot())
}
