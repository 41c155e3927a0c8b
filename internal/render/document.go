package render

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Document is a parsed part of a file: between two "---", or within a block scalar.
type Document struct {
	*syntax.Document
	File *File
	// offset is where a document of the file starts.
	offset int
	// outer is the block scalar that holds any other, and lines has where each of its lines starts, here and there.
	outer  Value
	lines  [][2]int
	indent string
	// trace is set on a derived document.
	trace func(Fault) Origin
}

// Value is a node of a source. The zero value is none.
type Value struct {
	Doc *Document
	*syntax.Node
}

// Value pairs a node with its document.
func (d *Document) Value(n *syntax.Node) Value { return Value{d, n} }

// Field follows a chain of keys.
func (v Value) Field(keys ...string) Value { return Value{v.Doc, v.At(keys...)} }

// FieldOrSelf gives a place to point at, whether the field is there or not.
func (v Value) FieldOrSelf(keys ...string) Value { return Value{v.Doc, cmp.Or(v.At(keys...), v.Node)} }

// Items yields the entries of a map or the items of a list.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for child := range v.Children() {
			if !yield(Value{v.Doc, child}) {
				return
			}
		}
	}
}

// KeyValue is the key of an entry, or an item itself.
func (v Value) KeyValue() Value { return Value{v.Doc, cmp.Or(v.Key, v.Node)} }

// Spot is what a finding points at.
func (v Value) Spot() Spot {
	if v.Doc.trace != nil {
		return v.Origin().At
	}
	return v.Doc.Spot(v.Doc.Extent(v.Node))
}

// JSON gives the value as kubectl would send it, or "null".
func (v Value) JSON() string {
	if v.Node == nil {
		return "null"
	}
	text, err := v.AppendJSON(nil)
	if err != nil {
		return "null"
	}
	return string(text)
}

// Whole gives all the text that makes the value: its own, and that of the anchors that it repeats.
func (v Value) Whole() (spots []Spot) {
	if v.Doc.trace != nil {
		return v.tracedWhole()
	}
	spots = []Spot{v.Doc.Spot(int(v.Start), int(v.End))}
	for _, use := range v.Doc.Aliases {
		if use.Alias.Start >= v.Start && use.Alias.End <= v.End {
			spots = append(spots, Value{v.Doc, use.Anchor}.Whole()...)
		}
	}
	return spots
}

// Spot gives the place in the file of a range of the document.
func (d *Document) Spot(start, end int) Spot {
	switch {
	case d.trace != nil:
		return d.tracedSpot(start)
	case d.outer.Node == nil:
		return Spot{d.File, d.offset + start, d.offset + end}
	case d.lines == nil:
		return d.outer.Spot()
	}
	return d.outer.Doc.Spot(d.outward(start), d.outward(end))
}

func (d *Document) outward(offset int) int {
	i, found := slices.BinarySearchFunc(d.lines, offset, func(line [2]int, offset int) int { return line[0] - offset })
	if !found {
		i--
	}
	return min(d.lines[i][1]+offset-d.lines[i][0], len(d.outer.Doc.Text))
}

// Edits turns intents into edits of the file. It gives nil where that cannot be done.
// A value that an anchor shares changes in all its uses.
func (d *Document) Edits(intents ...edit.Intent) []Edit {
	plan := d.plan(intents)
	switch {
	case plan == nil:
		return nil
	case d.trace != nil:
		return d.tracedEdits(intents)
	case d.File.IsSealed():
		return nil
	}
	return d.Place(plan.Edits(0))
}

// Unquote takes the quotes off a value in a file. Only rendering again can tell what that makes of it.
func (v Value) Unquote() []Edit {
	isSimple := v.Doc.trace == nil && len(v.Doc.Source(v.Node)) == len(v.Text)+len(`""`) && !v.IsCopy()
	if !isSimple || v.Doc.File.IsSealed() {
		return nil
	}
	return v.Doc.Place([]edit.Edit{{Start: int(v.Start), End: int(v.End), Text: v.Text}})
}

// plan gives nil where there is nothing that can be done.
func (d *Document) plan(intents []edit.Intent) *edit.Plan {
	if len(intents) == 0 {
		return nil
	}
	plan := edit.NewPlan(d.Document, [][]edit.Intent{intents}, []*syntax.Node{d.Root})
	if !plan.Planned() {
		return nil
	}
	return plan
}

