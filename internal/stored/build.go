package stored

import (
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// builder makes the stored tree from the leaves up, so that a default finds those below it filled in.
type builder struct {
	*Object
	release schema.Release
	// dropsNulls is set where the entry of a map that is null counts as absent, whatever its type.
	dropsNulls bool
	// isFilling is set while a default is built, and nested counts the defaults within that one.
	isFilling bool
	nested    int
}

// maxNested ends the defaults of a JSON Schema that refers to itself.
const maxNested = 1000

// value gives a new node for n. The type is nil where none is known.
func (b *builder) value(n *syntax.Node, t *schema.Type) *syntax.Node {
	t = choiceFor(n, t)
	var made *syntax.Node
	switch {
	case n.Kind == syntax.Map && isOfKind(t, schema.Object):
		made = b.object(n, t)
	case n.Kind == syntax.Map && isOfKind(t, schema.Map), n.Kind == syntax.List && isOfKind(t, schema.List):
		made = b.collection(n, t.Elem)
		roundResources(made, t)
	case n.Kind >= syntax.Map:
		made = b.collection(n, nil)
	default:
		made = Scalar(n, t)
	}
	b.noteCustomList(made, t)
	if n.IsSecret() {
		made.MarkSecret()
	}
	if !b.isFilling {
		b.written[made] = n
	}
	return made
}

func isOfKind(t *schema.Type, kind schema.Kind) bool { return t != nil && t.Kind == kind }

// choiceFor settles a union by the shape of its value.
func choiceFor(n *syntax.Node, t *schema.Type) *schema.Type {
	if !isOfKind(t, schema.Union) {
		return t
	}
	for _, choice := range t.Choices {
		if fits(n, choice) {
			return choice
		}
	}
	return nil
}

// collection builds a list, or a map with free keys.
func (b *builder) collection(n *syntax.Node, elem *schema.Type) *syntax.Node {
	var children []*syntax.Node
	for child := range n.Children() {
		if made := b.element(child, elem); made != nil {
			children = append(children, withKeyOf(child, made))
		}
	}
	return link(&syntax.Node{Kind: n.Kind}, children)
}

// element gives nil for a null that the server drops.
func (b *builder) element(n *syntax.Node, t *schema.Type) *syntax.Node {
	isEntry := n.Key != nil
	switch {
	case n.IsSet():
		return b.value(n, t)
	case isEntry && b.dropsNulls:
		return nil
	case t == nil:
		return b.value(n, nil)
	case t.Custom == nil:
		return b.zeroFor(n, t)
	}
	switch value := OrCustomDefault(n, t); {
	case value != nil && value != n:
		return b.filled(value, t)
	case value == nil && isEntry:
		return nil
	}
	return b.value(n, t)
}

// zeroFor gives what Go's decoder leaves for a null in a list or a map.
func (b *builder) zeroFor(null *syntax.Node, t *schema.Type) *syntax.Node {
	made := b.value(zeroOf(t), t)
	if !b.isFilling {
		b.written[made] = null
	}
	return made
}

func withKeyOf(written, made *syntax.Node) *syntax.Node {
	if written.Key == nil {
		return made
	}
	named(written.Key.Text, made)
	if written.Key.IsSecret() {
		made.Key.MarkSecret()
	}
	return made
}

func (b *builder) object(n *syntax.Node, t *schema.Type) *syntax.Node {
	var entries []*syntax.Node
	for entry := range n.Children() {
		if made := b.entry(entry, t); made != nil {
			entries = append(entries, withKeyOf(entry, made))
		}
	}
	made := link(emptyMap(), entries)
	if t.Custom != nil {
		b.fillCustom(made, t)
	} else {
		part{b, made, t}.fillDefaults()
	}
	return made
}

// entry gives nil for a field that is as good as absent.
func (b *builder) entry(n *syntax.Node, holder *schema.Type) *syntax.Node {
	field := holder.Field(n.Name())
	switch {
	case field == nil:
		return b.element(n, nil)
	case field.Type.Custom == nil && !n.IsSet():
		return nil
	}
	made := b.element(n, field.Type)
	if made == nil || isAbsent(made, field) {
		return nil
	}
	b.noteList(made, holder, field)
	return made
}

// isAbsent reports whether the server cannot tell a stored value from none.
func isAbsent(n *syntax.Node, field *schema.Field) bool {
	t := field.Type
	return t.Custom == nil && !field.Pointer && fits(n, t) && IsZero(n, t)
}

// filled builds a value that nobody has written.
func (b *builder) filled(value *syntax.Node, t *schema.Type) *syntax.Node {
	if b.isFilling {
		b.nested++
		if b.nested > maxNested {
			t = nil
		}
		return b.value(value, t)
	}
	b.isFilling, b.nested = true, 0
	made := b.value(value, t)
	b.isFilling = false
	return made
}
