package stored

import (
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// part is a stored value of a built-in type, into which defaults are filled.
// Its node is nil where the value is absent or has another shape, and nothing is filled in then.
type part struct {
	*builder
	node *syntax.Node
	t    *schema.Type
}

// at follows a chain of fields.
func (p part) at(keys ...string) part {
	for _, key := range keys {
		field, n := p.t.Field(key), p.node.Get(key)
		if field == nil || n == nil || !fits(n, field.Type) {
			return part{p.builder, nil, &schema.Type{}}
		}
		p.node, p.t = n, field.Type
	}
	return p
}

// items gives the objects in some lists.
func (p part) items(keys ...string) (items []part) {
	for _, key := range keys {
		list := p.at(key)
		for item := range list.node.Children() {
			if item.Kind == syntax.Map {
				items = append(items, part{p.builder, item, list.t.Elem})
			}
		}
	}
	return items
}

func (p part) get(key string) *syntax.Node { return p.node.Get(key) }

func (p part) has(key string) bool { return p.get(key) != nil }

func (p part) is(key, value string) bool { return p.get(key).Str() == value }

// fill gives a value to a field that has none, if the release has that field. It returns the new node, or nil.
func (p part) fill(key string, value *syntax.Node) *syntax.Node {
	field := p.t.Field(key)
	if p.node == nil || field == nil || value == nil || p.has(key) {
		return nil
	}
	made := p.filled(value, field.Type)
	if isAbsent(made, field) {
		return nil
	}
	p.noteList(made, p.t, field)
	add(p.node, named(key, made))
	return made
}

// replace is fill, for a field in which the server heeds no other value.
func (p part) replace(key string, value *syntax.Node) *syntax.Node {
	if !syntax.Equal(p.get(key), value) {
		remove(p.node, key)
	}
	return p.fill(key, value)
}

// derive is fill, for a value that follows from another one.
func (p part) derive(key string, value, source *syntax.Node) {
	for n := range p.fill(key, value).All() {
		p.follows[n] = source
	}
}

// mirror fills a field with a copy of another value, which may be nil.
func (p part) mirror(key string, source *syntax.Node) { p.noteCopy(p.fill(key, source), source) }

func (b *builder) noteCopy(made, source *syntax.Node) {
	if made == nil {
		return
	}
	b.follows[made] = source
	if made.Kind != syntax.Map {
		return
	}
	sources := source.Finder()
	for entry := range made.Children() {
		b.noteCopy(entry, sources.Get(entry.Name()))
	}
}

// mirrorEntries copies into a map those entries of another one that it lacks.
func (p part) mirrorEntries(key string, source part) {
	if !p.has(key) {
		p.mirror(key, source.node)
		return
	}
	target := p.at(key)
	if target.node == nil {
		return
	}
	present := target.node.Finder()
	var copies []*syntax.Node
	for entry := range source.node.Children() {
		if present.Get(entry.Name()) == nil {
			made := withKeyOf(entry, p.filled(entry, target.t.Elem))
			p.noteCopy(made, entry)
			copies = append(copies, made)
		}
	}
	add(target.node, copies...)
}