// Translate makes on this value the intents that are meant for its twin in an output, and for what is around that.
func (v Value) Translate(twin *syntax.Node, intents []edit.Intent) []Edit {
	return v.Doc.Edits(v.translate(twin, intents)...)
}

func (v Value) translate(twin *syntax.Node, intents []edit.Intent) (own []edit.Intent) {
	for _, intent := range intents {
		moved, fits := intent.Onto(func(n *syntax.Node) *syntax.Node { return v.relative(twin, n) })
		if !fits {
			return nil
		}
		own = append(own, moved)
	}
	return own
}

// relative finds the node that is to this value as n is to twin.
func (v Value) relative(twin, n *syntax.Node) *syntax.Node {
	for own := v.Node; own != nil && twin != nil; own, twin = own.Parent, twin.Parent {
		var steps []string
		above := n
		for ; above != nil && above != twin; above = above.Parent {
			steps = append(steps, above.Step())
		}
		if above != nil {
			slices.Reverse(steps)
			return own.Follow(steps)
		}
	}
	return nil
}

// Place turns edits of the document into edits of the file, or gives nil.
func (d *Document) Place(edits []edit.Edit) (placed []Edit) {
	if d.outer.Node == nil {
		for _, e := range edits {
			placed = append(placed, Edit{d.Spot(e.Start, e.End), e.Text})
		}
		return placed
	}
	if d.lines == nil {
		return nil
	}
	lineBreak := "\n"
	if strings.Contains(d.outer.Doc.Text, "\r\n") {
		lineBreak = "\r\n"
	}
	outer := make([]edit.Edit, len(edits))
	for i, e := range edits {
		outer[i] = edit.Edit{Start: d.outward(e.Start), End: d.outward(e.End), Text: strings.ReplaceAll(e.Text, "\n", lineBreak+d.indent)}
		// After the last line, there is no indentation to take the place of ours.
		if takesLastLines(d.outer.Text, e) {
			outer[i].Start -= len(d.indent)
		}
	}
	return d.outer.Doc.Place(outer)
}

func takesLastLines(text string, e edit.Edit) bool {
	if e.End != len(text) || e.Start == e.End {
		return false
	}
	startsLine := e.Start == 0 || text[e.Start-1] == '\n'
	return startsLine && strings.HasSuffix(text, "\n")
}

func (v Value) embedded() (documents []*Document) {
	lines, indent := v.blockLines()
	for offset, doc := range syntax.Documents(v.Text) {
		d := &Document{Document: doc, File: v.Doc.File, outer: v, indent: indent}
		for _, line := range lines {
			d.lines = append(d.lines, [2]int{line[0] - offset, line[1]})
		}
		documents = append(documents, d)
	}
	return documents
}

// blockLines pairs the start of each line of a literal scalar's value with that in the document.
func (v Value) blockLines() (lines [][2]int, indent string) {
	source := v.Doc.Source(v.Node)
	header, body, _ := strings.Cut(source, "\n")
	isQuoted := len(source) == len(v.Text)+len(`""`) && v.Style != syntax.Block && !strings.Contains(source, "\n")
	if isQuoted {
		return [][2]int{{0, int(v.Start) + 1}}, ""
	}
	if v.Style != syntax.Block || !strings.HasPrefix(header, "|") {
		return nil, ""
	}
	inner, outer := 0, int(v.Start)+len(header)+1
	for line := range strings.Lines(body) {
		text, _, _ := strings.Cut(v.Text[min(inner, len(v.Text)):], "\n")
		written := strings.TrimRight(line, "\r\n")
		margin := max(len(written)-len(text), 0)
		if text != "" {
			indent = written[:margin]
		}
		lines = append(lines, [2]int{inner, outer + margin})
		inner, outer = inner+len(text)+1, outer+len(line)
	}
	if rest := strings.IndexByte(v.Doc.Text[v.End:], '\n'); rest >= 0 && lines != nil {
		lines = append(lines, [2]int{inner, int(v.End) + rest + 1})
	}
	return lines, indent
}
