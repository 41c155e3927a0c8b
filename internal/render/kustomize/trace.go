package kustomize

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// What a related place is to a finding.
const (
	theBase        = "the base"
	thePatch       = "the patch"
	theSetting     = "the kustomization"
	theGenerator   = "the generator"
	theReplacement = "the replacement"
)

// say is what one source has at a place of the output.
type say struct {
	// Value is none where the place is no value of the same shape, such as a line of an env file. At is set then.
	render.Value
	at   render.Spot
	role string
	// through is the field path of the replacement that has copied the value.
	through render.Value
}

func (s say) spot() render.Spot {
	if s.Node == nil {
		return s.at
	}
	return s.Spot()
}

// trail gathers all that the sources say at the place of a fault.
type trail struct {
	render.Clue
	subject
	way []*syntax.Node
	// says has the earliest first.
	says []say
	// passages has the paths of the operations that lead through the place, and removal what takes the missing field away.
	passages []render.Value
	removal  render.Value
}

// value is the faulty value, or the one under the faulty key.
func (t *trail) value() *syntax.Node {
	if t.Node.IsKey() {
		return t.Node.Parent
	}
	return t.Node
}

func (t *trail) steps() (steps []string) {
	for _, n := range t.way {
		steps = append(steps, n.Step())
	}
	return steps
}

// isHead reports whether the place is the object's apiVersion, kind, name or namespace.
func (t *trail) isHead() bool {
	switch n := t.value(); len(t.way) {
	case 1:
		return n.Name() == "apiVersion" || n.Name() == "kind"
	case 2:
		return n.Parent.Name() == "metadata" && (n.Name() == "name" || n.Name() == "namespace")
	}
	return false
}

// lacks reports whether some steps lead to the field that is missing.
func (t *trail) lacks(steps []string) bool {
	wanted := append(t.steps(), t.Missing...)
	return len(steps) > len(t.way) && len(steps) <= len(wanted) && slices.Equal(steps, wanted[:len(steps)])
}

// add follows the rest of the way through a source.
func (t *trail) add(from render.Value, way []*syntax.Node, role string) {
	twin := twinOf(from.Node, way)
	if twin == nil {
		return
	}
	t.says = append(t.says, say{Value: from.Doc.Value(twin), role: role})
	if role != thePatch {
		return
	}
	hasItems := twin.Kind == syntax.List && !twin.IsEmpty()
	if hasItems && t.Node.IsEmpty() {
		t.removal = from.Doc.Value(twin)
	}
	if len(t.Missing) == 1 && twin.Get(t.Missing[0]) != nil {
		t.removal = from.Doc.Value(twin.Get(t.Missing[0]))
	}
}

func (t *trail) addPlace(at render.Spot, role string) {
	t.says = append(t.says, say{at: at, role: role})
}

// addOperation takes one of a JSON Patch, which replaces all that was there. Its path has the key.
func (t *trail) addOperation(operation render.Value, depth int) {
	if t.Node.IsKey() && depth == len(t.way) {
		if t.says == nil {
			t.addPlace(operation.Field("path").Spot(), thePatch)
		}
		return
	}
	if twinOf(operation.Get("value"), t.way[depth:]) != nil {
		t.says = nil
		t.add(operation.Field("value"), t.way[depth:], thePatch)
	}
}

func (t *trail) addReplacement(path, copied render.Value, depth int) {
	twin := twinOf(copied.Node, t.way[depth:])
	isKeyOfPath := t.Node.IsKey() && depth == len(t.way)
	switch {
	case isKeyOfPath && t.says != nil:
	case isKeyOfPath, twin == nil, twin.IsScalar() && !agrees(twin, t.value()):
		t.addPlace(path.Spot(), theReplacement)
	default:
		t.says = append(t.says, say{Value: copied.Doc.Value(twin), role: theReplacement, through: path})
	}
}

// Trace finds the source that has set a value last.
func (b *Build) Trace(f render.Clue) render.Origin {
	if object, isPassed := b.passed[f.Index]; isPassed {
		return object.TraceTwin(f)
	}
	return b.traceUpTo(nil, f)
}

// traceUpTo leaves out the replacements of one layer and all after them, so that no trace runs in a circle.
func (b *Build) traceUpTo(last *layer, f render.Clue) render.Origin {
	t := b.follow(last, f)
	if t.says == nil && t.passages == nil {
		return b.traceAbove(last, t)
	}
	if t.removal.Node != nil {
		return t.removed()
	}
	if t.says == nil {
		return render.Origin{At: t.passages[0].Spot()}
	}
	chosen := t.choose()
	origin := t.originOf(chosen)
	for i, other := range slices.Backward(t.says) {
		if i != chosen && len(t.way) > 0 {
			origin.Related = append(origin.Related, render.Related{Spot: other.spot(), Message: other.role})
		}
	}
	return origin
}

