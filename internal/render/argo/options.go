package argo

import (
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// options is a source as it is written, and then each file that is laid over it as a JSON merge patch.
type options []render.Value

func (s *source) optionsOf(files *render.Files, written render.Value) (options, *render.Failure) {
	o := options{written}
	for _, override := range s.overrides {
		file, err := override.Read(files, written.FieldOrSelf("path").Spot())
		if err != nil {
			return o, render.FailHarmlessly(render.CauseOfRead(err), s.target.At, filepath.Base(override.Path)+" cannot be read")
		}
		if failure := render.SyntaxFault(file.Documents()); failure != nil {
			return o, failure
		}
		o = append(o, file.Root())
	}
	return o, nil
}

// all gives the maps that are merged at a path, the strongest last. Any other value replaces those before it.
func (o options) all(keys ...string) (values []render.Value) {
	for _, layer := range o {
		value := layer.FieldInAnyCase(keys...)
		if value.Node != nil && value.Kind != syntax.Map || isErased(layer, keys) {
			values = nil
		}
		if value.IsSet() {
			values = append(values, value)
		}
	}
	return values
}

func isErased(layer render.Value, keys []string) bool {
	for depth := range keys {
		if n := layer.At(keys[:depth+1]...); n != nil && !n.IsSet() {
			return true
		}
	}
	return false
}

// get gives the strongest of those.
func (o options) get(keys ...string) render.Value {
	values := o.all(keys...)
	if values == nil {
		return render.Value{}
	}
	return values[len(values)-1]
}

// tools lists those that the source names. Argo CD drops one that is written with nothing in it, but not an override's.
func (o options) tools() (named []string) {
	for _, tool := range []string{helmTool, kustomizeTool, folderTool, pluginTool} {
		values := o.all(tool)
		if len(values) > 1 || len(values) == 1 && (values[0].Doc != o[0].Doc || tool == pluginTool || decides(values[0].Node)) {
			named = append(named, tool)
		}
	}
	return named
}

// idleOptions only say how others are taken.
var idleOptions = []string{"forceCommonLabels", "forceCommonAnnotations", "commonAnnotationsEnvsubst", "labelWithoutSelector", "labelIncludeTemplates"}

func decides(tool *syntax.Node) bool {
	for n := range tool.All() {
		isZero := n.Kind == syntax.Null || n.Kind == syntax.Bool && !n.True() || n.Text == ""
		if n.IsScalar() && !isZero && !slices.Contains(idleOptions, n.Name()) {
			return true
		}
	}
	return false
}
