package helmfile

import (
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (r *release) addInline(values *node) *render.Failure {
	own, failure := layerOf(values)
	if failure == nil {
		r.layers = append(r.layers, layer{Layer: own})
	}
	return failure
}

func hideReference(n *node) *node {
	if execute.HasReference(n.text) {
		return hide(n)
	}
	return n
}

// layerOf gives values as Helm gets them from helmfile. A place in them leads to where it was written.
func layerOf(values *node) (helm.Layer, *render.Failure) {
	text, err := values.withScalars(hideReference).json()
	if err != nil {
		return helm.Layer{}, leave(values.spot(), "it has a number that JSON lacks")
	}
	trace := func(f render.Clue) render.Origin {
		found := values.twinOf(f.Node)
		if f.Node.IsKey() {
			return found.at.KeyValue().Trace(f)
		}
		return found.at.Trace(f)
	}
	documents := sync.OnceValue(func() []render.Value { return []render.Value{render.Derived(text, values.at.Doc.File, trace)} })
	return helm.Layer{Text: text, At: values.spot(), Documents: documents}, nil
}

// twinOf gives the node that lies in this one as another does in its document, or the nearest above that.
func (n *node) twinOf(other *syntax.Node) *node {
	for _, step := range syntax.StepsTo(other) {
		n = n.childOrSelf(step)
	}
	return n
}

// addTemplated writes a map as YAML, runs that as a template, and reads what comes of it. So does helmfile.
func (r *release) addTemplated(entry *node) *render.Failure {
	if !entry.is(syntax.Map) {
		return r.addEntry(entry)
	}
	t := r.written
	t.text, _ = execute.ToYAML(entry.plain()) // it has been YAML before
	t.at, t.dir = entry.spot(), r.reading.dir
	p, failure := r.run(t)
	if failure != nil {
		failure.At = r.failingField(entry, failure).spot()
		return failure
	}
	made, failure := firstMap([]render.Value{render.Literal(p.Text, t.at)}, p.isSure())
	switch {
	case failure != nil || made == nil:
		return failure
	case p.HasGaps:
		return leave(t.at, "a part of its valuesTemplate"+hangsOnUnknown)
	}
	return r.addInline(p.pinned(made, entry))
}

// failingField gives the string that fails alone as the whole map does, or else the map.
func (r *release) failingField(values *node, whole *render.Failure) *node {
	for _, n := range values.all() {
		if _, failure := r.field(n); failure != nil && strings.HasPrefix(failure.Message, whole.Message) {
			return n
		}
	}
	return values
}
