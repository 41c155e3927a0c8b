package assist

import (
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apimachinery "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Description says in plain text what the field at the cursor is, or gives "".
func (c *Cursor) Description() string {
	entry, name := c.node, c.node.Name()
	if c.node.IsKey() {
		entry, name = c.node.Parent, c.word
	}
	if entry.Key == nil {
		return ""
	}
	p := c.placeOf(entry.Parent)
	if p.Type == nil || p.Field(name) == nil {
		return ""
	}

	field := p.Field(name)
	facts := []string{typeName(field.Type), "optional"}
	if p.requires(field) {
		facts[1] = "required"
	}
	if release := p.Since(name); release != 0 {
		facts = append(facts, "since Kubernetes "+release.String())
	}
	text := name + ": " + strings.Join(facts, ", ")
	if field.Type.Enum != nil {
		text += "\nOne of " + rule.OneOf(field.Type.Enum)
	}
	return strings.TrimSpace(text + "\n\n" + p.describe(field))
}

func typeName(t *schema.Type) string {
	switch t.Kind {
	case schema.List:
		return "list of " + innerName(t.Elem)
	case schema.Map:
		return "map of " + innerName(t.Elem)
	}
	return innerName(t)
}

// innerName goes no deeper, since a schema may hold itself.
func innerName(t *schema.Type) string {
	if t.Kind == schema.Object && t.Name != "" {
		return t.Name
	}
	return [...]string{
		schema.Any: "any value", schema.String: "string", schema.Bool: "boolean", schema.Int32: "32-bit integer", schema.Int64: "integer",
		schema.Float: "number", schema.IntOrString: "integer or string", schema.Quantity: "quantity", schema.Time: "time", schema.MicroTime: "time",
		schema.Bytes: "base64", schema.Object: "object", schema.Map: "map", schema.List: "list", schema.Union: "one of several types",
	}[t.Kind]
}

// requires goes by what the API declares. A built-in field is required where Go never leaves it out.
func (p place) requires(field *schema.Field) bool {
	if p.Custom != nil {
		return slices.Contains(p.Custom.Required, field.Name)
	}
	return !field.OmitEmpty
}

func (p place) describe(field *schema.Field) string {
	switch {
	case field.Type.Custom != nil:
		return field.Type.Custom.Description
	case p.Name == "ObjectMeta":
		return metav1.ObjectMeta{}.SwaggerDoc()[field.Name]
	case p.resource == nil:
		return ""
	}

	kind := apimachinery.GroupVersionKind{Group: p.resource.Group, Version: p.resource.Version, Kind: p.resource.Kind}
	goType := scheme.Scheme.AllKnownTypes()[kind]
	for _, key := range p.keys {
		_, goType = goField(goType, key)
	}
	owner, _ := goField(goType, field.Name)
	if owner == nil {
		return ""
	}
	if documented, hasDocs := reflect.Zero(owner).Interface().(interface{ SwaggerDoc() map[string]string }); hasDocs {
		return documented.SwaggerDoc()[field.Name]
	}
	return ""
}

// goField finds a field by its name in JSON, in a struct or in those that are inlined there. It gives nils where there is none.
func goField(t reflect.Type, name string) (owner, value reflect.Type) {
	for t != nil && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, t.Kind()) {
		t = t.Elem()
	}
	if t == nil || t.Kind() != reflect.Struct {
		return nil, nil
	}
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == name {
			return t, field.Type
		}
		if key == "" && field.Anonymous {
			owner, value = goField(field.Type, name)
			if owner != nil {
				return owner, value
			}
		}
	}
	return nil, nil
}
