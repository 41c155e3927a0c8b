package cel

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/kubetrue/kubetrue/internal/rules/decode"
)

// This file hands values to an expression one by one, and so learns which of them its result hangs on.

// Unknown stands in a Document for a value that only the server has, or that may not be there at all.
type Unknown struct{}

// Document is the value of one of a policy's variables. The zero value is null.
type Document struct {
	Fields map[string]any
	// IsPartial is set where a field that it lacks may have a default.
	IsPartial bool
}

// spot is a value in a document, with the way to it.
type spot struct {
	document *Document
	parent   *spot
	step     string
	value    any
}

func (s *spot) below(step string, value any) *spot { return &spot{s.document, s, step, value} }

func (s *spot) path() (steps []string) {
	for ; s.parent != nil; s = s.parent {
		steps = append(steps, s.step)
	}
	slices.Reverse(steps)
	return steps
}

func (s *spot) key() string { return strings.Join(s.path(), "\x00") }

// reading is one run of an expression.
type reading struct {
	// object is the document whose reads are followed, and hidden has the keys of the items that are left out of its lists.
	object *Document
	hidden map[string]bool

	isUnknown bool
	// last is the latest read of the object, which may be of a field that it lacks. items has those of lists, in their order.
	last  *spot
	items []*spot
}

func (r *reading) of(document *Document) ref.Val {
	if document.Fields == nil {
		return types.NullValue
	}
	return r.NativeToValue(&spot{document: document, value: document.Fields})
}

func (r *reading) unknown() ref.Val {
	r.isUnknown = true
	return types.NewErr("only the server knows this")
}

// NativeToValue is called for each entry and item at the moment when it is read.
func (r *reading) NativeToValue(native any) ref.Val {
	s, isOurs := native.(*spot)
	if !isOurs {
		return types.DefaultTypeAdapter.NativeToValue(native)
	}
	r.note(s)
	switch value := s.value.(type) {
	case Unknown:
		return r.unknown()
	case string:
		r.isUnknown = r.isUnknown || decode.IsFilledInLater(value)
	case []any:
		return r.list(s, value)
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, entry := range value {
			entries[key] = s.below(key, entry)
		}
		return watchedMap{types.NewStringInterfaceMap(r, entries), r, s}
	}
	return types.DefaultTypeAdapter.NativeToValue(s.value)
}

func (r *reading) note(s *spot) {
	if s.document != r.object || s.parent == nil {
		return
	}
	r.last = s
	if _, isItem := s.parent.value.([]any); isItem && len(r.items) < maxSuspects {
		r.items = append(r.items, s)
	}
}

func (r *reading) list(s *spot, values []any) ref.Val {
	var items []*spot
	for i, value := range values {
		item := s.below(strconv.Itoa(i), value)
		if len(r.hidden) == 0 || s.document != r.object || !r.hidden[item.key()] {
			items = append(items, item)
		}
	}
	return types.NewDynamicList(r, items)
}

// watchedMap also notes the keys that are asked for in vain.
type watchedMap struct {
	traits.Mapper
	reading *reading
	spot    *spot
}

func (m watchedMap) Find(key ref.Val) (ref.Val, bool) {
	value, isThere := m.Mapper.Find(key)
	if name, isText := key.(types.String); isText && !isThere {
		m.reading.note(m.spot.below(string(name), nil))
		m.reading.isUnknown = m.reading.isUnknown || m.spot.document.IsPartial
	}
	return value, isThere
}

func (m watchedMap) Get(key ref.Val) ref.Val {
	if value, isThere := m.Find(key); isThere {
		return value
	}
	return m.Mapper.Get(key)
}

func (m watchedMap) Contains(key ref.Val) ref.Val {
	_, isThere := m.Find(key)
	return types.Bool(isThere)
}
