package appset

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Trace decides between the template and the parameter that is put into it.
func (e *Expansion) Trace(f render.Clue) render.Origin {
	a := e.Applications[f.Index]
	d, rest := a.root, syntax.StepsTo(f.Node)
	for len(rest) > 0 && d.step(rest[0]) != nil {
		d, rest = d.step(rest[0]), rest[1:]
	}
	var origin render.Origin
	switch {
	case len(rest) > 0:
		origin = d.traceBelow(rest, f)
	case f.Node.IsKey():
		origin = d.key.trace(f, d.key.whole())
		// The controller drops what it does not know of a patch, where the server would refuse it in the set.
		origin.IsUnsure = a.patch != nil && d.key.written.Doc != e.set.Doc
	default:
		origin = d.trace(f, a.suspectPart(d))
	}
	if i := slices.IndexFunc(a.blanks, func(b blank) bool { return b.value == d }); i >= 0 {
		origin.Cause = e.explain(a.blanks[i])
	}
	for i := range origin.Repairs {
		origin.Repairs[i].Unsafe = origin.Repairs[i].Unsafe || e.reachesFurther(a, origin.Repairs[i])
	}
	return origin
}

// traceBelow takes a place within a string that holds YAML, such as Helm's values.
func (d *datum) traceBelow(steps []string, f render.Clue) render.Origin {
	for _, doc := range d.documents() {
		twin := doc.Value(doc.Root.Follow(steps))
		switch {
		case twin.Node == nil:
		case f.Node.IsKey():
			return twin.KeyValue().Trace(f)
		default:
			return twin.Trace(f)
		}
	}
	return d.origin()
}

func (d *datum) origin() render.Origin {
	if d.template == nil {
		return render.Origin{At: d.written.Spot()}
	}
	return d.originOf(d.whole(), "")
}

// trace takes a fault in the datum as a whole. Where nothing says which part of a string is wrong, it blames the suspect.
func (d *datum) trace(f render.Clue, suspect span) render.Origin {
	switch {
	case d.isImplied:
		return d.origin()
	case d.template == nil:
		return d.written.Trace(f)
	}
	origin := d.originOf(suspect, "")
	if wanted, isWanted := f.WantedText(); isWanted {
		change := difference(d.text, wanted)
		origin = d.repaired(d.originOf(span{change.Start, change.End}, ""), f, change)
	} else if d.hasLostType() {
		origin.At, origin.Related = d.written.Spot(), []render.Related{{Spot: origin.At, Message: "the parameter"}}
		origin.Cause = "a template gives only strings, but for a templatePatch"
	}
	origin.Written = d.parts(d.whole())
	return origin
}

// hasLostType reports whether a string is all one parameter that is written as a number or a boolean.
func (d *datum) hasLostType() bool {
	parameter := d.parameterAt(d.whole(), "")
	return parameter.isRetyped() && parameter.asText().text == d.text
}

func (d *datum) isRetyped() bool {
	return d != nil && !d.isImplied && d.written.IsScalar() && d.written.Kind != syntax.String
}

func (d *datum) whole() span { return span{0, len(d.text)} }

// traceWithin takes a fault in the document that a string is, from an offset on.
func (d *datum) traceWithin(f render.Clue, offset int) render.Origin {
	part := span{min(offset+f.Start, len(d.text)), min(offset+f.End, len(d.text))}
	origin := d.originOf(part, f.Node.Name())
	var changes []edit.Edit
	for _, e := range f.Edits {
		start, end := offset+e.Start, offset+e.End
		if end > len(d.text) {
			return origin
		}
		if old := d.text[start:end]; e.Text == `"`+old+`"` {
			changes = append(changes, edit.Edit{Start: start, End: start, Text: `"`}, edit.Edit{Start: end, End: end, Text: `"`})
		} else {
			change := difference(old, e.Text)
			changes = append(changes, edit.Edit{Start: start + change.Start, End: start + change.End, Text: change.Text})
		}
	}
	origin = d.repaired(origin, f, changes...)
	// What toYaml or toJson has printed keeps its form, so it takes the same repair.
	if parameter := d.parameterAt(part, f.Node.Name()); origin.Repairs == nil && changes != nil && parameter.isSameAs(f.Node) {
		origin.Repairs = parameter.trace(f, parameter.whole()).Repairs
	}
	return origin
}

// originOf is at the parameter that has given a part of a string, or else at the template. The key is that of the part, if it has one.
func (d *datum) originOf(part span, key string) render.Origin {
	origin := render.Origin{At: d.spotOf(part), Written: d.parts(part)}
	parameter := d.parameterAt(part, key)
	if parameter == nil {
		return origin
	}
	own := parameter.origin()
	origin.At, origin.Related = own.At, append(own.Related, render.Related{Spot: origin.At, Message: theTemplate})
	if parameter.isRetyped() && parameter.asText().text == part.of(d.text) {
		origin.Spelling = parameter.written.Spelling()
	}
	for _, other := range d.parametersIn(part) {
		if related := (render.Related{Spot: other.origin().At, Message: "another parameter"}); other.isScalar() && related.Spot != own.At && !slices.Contains(origin.Related, related) {
			origin.Related = append(origin.Related, related)
		}
	}
	return origin
}

func (d *datum) isSameAs(n *syntax.Node) bool {
	return d != nil && d.isScalar() && !n.IsKey() && d.kind == n.Kind && d.text == n.Text
}