func (b *Build) follow(last *layer, f render.Clue) *trail {
	s := b.origins[f.Index]
	t := &trail{Clue: f, subject: subject{s, b.heads[f.Index], f.Document.Root}}
	t.way = wayTo(t.value())
	if s.object != nil {
		t.add(s.object(), t.way, theBase)
	}
	for _, l := range s.layers {
		for _, g := range s.generators {
			if g.layer == l {
				b.generate(g, t)
			}
		}
		if l == last {
			own := b.instructionsOf(l, t.subject)
			t.patch(own.patches)
			t.patch(own.jsonPatches)
			break
		}
		b.transform(l, t)
	}
	return t
}

func (t *trail) removed() render.Origin {
	origin := render.Origin{At: t.removal.KeyValue().Spot(), Cause: "this patch takes it away"}
	if t.removal.Type() == syntax.List && !t.removal.IsEmpty() {
		origin.Cause = "kustomize drops the whole list if an item of this patch lacks the key that it is merged by, such as its name"
	}
	return origin
}

// traceAbove is for what no source has, such as a map that kustomize has made for its labels.
func (b *Build) traceAbove(last *layer, t *trail) render.Origin {
	switch {
	case len(t.way) > 0:
		origin := b.traceUpTo(last, render.ClueAt(t.Index, t.Document, t.value().Parent))
		origin.Written = render.Value{}
		return origin
	case t.generators != nil:
		return render.Origin{At: t.generators[0].nameValue().Spot()}
	}
	return render.Origin{At: b.job.At}
}

// choose gives the index of the say to blame: the last that wrote this very scalar, or the one that made the collection.
func (t *trail) choose() int {
	n := t.value()
	if t.Node.IsKey() {
		return len(t.says) - 1
	}
	for i, s := range slices.Backward(t.says) {
		isWhole := s.Node == nil || agrees(s.Node, n) || syntax.Equal(s.Node, n)
		// A patch replaces the lists that it cannot merge.
		replacesList := n.Kind == syntax.List && s.Type() == syntax.List && s.Len() == n.Len()
		if isWhole || replacesList {
			return i
		}
	}
	if n.IsScalar() {
		return len(t.says) - 1
	}
	return max(slices.IndexFunc(t.says, func(s say) bool { return s.Kind == n.Kind }), 0)
}

func (t *trail) originOf(chosen int) render.Origin {
	s, f := t.says[chosen], t.Clue
	switch {
	case s.Node == nil:
		return render.Origin{At: s.at}
	case f.Node.IsKey():
		return t.inAll(s.KeyValue().Trace(f), chosen)
	case agrees(s.Node, f.Node) && isRetyped(s.Node, f.Node):
		return t.retyped(chosen)
	case f.Node.IsScalar() && s.Text != f.Node.Text:
		// A prefix or a variable has changed the text, so a new one for the output is none for the source.
		f.Intents = nil
	}
	origin := s.Trace(f)
	if s.through.Node != nil {
		origin.Related = append(origin.Related, render.Related{Spot: s.through.Spot(), Message: theReplacement})
		return origin
	}
	return t.inAll(origin, chosen)
}

// isRetyped leaves out the words that only kubectl takes for booleans.
func isRetyped(written, printed *syntax.Node) bool {
	return (written.Kind == syntax.String) != (printed.Kind == syntax.String)
}

// inAll adds a second choice: the same repair in each source that has the same fault.
func (t *trail) inAll(origin render.Origin, chosen int) render.Origin {
	if origin.Repairs == nil {
		return origin
	}
	joint := origin.Repairs[0]
	for i, other := range t.says {
		switch {
		case i == chosen || other.Node == nil:
		case t.Node.IsKey():
			joint.Edits = slices.Concat(other.KeyValue().Translate(t.Node, t.Intents), joint.Edits)
		case syntax.Equal(other.Node, t.Node):
			joint.Edits = slices.Concat(other.Translate(t.Node, t.Intents), joint.Edits)
		case i < chosen && other.Kind == syntax.String && t.takesQuotesAway():
			// The patched value would inherit the quotes of the one that it replaces.
			joint.Edits = slices.Concat(other.Unquote(), joint.Edits)
		}
	}
	if len(joint.Edits) > len(origin.Repairs[0].Edits) {
		origin.Repairs = append(origin.Repairs, joint)
	}
	return origin
}

func (t *trail) takesQuotesAway() bool {
	if len(t.Intents) != 1 {
		return false
	}
	_, json, isSet := t.Intents[0].Value()
	return isSet && t.Node.Kind == syntax.String && json == t.Node.Text
}
