package stored

import (
	"slices"
	"testing"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// builtinFields gives the types that a field has, over all releases and groups.
func builtinFields() map[fieldID][]*schema.Type {
	fields, seen := map[fieldID][]*schema.Type{}, map[*schema.Type]bool{}
	var visit func(t *schema.Type)
	visit = func(t *schema.Type) {
		if t == nil || seen[t] {
			return
		}
		seen[t] = true
		visit(t.Elem)
		for _, field := range t.Fields {
			id := fieldID{t.Name, field.Name}
			fields[id] = append(fields[id], field.Type)
			visit(field.Type)
		}
	}
	for _, release := range schema.Releases() {
		for _, resource := range release.Resources() {
			visit(resource.Type)
		}
	}
	return fields
}

// A name with a slip in it would be passed over without a word.
func TestTablesNameFieldsThatExist(t *testing.T) {
	fields := builtinFields()
	for holder := range new(syntax.Parser).YAML(constantsText).Root.Children() {
		for constant := range holder.Children() {
			takesIt := func(t *schema.Type) bool { return fits(constant, t) }
			if holder.Name() != "autoscaler" && !slices.ContainsFunc(fields[fieldID{holder.Name(), constant.Name()}], takesIt) {
				t.Errorf("%s.%s is no field for its default", holder.Name(), constant.Name())
			}
		}
	}
	for id, list := range builtinLists() {
		hasKeys := func(t *schema.Type) bool {
			return t.Kind == schema.List && !slices.ContainsFunc(list.Keys, func(key string) bool { return t.Elem.Field(key) == nil })
		}
		if !slices.ContainsFunc(fields[id], hasKeys) {
			t.Errorf("%v is no list with the keys %q", id, list.Keys)
		}
	}
}
