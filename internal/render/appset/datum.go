package appset

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// datum is a part of a set, of its parameters or of an Application, with where it comes from. It never changes.
// The methods that only read take a nil one, so that lookups chain.
type datum struct {
	kind syntax.Kind
	// text is a string, or the JSON of another scalar.
	text string
	// key is set on the entries of a map.
	key      *datum
	children []*datum
	// isOfStrings is as in execute.Value.
	isOfStrings bool

	written render.Value
	// isImplied is set where what is written only leads to it, as a pattern does to the name of a folder.
	isImplied bool
	// template and pieces are set on a string that has been filled in.
	template *datum
	pieces   []piece
}

// datumOf gives nil for no value.
func datumOf(v render.Value) *datum {
	if v.Node == nil {
		return nil
	}
	d := &datum{kind: v.Kind, text: v.Text, written: v}
	if v.IsScalar() && v.Kind != syntax.String {
		d.text = v.JSON()
	}
	if v.Key != nil {
		d.key = &datum{kind: syntax.String, text: v.Name(), written: v.KeyValue()}
	}
	for child := range v.Items() {
		d.children = append(d.children, datumOf(child))
	}
	return d
}

func implied(text string, by render.Value) *datum {
	return &datum{kind: syntax.String, text: text, written: by, isImplied: true}
}

func impliedMap(by render.Value, entries ...*datum) *datum {
	return &datum{kind: syntax.Map, children: entries, written: by, isImplied: true}
}

// named gives the same as an entry of a map.
func (d *datum) named(key string) *datum {
	entry := *d
	entry.key = implied(key, d.written)
	return &entry
}

// holding gives the same with other children.
func (d *datum) holding(children []*datum) *datum {
	other := *d
	other.children = children
	return &other
}

// with gives a map in which some entries take the place of those with the same keys.
func (d *datum) with(entries ...*datum) *datum {
	return d.joined(entries, func(_, entry *datum) *datum { return entry })
}

// joined gives a map with more entries. Join gets a nil one where the map lacks a key, and drops the key by giving nil.
func (d *datum) joined(entries []*datum, join func(own, other *datum) *datum) *datum {
	children, places := slices.Clone(d.children), make(map[string]int, len(d.children))
	for i, child := range children {
		places[child.name()] = i
	}
	for _, entry := range entries {
		i, isThere := places[entry.name()]
		if !isThere {
			i, children = len(children), append(children, nil)
			places[entry.name()] = i
		}
		children[i] = join(children[i], entry)
	}
	return d.holding(slices.DeleteFunc(children, func(child *datum) bool { return child == nil }))
}

func (d *datum) is(kind syntax.Kind) bool { return d != nil && d.kind == kind }

func (d *datum) isSet() bool { return d != nil && d.kind != syntax.Null }

func (d *datum) isScalar() bool { return d.kind < syntax.Map }

func (d *datum) isTrue() bool { return d.is(syntax.Bool) && d.text == "true" }

func (d *datum) name() string {
	if d.key == nil {
		return ""
	}
	return d.key.text
}

func (d *datum) str() string {
	if !d.is(syntax.String) {
		return ""
	}
	return d.text
}

func (d *datum) entries() []*datum {
	if !d.is(syntax.Map) {
		return nil
	}
	return d.children
}

func (d *datum) items() []*datum {
	if !d.is(syntax.List) {
		return nil
	}
	return d.children
}

func (d *datum) get(keys ...string) *datum {
	for _, key := range keys {
		i := slices.IndexFunc(d.entries(), func(entry *datum) bool { return entry.name() == key })
		if i < 0 {
			return nil
		}
		d = d.children[i]
	}
	return d
}

// step goes to an entry, or to an item by its number.
func (d *datum) step(name string) *datum {
	if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(d.items()) {
		return d.children[i]
	}
	return d.get(name)
}

// all yields it and all below it, with their keys.
func (d *datum) all() iter.Seq[*datum] {
	return func(yield func(*datum) bool) { d.visit(yield) }
}

func (d *datum) visit(yield func(*datum) bool) bool {
	if d == nil {
		return true
	}
	return d.key.visit(yield) && yield(d) && !slices.ContainsFunc(d.children, func(child *datum) bool { return !child.visit(yield) })
}

// leaves gives the scalars below it, without the keys.
func (d *datum) leaves() (leaves []*datum) {
	if d.isScalar() {
		return []*datum{d}
	}
	for _, child := range d.children {
		leaves = append(leaves, child.leaves()...)
	}
	return leaves
}

// size is about that of its JSON.
func (d *datum) size() (size int) {
	for part := range d.all() {
		size += len(part.text) + len(`"",`)
	}
	return size
}

func (d *datum) value() execute.Value {
	v := execute.Value{Kind: d.kind, Key: d.name(), Text: d.text, IsOfStrings: d.isOfStrings}
	for _, child := range d.children {
		v.Children = append(v.Children, child.value())
	}
	return v
}

// asText gives the string that Go's %v makes of it, in which 1000000 is 1e+06.
func (d *datum) asText() *datum {
	if d.kind == syntax.String {
		return d
	}
	return &datum{kind: syntax.String, text: fmt.Sprint(d.value().Data()), key: d.key, written: d.written}
}

// flattened gives the leaves as strings, under keys such as "a.b.0".
func (d *datum) flattened(prefix string) (entries []*datum) {
	for i, child := range d.children {
		name := prefix + child.name()
		if d.kind == syntax.List {
			name += strconv.Itoa(i)
		}
		if child.isScalar() || child.kind == syntax.List && child.isOfStrings {
			entries = append(entries, child.asText().named(name))
		} else {
			entries = append(entries, child.flattened(name+".")...)
		}
	}
	return entries
}
