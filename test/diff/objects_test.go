package diff_test

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/test/tools"
)

// object is decoded without any code of ours.
type object map[string]any

// objectsOf gives an empty list, and not nil, for a text without any.
func objectsOf(text string) []object {
	objects := []object{}
	for _, document := range tools.Documents(text) {
		var o object
		if yaml.Unmarshal([]byte(document), &o) != nil {
			continue
		}
		items, isList := o["items"].([]any)
		if !isList || !strings.HasSuffix(o.text("kind"), "List") {
			items = []any{map[string]any(o)}
		}
		for _, item := range items {
			fields, _ := item.(map[string]any)
			objects = append(objects, fields)
		}
	}
	return objects
}

func (o object) at(key string) object {
	below, _ := o[key].(map[string]any)
	return below
}

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

// identity is the same for an object before and after an edit.
type identity struct{ kind, namespace, name string }

var generatedHash = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

func identityOf(kind, namespace, name string) identity {
	return identity{kind, cmp.Or(namespace, "default"), generatedHash.ReplaceAllString(name, "")}
}

func (o object) identity() identity {
	metadata := o.at("metadata")
	return identityOf(o.text("kind"), metadata.text("namespace"), cmp.Or(metadata.text("name"), metadata.text("generateName")))
}

// leaf is a scalar, or an empty list or map.
type leaf struct{ path, text, kind string }

var index = regexp.MustCompile(`\[\d+\]`)

// shape is the path without indexes, which shift when an item comes or goes.
func (l leaf) shape() string { return index.ReplaceAllString(l.path, "") }

func (o object) leaves() []leaf { return appendLeaves(nil, "", map[string]any(o)) }

func appendLeaves(leaves []leaf, path string, value any) []leaf {
	count := len(leaves)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			leaves = appendLeaves(leaves, strings.TrimPrefix(path+"."+key, "."), value[key])
		}
	case []any:
		for i, item := range value {
			leaves = appendLeaves(leaves, fmt.Sprintf("%s[%d]", path, i), item)
		}
	}
	if len(leaves) > count {
		return leaves
	}
	return append(leaves, leaf{path, fmt.Sprint(value), fmt.Sprintf("%T", value)})
}

// overlap reports whether one of two paths lies within the other.
func overlap(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	rest, isBelow := strings.CutPrefix(a, b)
	return isBelow && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
