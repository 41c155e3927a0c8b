package appset

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Trace decides between the template and the parameter that is put into it.
func (e *Expansion) Trace(f render.Clue) render.Origin {
	a := e.Applications[f.Index]
	d, rest := a.root, stepsTo(f.Node)
	for len(rest) > 0 && d.step(rest[0]) != nil {
		d, rest = d.step(rest[0]), rest[1:]
	}
	var origin render.Origin
	switch {
	case len(rest) > 0:
		origin = d.traceBelow(rest, f)
	case f.Node.IsKey():
		origin = d.key.trace(f, span{0, len(d.key.text)})
		// The controller drops what it does not know of a patch, where the server would refuse it in the set.
		origin.IsUnsure = a.patch != nil && d.key.written.Doc != e.set.Doc
	default:
		origin = d.trace(f, e.suspectPart(a, d))
	}
	for i := range origin.Repairs {
		origin.Repairs[i].Unsafe = origin.Repairs[i].Unsafe || e.reachesFurther(a, origin.Repairs[i])
	}
	return origin
}

// stepsTo gives the way from the root to a node, or to the value of a key.
func stepsTo(n *syntax.Node) (steps []string) {
	if n.IsKey() {
		n = n.Parent
	}
	for ; n.Parent != nil; n = n.Parent {
		steps = append(steps, n.Step())
	}
	slices.Reverse(steps)
	return steps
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
	return d.originOf(span{0, len(d.text)}, "")
}

// trace takes a fault in the datum as a whole. Where nothing says which part of a string is wrong, it blames the suspect.
func (d *datum) trace(f render.Clue, suspect span) render.Origin {
	switch {
	case d.isImplied:
		return d.origin()
	case d.template == nil:
		return d.written.Trace(f)
	case len(f.Intents) != 1:
		return d.originOf(suspect, "")
	}
	n, value, isSet := f.Intents[0].Value()
	if !isSet || n != f.Node {
		return d.originOf(suspect, "")
	}
	var wanted string
	if json.Unmarshal([]byte(value), &wanted) != nil {
		origin := render.Origin{At: d.written.Spot(), Written: d.parts(suspect)}
		origin.Cause = "an ApplicationSet fills in only strings, so this belongs into values or a templatePatch"
		return origin
	}
	change := difference(d.text, wanted)
	origin := d.originOf(span{change.Start, change.End}, "")
	origin.Written = d.parts(span{0, len(d.text)})
	return d.repaired(origin, f, change)
}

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
	return d.repaired(origin, f, changes...)
}

// originOf is at the parameter that has given a part of a string, or else at the template. The key is that of the part, if it has one.
func (d *datum) originOf(part span, key string) render.Origin {
	p := d.pieceAt(part)
	origin := render.Origin{At: d.spotOf(part), Written: d.parts(part)}
	parameter := p.parameterFor(span{max(part.start, p.start), max(min(part.end, p.end), p.start)}.clamped().of(d.text), key)
	if parameter == nil {
		return origin
	}
	own := parameter.origin()
	origin.At, origin.Related = own.At, append(own.Related, render.Related{Spot: origin.At, Message: theTemplate})
	if parameter.written.IsScalar() && parameter.written.Kind != syntax.String && parameter.asText().text == part.of(d.text) {
		origin.Spelling = parameter.written.Spelling()
	}
	for _, other := range d.parametersIn(part) {
		if related := (render.Related{Spot: other.origin().At, Message: "another parameter"}); other.isScalar() && related.Spot != own.At && !slices.Contains(origin.Related, related) {
			origin.Related = append(origin.Related, related)
		}
	}
	return origin
}

func (s span) clamped() span { return span{min(s.start, s.end), s.end} }

// pieceAt prefers the last piece of a part that has printed a parameter, then any action, and then text.
func (d *datum) pieceAt(part span) (best piece) {
	rankOf := func(p piece) int {
		switch {
		case !p.meets(part):
			return 0
		case !p.isAction:
			return 1
		case p.reads == nil:
			return 2
		}
		return 3
	}
	highest := 1
	for _, p := range d.pieces {
		if rank := rankOf(p); rank >= highest {
			best, highest = p, rank
		}
	}
	return best
}

// meets takes an action that has printed nothing only for a part that is empty too.
func (p piece) meets(part span) bool {
	if part.start == part.end {
		return p.start <= part.start && part.end <= p.end
	}
	return max(p.start, part.start) < min(p.end, part.end)
}

// source gives the part of the template that stands for a part of the output.
func (p piece) source(part span) span {
	if p.isAction {
		return p.from
	}
	shift := func(offset int) int { return p.from.start + min(max(offset, p.start), p.end) - p.start }
	return span{shift(part.start), shift(part.end)}
}

// parameterFor finds the one that an action has printed a text of. Among several, only its text or its key tells.
func (p piece) parameterFor(printed, key string) *datum {
	var leaves, same []*datum
	for _, read := range p.reads {
		leaves = append(leaves, read.leaves()...)
	}
	printed = strings.Trim(printed, `"'`)
	for _, leaf := range leaves {
		if leaf.asText().text == printed && leaf.name() == key {
			return leaf
		}
		if leaf.asText().text == printed {
			same = append(same, leaf)
		}
	}
	return cmp.Or(slices.Concat(same, p.reads)...)
}

func (d *datum) parametersIn(part span) (parameters []*datum) {
	for _, p := range d.pieces {
		if p.meets(part) {
			parameters = append(parameters, p.reads...)
		}
	}
	return parameters
}

// parts gives a list of all that a part of a string is made of, so that all of it is hidden if the string feeds a Secret.
func (d *datum) parts(part span) render.Value {
	var origins []func() render.Origin
	for _, p := range d.pieces {
		if p.meets(part) {
			origins = append(origins, func() render.Origin { return d.template.coverOf(p.source(part)) })
		}
	}
	for _, parameter := range d.parametersIn(part) {
		for _, leaf := range parameter.leaves() {
			origins = append(origins, func() render.Origin { return leaf.coverOf(span{0, len(leaf.text)}) })
		}
	}
	if origins == nil {
		return render.Value{}
	}
	numbers := make([]string, len(origins))
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	return render.Derived("["+strings.Join(numbers, ",")+"]", d.written.Doc.File, func(f render.Clue) render.Origin { return origins[f.Node.Index]() })
}

// coverOf gives an origin that takes in all the text behind a part of a scalar.
func (d *datum) coverOf(part span) render.Origin {
	if d.template != nil {
		return render.Origin{At: d.spotOf(part), Written: d.parts(part)}
	}
	if d.isImplied {
		return render.Origin{At: render.Spot{File: nowhere}}
	}
	if spot, isFound := d.find(part); isFound && !strings.Contains(part.of(d.text), "\n") {
		return render.Origin{At: spot}
	}
	return render.Origin{At: d.written.Spot(), Written: d.written}
}

// nowhere stands for what no line spells, such as the name of a folder.
var nowhere = new(render.File)
