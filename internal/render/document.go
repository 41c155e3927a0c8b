package render

import (
	"cmp"
	"iter"
	"slices"
	"strings"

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
	trace func(Clue) Origin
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

// FieldInAnyCase is Field as a program sees it that reads with Go's encoding/json.
func (v Value) FieldInAnyCase(keys ...string) Value {
	for _, key := range keys {
		parent := v
		v = parent.Field(key)
		for entry := range parent.Items() {
			if v.Node == nil && strings.EqualFold(entry.Name(), key) {
				v = entry
			}
		}
	}
	return v
}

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
