package stored

import (
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// OrCustomDefault gives a CRD's default, which may be nil, for an absent value and for a null that is not allowed.
// It gives any other value as it is.
func OrCustomDefault(value *syntax.Node, t *schema.Type) *syntax.Node {
	if value.IsSet() || t == nil || t.Custom == nil {
		return value
	}
	if value != nil && t.Custom.Nullable {
		return value
	}
	return t.Custom.Default
}

// fillCustom mirrors defaulting.Default of apiextensions-apiserver.
func (b *builder) fillCustom(n *syntax.Node, t *schema.Type) {
	present := n.Finder()
	var entries []*syntax.Node
	for _, field := range t.Fields {
		value := OrCustomDefault(nil, field.Type)
		if value != nil && present.Get(field.Name) == nil {
			entries = append(entries, named(field.Name, b.filled(value, field.Type)))
		}
	}
	add(n, entries...)
}
