package stored

import (
	_ "embed"
	"sync"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// List says how the items of a list are told apart.
type List struct {
	// Keys are the fields that name an item, or nil. An item may lack one, and two items may have the same.
	Keys []string
	// IsOrdered is set where the order has a meaning, or may have one.
	IsOrdered bool
}

// List says how the items of a stored list node of this object are told apart.
func (o *Object) List(n *syntax.Node) List {
	if list, isKnown := o.lists[n]; isKnown {
		return list
	}
	return List{IsOrdered: true}
}

// ListOf is Object.List for a field of a built-in type, such as PodSpec.
func ListOf(typeName, field string) List {
	if list, isKnown := builtinLists()[fieldID{typeName, field}]; isKnown {
		return list
	}
	return List{IsOrdered: true}
}

type fieldID struct{ typeName, field string }

//go:embed lists.yaml
var listsText string

var builtinLists = sync.OnceValue(func() map[fieldID]List {
	lists := map[fieldID]List{}
	for section := range new(syntax.Parser).YAML(listsText).Root.Children() {
		for t := range section.Children() {
			for field := range t.Children() {
				list := List{IsOrdered: section.Name() == "ordered"}
				for key := range field.Children() {
					list.Keys = append(list.Keys, key.Text)
				}
				lists[fieldID{t.Name(), field.Name()}] = list
			}
		}
	}
	return lists
})

func (b *builder) noteList(n *syntax.Node, holder *schema.Type, field *schema.Field) {
	if n.Kind == syntax.List && holder.Custom == nil {
		b.lists[n] = ListOf(holder.Name, field.Name)
	}
}

func (b *builder) noteCustomList(n *syntax.Node, t *schema.Type) {
	if n.Kind == syntax.List && t != nil && t.Custom != nil && t.Custom.Unique {
		b.lists[n] = List{Keys: t.Custom.MapKeys}
	}
}
