package execute

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Scalar gives what helmfile's YAML reader makes of a node that is no map or list. To that one, yes is a string and a date is a time.
func Scalar(n *syntax.Node) (value any) {
	isDate := n.Kind == syntax.String && n.Style == syntax.Plain && !n.IsTagged() && syntax.IsTimestamp(n.Text)
	whole, _ := n.Int()
	switch {
	case n.Kind == syntax.Null:
		return nil
	case n.Kind == syntax.Int && strconv.Itoa(int(whole)) == n.Text:
		return int(whole)
	case n.Kind == syntax.String && !isDate:
		return n.Text
	case n.Text == "true" || n.Text == "false":
		return n.True()
	case yaml.Unmarshal([]byte(n.Text), &value) != nil:
		return n.Text
	}
	return value
}

func decodeMap(text string) map[string]any {
	values, isMap := decode(new(syntax.Parser).YAML(text).Root).(map[string]any)
	if !isMap {
		return map[string]any{}
	}
	return values
}

func decode(n *syntax.Node) any {
	switch n.Type() {
	case syntax.Absent:
		return nil
	case syntax.Map:
		entries := map[string]any{}
		for entry := range n.Children() {
			entries[entry.Name()] = decode(entry)
		}
		return entries
	case syntax.List:
		items := []any{}
		for item := range n.Children() {
			items = append(items, decode(item))
		}
		return items
	}
	return Scalar(n)
}

// ToYAML writes a value as helmfile does.
func ToYAML(value any) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return text.String(), err
}

func fromYAML(text string) (value any, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var reference = lazy.Regexp(`ref\+[a-z0-9]+://`)

// HasReference reports whether a text names a value that vals would fetch, or get from a program.
func HasReference(text string) bool {
	return strings.Contains(text, "ref+") && reference().MatchString(text)
}

func (r *run) expandSecretRefs(value any) any {
	switch v := value.(type) {
	case map[string]any:
		expanded := make(map[string]any, len(v))
		for key, entry := range v {
			expanded[key] = r.expandSecretRefs(entry)
		}
		return expanded
	case []any:
		expanded := slices.Clone(v)
		for i, item := range v {
			expanded[i] = r.expandSecretRefs(item)
		}
		return expanded
	case string:
		if HasReference(v) {
			return r.unknown()
		}
	}
	return value
}

var errNoMap = errors.New("the path leads through a value that is no map")

// get follows a path with dots. Of two more arguments, the first is the default.
func get(path string, args ...any) (any, error) {
	if len(args) != 1 && len(args) != 2 {
		return nil, fmt.Errorf("wrong number of args for get: want 2 or 3 got %d", len(args)+1)
	}
	value := args[len(args)-1]
	for rest := path; rest != ""; {
		if IsUnknown(path) || isUnknownValue(value) {
			return Unknown, nil
		}
		var key string
		key, rest, _ = strings.Cut(rest, ".")
		entry, err := entryOf(value, key)
		switch {
		case err != nil:
			return nil, err
		case entry.IsValid():
			value = entry.Interface()
		case len(args) == 2:
			return args[0], nil
		default:
			return nil, stop{MissingKey, key}
		}
	}
	return value, nil
}

// entryOf gives the zero value where the key is missing.
func entryOf(holder any, key string) (reflect.Value, error) {
	if pointer, isPointer := holder.(*map[string]any); isPointer {
		holder = *pointer
	}
	switch v := reflect.ValueOf(holder); v.Kind() {
	case reflect.Map:
		return v.MapIndex(reflect.ValueOf(key)), nil
	case reflect.Struct:
		return v.FieldByName(key), nil
	}
	return reflect.Value{}, errNoMap
}

func getOrNil(path string, holder any) any {
	value, _ := get(path, holder) // it gives nil where it fails
	return value
}

func setValueAtPath(path string, value any, values map[string]any) (map[string]any, error) {
	dot := strings.LastIndexByte(path, '.')
	holder, err := get(path[:max(dot, 0)], values)
	if err != nil {
		return nil, err
	}
	entries, isMap := holder.(map[string]any)
	if !isMap {
		return nil, errNoMap
	}
	entries[path[dot+1:]] = value
	return values, nil
}
