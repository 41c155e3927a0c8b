// Package mutants turns valid objects into faulty ones, and keeps what real API
// servers said to them. Tests hold the rules against that record, with no server.
package mutants

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/schema"
)

// Mutant is a valid object with one change.
type Mutant struct {
	Change string
	// JSON is made on demand, since most runs take a sample.
	JSON func() string
}

// absent, as a new value, drops a field or an item.
type absent struct{}

func (absent) MarshalJSON() ([]byte, error) { return []byte(`"(dropped)"`), nil }

// variantsOf gives what to put in the place of a value.
func variantsOf(value any, t *schema.Type) []any {
	variants := []any{absent{}, nil}
	switch value := value.(type) {
	case string:
		variants = append(variants, "", "Bad value!", "other", strings.Repeat("a", 254), 7, "../x", "80")
		return append(variants, wordsOf(t)...)
	case float64:
		return append(variants, 0, -1, 70000, "x")
	case bool:
		return append(variants, !value, "x")
	case []any:
		if len(value) > 0 {
			variants = append(variants, append(slices.Clone(value), value[0]))
		}
		return append(variants, []any{}, map[string]any{})
	case map[string]any:
		strange := maps.Clone(value)
		strange["bad key!"] = "1"
		return append(variants, map[string]any{}, strange)
	}
	return nil
}

// additionsOf gives what to put into a field that is not set.
func additionsOf(t *schema.Type) []any {
	switch t.Kind {
	case schema.String, schema.IntOrString:
		return append([]any{"", "Bad value!"}, wordsOf(t)...)
	case schema.Int32, schema.Int64:
		return []any{0, -1}
	case schema.Bool:
		return []any{true}
	case schema.List:
		return []any{[]any{}, []any{append(additionsOf(t.Elem), nil)[0]}}
	case schema.Object, schema.Map:
		return []any{map[string]any{}}
	}
	return nil
}

// mutate finds each change of a value. With gives the whole object, once something is in that value's place.
func mutate(value any, t *schema.Type, path string, with func(any) any) (mutants []Mutant) {
	add := func(path string, with func(any) any, variants []any) {
		for _, variant := range variants {
			mutants = append(mutants, Mutant{fmt.Sprintf("%s = %.40s", path, encode(variant)),
				func() string { return encode(with(variant)) }})
		}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			withItem := func(variant any) any {
				if variant == (absent{}) {
					return with(slices.Delete(slices.Clone(value), i, i+1))
				}
				return with(slices.Replace(slices.Clone(value), i, i+1, variant))
			}
			itemPath, itemType := fmt.Sprintf("%s[%d]", path, i), partType(t, "")
			add(itemPath, withItem, variantsOf(item, itemType))
			mutants = append(mutants, mutate(item, itemType, itemPath, withItem)...)
		}
	case map[string]any:
		withEntry := func(key string) func(any) any {
			return func(variant any) any {
				changed := maps.Clone(value)
				changed[key] = variant
				if variant == (absent{}) {
					delete(changed, key)
				}
				return with(changed)
			}
		}
		isRoot := !strings.Contains(path, ".")
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if isRoot && (key == "apiVersion" || key == "kind") {
				continue
			}
			entryPath, entryType := path+"."+key, partType(t, key)
			add(entryPath, withEntry(key), variantsOf(value[key], entryType))
			mutants = append(mutants, mutate(value[key], entryType, entryPath, withEntry(key))...)
		}
		for _, field := range t.Fields {
			// kubectl clears resourceVersion before it creates.
			if _, set := value[field.Name]; !set && field.Name != "resourceVersion" {
				add(path+"."+field.Name, withEntry(field.Name), additionsOf(field.Type))
			}
		}
	}
	return mutants
}

func partType(t *schema.Type, key string) *schema.Type {
	if t.Kind == schema.Union {
		t = t.Choices[0]
	}
	if field := t.Field(key); field != nil {
		return field.Type
	}
	if t.Elem != nil {
		return t.Elem
	}
	return &schema.Type{}
}

// wordsOf gives each value of an enum, so that one that a rule misspells shows as a false error.
func wordsOf(t *schema.Type) (words []any) {
	for _, word := range t.Enum[:min(len(t.Enum), 12)] {
		words = append(words, word)
	}
	return words
}

// Of gives the mutants of an object in YAML, after the object itself. It gives none for a kind without a schema.
func Of(seed string, release schema.Release, catalog *schema.Catalog) ([]Mutant, error) {
	var object map[string]any
	if err := yaml.Unmarshal([]byte(seed), &object); err != nil {
		return nil, err
	}
	apiVersion, kind := object["apiVersion"].(string), object["kind"].(string)
	resource := release.Resource(apiVersion, kind)
	if resource == nil {
		found, err := catalog.Find(release, apiVersion, kind)
		if found.Resource == nil {
			return nil, err
		}
		resource = found.Resource
	}
	unchanged := Mutant{kind, func() string { return encode(object) }}
	return append([]Mutant{unchanged}, mutate(object, resource.Type, kind, func(changed any) any { return changed })...), nil
}

func encode(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSpace(text.String())
}
