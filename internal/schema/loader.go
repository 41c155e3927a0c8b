package schema

import (
	"strings"
	"sync"
)

// loader makes the types of one release from the table, each once.
type loader struct {
	mutex   sync.Mutex
	release Release
	// types holds named types by their full name, and the basic ones by theirs.
	types map[typeID]*Type
}

type typeID struct{ pkg, name string }

// builtinType loads a type such as "core/v1.Pod", and all that it refers to.
func (r Release) builtinType(id string) *Type {
	l := &index().loaders[r-index().oldest]
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.types == nil {
		l.release, l.types = r, make(map[typeID]*Type, 200)
	}
	return l.named("", id)
}

// named finds a type by a name that is relative to the package pkg.
func (l *loader) named(pkg, name string) *Type {
	id := typeID{pkg, name}
	kind, basic := basicKind(name)
	if basic {
		id.pkg = ""
	} else if other, bare, ok := strings.Cut(name, "."); ok {
		id = typeID{other, bare}
	}
	if t := l.types[id]; t != nil {
		return t
	}
	t := &Type{Kind: kind}
	l.types[id] = t // before its parts, which may lead back to it
	if !basic {
		l.define(t, id)
	}
	return t
}

func (l *loader) define(t *Type, id typeID) {
	t.Kind, t.Name, t.block = Object, id.name, index().block(id.pkg+"."+id.name)
	for line := range tableLines(t.block) {
		switch {
		case !line.releases.has(l.release):
		case line.name == "=":
			shape := l.shape(id.pkg, line.value)
			t.Kind, t.Elem, t.Choices = shape.Kind, shape.Elem, shape.Choices
		case line.name == "|":
			t.Enum = append(t.Enum, line.value)
		default:
			if t.Fields == nil {
				t.Fields = make([]Field, 0, strings.Count(t.block, "\n")+1)
			}
			name, omitEmpty := strings.CutSuffix(line.name, "?")
			shape, pointer := strings.CutPrefix(line.value, "*")
			t.Fields = append(t.Fields, Field{Name: name, Type: l.shape(id.pkg, shape), Pointer: pointer, OmitEmpty: omitEmpty})
		}
	}
	t.indexFields()
}

func (l *loader) shape(pkg, text string) *Type {
	if first, second, ok := strings.Cut(text, "|"); ok {
		return &Type{Kind: Union, Choices: []*Type{l.shape(pkg, first), l.shape(pkg, second)}}
	}
	if elem, ok := strings.CutPrefix(text, "[]"); ok {
		return &Type{Kind: List, Elem: l.shape(pkg, elem)}
	}
	if elem, ok := strings.CutPrefix(text, "{}"); ok {
		return &Type{Kind: Map, Elem: l.shape(pkg, elem)}
	}
	return l.named(pkg, text)
}

func basicKind(name string) (Kind, bool) {
	switch name {
	case "string":
		return String, true
	case "bool":
		return Bool, true
	case "int32":
		return Int32, true
	case "int64":
		return Int64, true
	case "float":
		return Float, true
	case "intorstring":
		return IntOrString, true
	case "quantity":
		return Quantity, true
	case "time":
		return Time, true
	case "microtime":
		return MicroTime, true
	case "bytes":
		return Bytes, true
	}
	return Any, name == "any"
}
