package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// One tool's output is the next one's source: kustomize gives a HelmRelease, whose values go to Helm.
// A derived document is such a text. It is in no file, so its places and edits are found by tracing.

// Derived parses a text that was made of a file.
func Derived(text string, from *File, trace func(Clue) Origin) Value {
	doc := &Document{Document: (&syntax.Parser{FinalBreak: true}).Any(text), File: from, trace: trace}
	return doc.Value(doc.Root)
}

// Literal is a derived document of which all comes from one place.
func Literal(text string, at Spot) Value {
	return Derived(text, at.File, func(Clue) Origin { return Origin{At: at} })
}

// Object gives one of the documents as a source for another tool.
func (o *Output) Object(index int) Value {
	return o.objects.Value(index, func() Value { return o.OwnObject(index) })
}

// OwnObject is Object with a tree that nobody else has, and that may so be marked.
func (o *Output) OwnObject(index int) Value {
	return Derived(o.Documents[index].Text, o.Documents[index].From, func(f Clue) Origin {
		o.Lock()
		defer o.Unlock()
		f.Index = index
		return o.Trace(f)
	})
}

// Trace gives the origin of a fault that has come in with this value.
func (v Value) Trace(f Clue) Origin {
	intents := v.translate(f.Node, f.Intents)
	if v.Doc.trace == nil {
		origin := Origin{At: v.Spot(), Written: v}
		origin.Repairs = f.RepairBy(origin.At, v.Doc.Edits(intents...))
		return origin
	}
	own := v.Doc.fault(v.Node, intents)
	own.Missing, own.Description, own.TakesEmptyText = f.Missing, f.Description, f.TakesEmptyText
	own.Home, own.IsFault, own.IsMisplaced, own.Dangles, own.IsAskedFor = f.Home, f.IsFault, f.IsMisplaced, f.Dangles, f.IsAskedFor
	origin := v.Doc.trace(own)
	for i := range origin.Repairs {
		origin.Repairs[i].Intents = Value{Node: f.Node}.translate(v.Node, origin.Repairs[i].Intents)
	}
	return origin
}

// Origin is Trace where nothing is wrong.
func (v Value) Origin() Origin { return v.Trace(Clue{}) }

// Written gives the value in a file where that says just the same, and else the value itself.
func (v Value) Written() Value {
	if v.Node == nil {
		return v
	}
	return v.writtenAt(v.Origin())
}

func (v Value) writtenAt(origin Origin) Value {
	if origin.Written.Node != nil && syntax.Equal(origin.Written.Node, v.Node) {
		return origin.Written
	}
	return v
}

// Spelling gives the text of a scalar as a person wrote it. A tool on the way may have made 1.1 of 1.10, or true of on.
func (v Value) Spelling() string {
	if v.Doc == nil || v.Doc.trace == nil || v.Kind == syntax.String {
		return v.Text
	}
	origin := v.Origin()
	if written := v.writtenAt(origin); written.Node != v.Node {
		return written.Spelling()
	}
	return cmp.Or(origin.Spelling, v.Text)
}

// Holding parses the text that a value stands for, such as a file that a generator has put into a ConfigMap.
func (v Value) Holding(text string) []*Document {
	origin := v.Origin()
	switch {
	case origin.At.File.Text == text:
		return origin.At.File.Documents()
	case origin.Written.Node != nil && origin.Written.Text == text:
		return origin.Written.embedded()
	}
	if opened := v.opened(); opened.Type() == syntax.Map && v.Text == text {
		if inner := Derived(text, v.Doc.File, opened.TraceTwin); inner.Type() == syntax.Map && syntax.Equal(inner.Node, opened.Node) {
			return []*Document{inner.Doc}
		}
	}
	var documents []*Document
	for _, doc := range syntax.Documents(text) {
		documents = append(documents, Literal(doc.Text, origin.At).Doc)
	}
	return documents
}

// opened reads a block scalar of an output as if it had no header. Its lines are then YAML at the very same offsets,
// and a tracer follows them as it does any others.
func (v Value) opened() Value {
	if v.Doc.trace == nil || v.Style != syntax.Block {
		return Value{}
	}
	header, _, _ := strings.Cut(v.Doc.Source(v.Node), "\n")
	text := v.Doc.Text[:v.Start] + strings.Repeat(" ", len(header)) + v.Doc.Text[int(v.Start)+len(header):]
	root := Derived(text, v.Doc.File, v.Doc.trace)
	return root.Doc.Value(root.Follow(syntax.StepsTo(v.Node)))
}

// TraceTwin takes a fault in a document that says the same as this value.
func (v Value) TraceTwin(f Clue) Origin { return v.TraceBelow(0, f) }

// TraceBelow is TraceTwin where the twin lies some steps down in that document.
func (v Value) TraceBelow(depth int, f Clue) Origin {
	steps := syntax.StepsTo(f.Node)
	twin := v.Doc.Value(cmp.Or(v.Follow(steps[min(depth, len(steps)):]), v.Node))
	if f.Node.IsKey() {
		twin = twin.KeyValue()
	}
	return twin.Trace(f)
}

// Embedded parses a string as YAML. Only in a literal block scalar do its places lead into the string.
func (v Value) Embedded() []*Document { return v.Holding(v.Text) }

func (d *Document) fault(n *syntax.Node, intents []edit.Intent) Clue {
	f := ClueAt(0, d.Document, n)
	if plan := d.plan(intents); plan != nil {
		f.Intents, f.Edits = intents, plan.Edits(0)
	}
	return f
}

// tracedEdits takes the best repair that does what is asked, and no more.
func (d *Document) tracedEdits(intents []edit.Intent) []Edit {
	repairs := d.trace(d.fault(intents[0].Node(), intents)).Repairs
	i := slices.IndexFunc(repairs, func(r Repair) bool { return !r.Unsafe && len(r.Intents) == len(intents) })
	if i < 0 {
		return nil
	}
	return repairs[i].Edits
}

// tracedSpot gives the place of the innermost value or key at an offset.
func (d *Document) tracedSpot(offset int) Spot {
	found := d.Root
	if found == nil {
		found = syntax.Mark(offset)
	}
	holds := func(n *syntax.Node) bool { return n != nil && int(n.Start) <= offset && offset < int(n.End) }
	for child := found.First; child != nil; {
		switch {
		case holds(child.Key):
			found, child = child.Key, nil
		case holds(child):
			found, child = child, child.First
		default:
			child = child.Next
		}
	}
	return d.trace(d.fault(found, nil)).At
}

// tracedWhole goes by the leaves, each of which may come from another file.
func (v Value) tracedWhole() (spots []Spot) {
	for n := range v.All() {
		if !n.IsScalar() {
			continue
		}
		origin := v.Doc.Value(n).Origin()
		spots = append(spots, origin.At)
		if origin.Written.Node != nil {
			spots = append(spots, origin.Written.Whole()...)
		}
	}
	return spots
}

// Through gives a document as it is now, for a later step that changes it. Its tracer is asked without the lock, which that step's caller has.
func (r *Rendered) Through(tracer Tracer, index int) Value {
	return Derived(r.Text, r.From, func(f Clue) Origin {
		f.Index = index
		return tracer.Trace(f)
	})
}
