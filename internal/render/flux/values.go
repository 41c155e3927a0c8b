package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// values gathers those of a HelmRelease into its job.
type values struct {
	*helm.Job
	// doubt says what is not known of them, or is "".
	doubt string
}

const setElsewhere = "some of its values are set elsewhere"

// addAll takes valuesFrom in its order, and then those that are written in place. It goes on after a failure.
func (v *values) addAll(spec render.Value, holders []holder, objects []render.Value) (failure *render.Failure) {
	for ref := range spec.Field("valuesFrom").Items() {
		if int(ref.Index) < len(holders) {
			failure = cmp.Or(failure, v.addFrom(ref, holders[ref.Index], objects))
		}
	}
	inline := spec.Field("values")
	if !inline.IsSet() {
		return failure
	}
	v.Layers = append(v.Layers, helm.InlineLayer(inline))
	// Which of the two wins depends on the maps that there are already.
	if slices.ContainsFunc(v.Parameters, func(p helm.Parameter) bool { return hasPath(inline, p.Name) }) {
		v.doubt = cmp.Or(v.doubt, "a targetPath and its values set the same")
	}
	return failure
}

func (v *values) addFrom(ref render.Value, h holder, objects []render.Value) *render.Failure {
	kind, name, key := ref.Get("kind").Str(), ref.Get("name").Str(), cmp.Or(ref.Get("valuesKey").Str(), "values.yaml")
	object := h.in(objects)
	value, text, isReadable := entry(object, key)
	if h.mayDiffer || h.hasUnknowns {
		v.doubt = cmp.Or(v.doubt, setElsewhere)
	}
	lacksKey := object.Node != nil && value.Node == nil && !h.mayDiffer && known(key) != ""
	switch path := ref.Get("targetPath").Str(); {
	case lacksKey && ref.Get("optional").True():
	case lacksKey:
		at := ref.Doc.Value(cmp.Or(ref.Get("valuesKey"), ref.Get("name"))).Spot()
		return render.Fail(render.Broken, at, "the "+kind+" "+rule.Shorten(name)+" has no key "+rule.Shorten(key))
	case !isReadable:
		v.doubt = "the values in the " + kind + " " + name + " cannot be read here"
	case path != "":
		p := helm.Parameter{Name: path, Text: text, Value: value, IsSecret: kind == "Secret"}
		if p = asFluxReads(p, ref.Get("literal").True()); !p.IsReadable() && known(text) != "" && strings.Contains(text, ",") {
			return render.FailHarmlessly(render.Broken, value.Spot(), `a comma ends the value for a targetPath; write "\,", or set literal: true from Flux 2.9 on`)
		}
		v.Parameters = append(v.Parameters, p)
	default:
		layer := helm.TextLayer(value, text)
		layer.IsSecret = kind == "Secret"
		v.addLayer(layer)
	}
	return nil
}

// addLayer takes away the parameters before it that it replaces, since Helm would let those win.
func (v *values) addLayer(layer helm.Layer) {
	v.Layers = append(v.Layers, layer)
	v.Parameters = slices.DeleteFunc(v.Parameters, func(p helm.Parameter) bool {
		return slices.ContainsFunc(layer.Documents(), func(root render.Value) bool { return hasPath(root, p.Name) })
	})
}

// hasPath takes a list for the item of it that a path may name.
func hasPath(values render.Value, path string) bool {
	path, _, _ = strings.Cut(path, "[")
	return values.At(strings.Split(path, ".")...) != nil
}

func asFluxReads(p helm.Parameter, isLiteral bool) helm.Parameter {
	isIn := func(quote string) bool { return strings.HasPrefix(p.Text, quote) && strings.HasSuffix(p.Text, quote) }
	switch p.Commas = helm.Unescaped; {
	case isLiteral:
		p.Commas, p.IsString = helm.Literal, true
	case isIn(`"`) || isIn("'"):
		p.Text, p.IsString = strings.Trim(p.Text, `"'`), true
	}
	return p
}
