package stored

import (
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Seen gives an object as an admission policy sees it. That has the zero values which the server prints, and each amount in the unit of its author.
func Seen(written *syntax.Node, resource *schema.Resource, release schema.Release) map[string]any {
	o := Of(written, resource, release)
	fields, _ := o.seen(o.Root, typeOf(resource, release)).(map[string]any)
	return fields
}

// SeenJSON is Seen without the zero values, for the decoder of a built-in kind.
func SeenJSON(written *syntax.Node, resource *schema.Resource, release schema.Release) ([]byte, error) {
	o := Of(written, resource, release)
	o.restoreUnits(o.Root, typeOf(resource, release))
	return o.Root.AppendJSON(make([]byte, 0, 1024))
}

func (o *Object) restoreUnits(n *syntax.Node, t *schema.Type) {
	t = choiceFor(n, t)
	if n.Kind == syntax.String && isOfKind(t, schema.Quantity) {
		n.Text, _ = o.seenText(n, t).(string)
	}
	for child := range n.Children() {
		o.restoreUnits(child, typeBelow(t, child))
	}
}

// seen takes a nil type where none is known.
func (o *Object) seen(n *syntax.Node, t *schema.Type) any {
	t = choiceFor(n, t)
	switch n.Kind {
	case syntax.Map:
		return o.seenMap(n, t)
	case syntax.List:
		items := []any{}
		for item := range n.Children() {
			items = append(items, o.seen(item, typeBelow(t, item)))
		}
		return items
	case syntax.String:
		return o.seenText(n, t)
	case syntax.Bool:
		return n.True()
	case syntax.Null:
		return nil
	}
	if whole, isWhole := n.Int(); isWhole {
		return whole
	}
	number, _ := strconv.ParseFloat(n.Text, 64) // it is spelled as in JSON
	return number
}

func typeBelow(t *schema.Type, child *syntax.Node) *schema.Type {
	if t == nil {
		return nil
	}
	if t.Kind == schema.Object && t.Field(child.Name()) != nil {
		return t.Field(child.Name()).Type
	}
	return t.Elem
}

func (o *Object) seenMap(n *syntax.Node, t *schema.Type) map[string]any {
	entries := map[string]any{}
	if isOfKind(t, schema.Object) && t.Custom == nil {
		for _, field := range t.Fields {
			if isAlwaysPrinted(field) {
				entries[field.Name] = o.seen(zeroOf(field.Type), field.Type)
			}
		}
	}
	for entry := range n.Children() {
		entries[entry.Name()] = o.seen(entry, typeBelow(t, entry))
	}
	return entries
}

// isAlwaysPrinted minds that Go leaves out no struct, and prints a list or a map without entries as null.
func isAlwaysPrinted(field schema.Field) bool {
	switch field.Type.Kind {
	case schema.Object:
		return !field.Pointer
	case schema.String, schema.Bool, schema.Int32, schema.Int64:
		return !field.Pointer && !field.OmitEmpty
	}
	return false
}

func (o *Object) seenText(n *syntax.Node, t *schema.Type) any {
	written := o.Written(n)
	if !isOfKind(t, schema.Quantity) || written == nil {
		return n.Text
	}
	if t.Custom != nil {
		return o.seen(respelled(written), nil)
	}
	text := strings.TrimSpace(respelled(written).Text)
	switch amount, isValid := schema.ParseQuantity(text); {
	case isValid:
		return amount.String()
	case schema.IsSlowQuantity(text):
		return "" // whoever reads it next would hang
	}
	return n.Text
}
