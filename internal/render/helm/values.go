package helm

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Value is a part of the merged values, with the place that won the merge.
type Value struct {
	// Value has no Doc where it comes from --set.
	render.Value
	// Given is set where it comes from a set of values, and not from a chart's own values.yaml.
	Given bool
	// Under is what it overrides, if anything.
	Under *Value

	children map[string]*Value
}

// Child gives an entry by its key or an item by its index, or nil.
func (v *Value) Child(step string) *Value {
	if v == nil {
		return nil
	}
	return v.children[step]
}

// Find follows a path.
func (v *Value) Find(path []string) *Value {
	for _, step := range path {
		v = v.Child(step)
	}
	return v
}

// Steps lists the keys or indexes of the children.
func (v *Value) Steps() []string { return slices.Sorted(maps.Keys(v.children)) }

// Tree gives the value and all below it.
func (v *Value) Tree() []*Value {
	values := []*Value{v}
	for _, step := range v.Steps() {
		values = append(values, v.children[step].Tree()...)
	}
	return values
}

// Default gives the chart's own value at this place, or nil.
func (v *Value) Default() *Value {
	for v != nil && v.Given {
		v = v.Under
	}
	return v
}

// isAssigned is false for a switch of the chart's, and for a map of the chart's that has only gained an entry.
func (v *Value) isAssigned() bool {
	own := v.Default()
	isFlipped := v.Kind == syntax.Bool && own != nil && own.Kind == syntax.Bool
	hasGrown := v.Kind == syntax.Map && own != nil && !own.isEmpty()
	return v.Given && v.Doc == nil && !isFlipped && !hasGrown
}

func (v *Value) hasAssigned() bool {
	for _, child := range v.children {
		if child.Given && child.hasAssigned() {
			return true
		}
	}
	return v.isAssigned()
}

func (v *Value) isEmpty() bool {
	return !v.IsSet() || v.IsEmpty() || v.Kind == syntax.String && v.Text == ""
}

// Printed gives the text that a template prints for a value in a file. Helm holds every number as a float.
func Printed(n *syntax.Node) string {
	switch n.Type() {
	case syntax.Bool:
		return strconv.FormatBool(n.True())
	case syntax.Int, syntax.Float:
		number, _ := n.Float()
		return fmt.Sprint(number)
	case syntax.String:
		return n.Text
	}
	return ""
}

// Printed is the package's Printed, but knows that --set keeps an integer whole.
func (v *Value) Printed() string {
	if v.Doc == nil {
		return v.Str()
	}
	return Printed(v.Node)
}

func newValue(source render.Value, given bool) *Value {
	v := &Value{Value: source, Given: given}
	for item := range source.Items() {
		if v.children == nil {
			v.children = map[string]*Value{}
		}
		v.children[item.Step()] = newValue(item, given)
	}
	return v
}

// over gives v laid over another value. Neither is changed.
func (v *Value) over(under *Value) *Value {
	if under == nil || v == nil {
		return cmp.Or(v, under)
	}
	merged := *v
	merged.Under = under
	if v.Type() != syntax.Map || under.Type() != syntax.Map {
		return &merged
	}
	merged.children = map[string]*Value{}
	maps.Copy(merged.children, under.children)
	for key, child := range v.children {
		merged.children[key] = child.over(under.children[key])
	}
	return &merged
}

// below wraps a value in maps, so that it lies at a path.
func (v *Value) below(path []string) *Value {
	for _, key := range slices.Backward(path) {
		v = &Value{Value: render.Value{Node: &syntax.Node{Kind: syntax.Map}}, children: map[string]*Value{key: v}}
	}
	return v
}

// Values merges the layers as Helm does.
func (r *Rendering) Values() *Value {
	if r.values != nil {
		return r.values
	}
	merged := newValue(render.Value{Node: &syntax.Node{Kind: syntax.Map}}, false)
	lay := func(roots []render.Value, given bool, path []string) {
		for _, root := range roots {
			if root.Type() == syntax.Map {
				merged = newValue(root, given).below(path).over(merged)
			}
		}
	}
	scopes := r.Scopes()
	for _, scope := range slices.Backward(scopes) {
		if file := r.Defaults(scope.Chart); file != nil {
			lay(FileLayer(file).Documents(), false, scope.Path)
		}
	}
	for _, layer := range r.Layers {
		lay(layer.Documents(), true, nil)
	}
	lay(assignments(r.Set), true, nil)
	for _, parameter := range r.Parameters {
		lay([]render.Value{parameter.values()}, true, nil)
	}
	for _, scope := range scopes {
		if len(scope.Path) == 0 {
			continue
		}
		if global := merged.Find(scope.Path[:len(scope.Path)-1]).Child("global"); global != nil {
			merged = global.below(append(slices.Clip(scope.Path), "global")).over(merged)
		}
	}
	r.values = merged
	return merged
}

// Sources yields the documents that the values are merged of, and says for each whether it is given.
// It is much cheaper than Values.
func (r *Rendering) Sources() iter.Seq2[render.Value, bool] {
	return func(yield func(render.Value, bool) bool) {
		var own []Layer
		for _, scope := range r.Scopes() {
			if file := r.Defaults(scope.Chart); file != nil {
				own = append(own, FileLayer(file))
			}
		}
		for i, layer := range append(own, r.Layers...) {
			for _, root := range layer.Documents() {
				if root.Type() == syntax.Map && !yield(root, i >= len(own)) {
					return
				}
			}
		}
		for _, parameter := range r.Parameters {
			if !yield(parameter.values(), true) {
				return
			}
		}
	}
}

// assignments gives the values of --set, which are in no file.
func assignments(set []helmflag.Assignment) (roots []render.Value) {
	for _, assignment := range set {
		roots = append(roots, render.Value{Node: new(syntax.Parser).JSON(assignment.JSON()).Root})
	}
	return roots
}

// read gives what is behind one of an action's reads, or nil.
func (r *Rendering) read(read execute.Read) *Value {
	if !read.IsChart {
		return r.Values().Find(read.Path)
	}
	last := len(read.Path) - 1
	field := strings.ToLower(read.Path[last][:1]) + read.Path[last][1:]
	for _, scope := range r.Scopes() {
		if entry := scope.Metadata().Field(field); entry.Node != nil && slices.Equal(scope.Path, read.Path[:last]) {
			return newValue(entry, false)
		}
	}
	return nil
}
