package schema

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// compiler turns a CRD's schema or a JSON Schema into types. It passes over what
// it cannot read: the faults of a CRD are reported where that is checked.
type compiler struct {
	// document is what "$ref" points into.
	document   *syntax.Node
	objectMeta *Type
	// prunes is set for a CRD, which refuses unknown fields unless it says otherwise.
	prunes bool
	done   map[*syntax.Node]*Type
}

func (c *compiler) root(n *syntax.Node) *Type {
	c.done = map[*syntax.Node]*Type{}
	t := *c.compile(n)
	constraints := *t.Custom
	t.Custom = &constraints
	t.Open = t.Open || t.Kind != Object
	c.embed(&t)
	return &t
}

func (c *compiler) compile(n *syntax.Node) *Type {
	n = c.follow(n)
	if t := c.done[n]; t != nil {
		return t
	}
	t := &Type{}
	c.done[n] = t // before its parts, which may lead back to it
	t.Custom = c.constraints(n)
	for value := range t.Custom.Enum.Children() {
		if value.Kind == syntax.String {
			t.Enum = append(t.Enum, value.Text)
		}
	}
	for property := range children(n.Get("properties"), syntax.Map) {
		t.Fields = append(t.Fields, Field{Name: property.Name(), Type: c.compile(property), Pointer: true})
	}
	preserves, extra := n.Get("x-kubernetes-preserve-unknown-fields").True(), n.Get("additionalProperties")
	t.Kind = kindOf(n)
	allowsExtra := extra.True() || extra.Type() == syntax.Map
	isOpenByDefault := !c.prunes && !extra.IsSet()
	t.Open = preserves || allowsExtra || isOpenByDefault
	switch items := n.Get("items"); {
	case t.Kind == List || items.Type() == syntax.Map:
		t.Elem = c.compile(items)
		t.Elem.Open = t.Elem.Open || preserves
	case t.Kind == Object && t.Fields == nil && extra.Type() == syntax.Map:
		t.Kind, t.Elem = Map, c.compile(extra)
	}
	if n.Get("x-kubernetes-embedded-resource").True() {
		c.embed(t)
	}
	t.indexFields()
	return t
}

// follow resolves a local "$ref", also inside the "allOf" that OpenAPI v3 wraps it in.
func (c *compiler) follow(n *syntax.Node) *syntax.Node {
	for range 16 {
		ref := n.Get("$ref")
		if all := n.Get("allOf"); ref == nil && all.Len() == 1 {
			ref = all.First.Get("$ref")
		}
		pointer, local := strings.CutPrefix(ref.Str(), "#/")
		if !local {
			break
		}
		n = c.document.At(syntax.SplitPointer("/" + pointer)...)
	}
	return n
}

// embed gives a type the three fields that every object has.
func (c *compiler) embed(t *Type) {
	t.slots = nil
	if metadata := t.Field("metadata"); metadata != nil && metadata.Type.Custom != nil {
		t.Custom.Metadata = metadata.Type
	}
	t.Fields = slices.DeleteFunc(slices.Clone(t.Fields), func(f Field) bool { return f.Name == "metadata" })
	t.Fields = append(t.Fields, Field{Name: "metadata", Type: c.objectMeta})
	for _, name := range []string{"apiVersion", "kind"} {
		if t.Field(name) == nil {
			t.Fields = append(t.Fields, Field{Name: name, Type: &Type{Kind: String}})
		}
	}
	t.Kind, t.Custom.Embedded = Object, true
	t.indexFields()
}

// typeNames reads "type", which a JSON Schema may give as a list or as a choice of types.
func typeNames(n *syntax.Node) []string {
	if name := n.Get("type").Str(); name != "" {
		return []string{name}
	}
	names := stringsOf(n.Get("type"))
	for choice := range n.Get("oneOf").Children() {
		if choice.Len() == 1 {
			names = append(names, typeNames(choice)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func kindOf(n *syntax.Node) Kind {
	names := slices.DeleteFunc(typeNames(n), func(name string) bool { return name == "null" })
	name := strings.Join(names, " ")
	format := n.Get("format").Str()
	if n.Get("x-kubernetes-int-or-string").True() || name == "integer string" {
		if strings.Contains(n.Get("pattern").Str(), "[KMGTPE]i") {
			return Quantity
		}
		return IntOrString
	}
	switch {
	case name == "string" && format == "date-time":
		return Time
	case name == "string" && format == "byte":
		return Bytes
	}
	return map[string]Kind{"string": String, "boolean": Bool, "integer": Int64, "number": Float, "object": Object, "array": List}[name]
}

func (c *compiler) constraints(n *syntax.Node) *Constraints {
	listType := n.Get("x-kubernetes-list-type").Str()
	k := &Constraints{
		Nullable:    n.Get("nullable").True() || slices.Contains(typeNames(n), "null"),
		Format:      n.Get("format").Str(),
		Description: n.Get("description").Str(),
		Value:       bounds(n, "minimum", "maximum"),
		Length:      bounds(n, "minLength", "maxLength"),
		Items:       bounds(n, "minItems", "maxItems"),
		Properties:  bounds(n, "minProperties", "maxProperties"),
		Required:    stringsOf(n.Get("required")),
		Unique:      listType == "set" || listType == "map" || n.Get("uniqueItems").True(),
		MapKeys:     stringsOf(n.Get("x-kubernetes-list-map-keys")),
		AllOf:       c.each(n.Get("allOf")),
		AnyOf:       c.each(n.Get("anyOf")),
		OneOf:       c.each(n.Get("oneOf")),
	}
	k.MultipleOf, _ = n.Get("multipleOf").Float()
	k.Value.Min, k.Value.OpenMin = exclusive(n.Get("exclusiveMinimum"), k.Value.Min)
	k.Value.Max, k.Value.OpenMax = exclusive(n.Get("exclusiveMaximum"), k.Value.Max)
	if value := n.Get("default"); value.IsSet() {
		k.Default = value
	}
	if values := n.Get("enum"); values.Type() == syntax.List && values.First != nil {
		k.Enum = values
	}
	if not := n.Get("not"); not.Type() == syntax.Map {
		k.Not = c.compile(not)
	}
	if pattern := n.Get("pattern").Str(); pattern != "" {
		k.Pattern = sync.OnceValue(func() *regexp.Regexp {
			compiled, _ := regexp.Compile(pattern) // the CRD's own check reports a bad one
			return compiled
		})
	}
	return k
}

func (c *compiler) each(list *syntax.Node) (types []*Type) {
	for n := range children(list, syntax.List) {
		types = append(types, c.compile(n))
	}
	return types
}

func bounds(n *syntax.Node, minKey, maxKey string) Bounds {
	b := Bounds{Min: math.Inf(-1), Max: math.Inf(1)}
	if value, ok := n.Get(minKey).Float(); ok {
		b.Min = value
	}
	if value, ok := n.Get(maxKey).Float(); ok {
		b.Max = value
	}
	return b
}

// exclusive reads OpenAPI's flag, or the number that later JSON Schema drafts have in its place.
func exclusive(n *syntax.Node, bound float64) (float64, bool) {
	if value, ok := n.Float(); ok {
		return value, true
	}
	return bound, n.True()
}

func children(n *syntax.Node, kind syntax.Kind) func(func(*syntax.Node) bool) {
	if n.Type() != kind {
		n = nil
	}
	return n.Children()
}

func stringsOf(list *syntax.Node) (texts []string) {
	for item := range children(list, syntax.List) {
		texts = append(texts, item.Str())
	}
	return texts
}
