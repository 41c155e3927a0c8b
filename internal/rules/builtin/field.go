package builtin

import (
	"iter"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// field is a place in an object, with or without a value. Its checks return it,
// so that they chain, and all but required pass on a field that is unset.
// It has four words, the most that the compiler keeps in registers.
type field struct {
	subject *rule.Subject
	// node is the value, or for an unset field the nearest value around it. It is
	// nil where nothing is to be said, as below a value of the wrong type.
	node *syntax.Node
	// unset is the key below node that has no value.
	unset string
}

// ptr steps to a field that is a pointer in Go, for which "" and 0 are values.
func (f field) ptr(key string) field {
	if !f.isSet() {
		return f
	}
	if f.node.Kind != syntax.Map && f.node.Kind != syntax.Null && !f.node.IsEmpty() {
		return f.silent()
	}
	if n := f.node.Get(key); n.IsSet() {
		return f.with(n)
	}
	return field{f.subject, f.node, key}
}

// get steps to a field, for which "", 0, false and [] are the same as nothing.
func (f field) get(key string) field {
	child := f.ptr(key)
	if child.isSet() && isZero(child.node) {
		return field{f.subject, f.node, key}
	}
	return child
}

// dict steps to a field that is a map in Go, for which {} is the same as nothing.
func (f field) dict(key string) field {
	child := f.ptr(key)
	if child.isSet() && child.node.IsEmpty() {
		return field{f.subject, f.node, key}
	}
	return child
}

func isZero(n *syntax.Node) bool {
	switch n.Kind {
	case syntax.String:
		return n.Text == ""
	case syntax.List:
		return n.First == nil
	case syntax.Bool:
		return !n.True()
	case syntax.Int, syntax.Float:
		if first := n.Text[0]; first >= '1' && first <= '9' {
			return false
		}
		value, whole := n.Int()
		return whole && value == 0
	}
	return false
}

func (f field) with(n *syntax.Node) field { return field{subject: f.subject, node: n} }

func (f field) silent() field { return field{subject: f.subject} }

// at follows a chain of keys, each as get does.
func (f field) at(keys ...string) field {
	for _, key := range keys {
		f = f.get(key)
	}
	return f
}

// numberOr gives the fallback for what is no whole number.
func (f field) numberOr(fallback int64) int64 {
	if value, isWhole := f.number(); isWhole {
		return value
	}
	return fallback
}

// key is the key of a map entry.
func (f field) key() field { return f.with(f.node.Key) }

func (f field) isSet() bool { return f.node != nil && f.unset == "" }

func (f field) isUnset() bool { return f.unset != "" }

// value is the field's node, or nil if it is unset.
func (f field) value() *syntax.Node {
	if f.isUnset() {
		return nil
	}
	return f.node
}

// when lets the checks that follow apply only under a condition.
func (f field) when(condition bool) field {
	if !condition {
		return f.silent()
	}
	return f
}

// since lets the checks that follow apply only from a release on, by its minor number.
func (f field) since(minor int) field { return f.when(f.atLeast(minor)) }

// before lets the checks that follow apply only to earlier releases.
func (f field) before(minor int) field { return f.when(!f.atLeast(minor)) }

// behind lets the checks that follow apply only where a gate is on. The server drops most such fields otherwise.
func (f field) behind(g gate.Gate) field { return f.when(f.isOn(g)) }

func (f field) isOn(g gate.Gate) bool { return f.subject.Gates.IsOn(g, f.subject.Release) }

func (f field) atLeast(minor int) bool { return int(f.subject.Release) >= minor }

// text is a scalar as its author spelled it, and "" for the rest.
func (f field) text() string { return f.value().Str() }

// str is what the server reads into a string. A null in a list or a map reads as "".
func (f field) str() (text string, ok bool) {
	n := f.value()
	return n.Str(), n != nil && (n.Kind == syntax.String || n.Kind == syntax.Null || n.IsKey())
}

func (f field) number() (value int64, ok bool) {
	n := f.value()
	if n.Type() == syntax.Null {
		return 0, true
	}
	return n.Int()
}

func (f field) isTrue() bool { return f.value().True() }

func (f field) isFalse() bool { return f.value().Type() == syntax.Bool && !f.isTrue() }

func (f field) isString() bool { return f.value().Type() == syntax.String }

func (f field) count() int { return f.value().Len() }

// items yields the items of a list.
func (f field) items() iter.Seq[field] { return f.children(syntax.List) }

// entries yields the values of a map.
func (f field) entries() iter.Seq[field] { return f.children(syntax.Map) }

func (f field) children(kind syntax.Kind) iter.Seq[field] {
	return func(yield func(field) bool) {
		if f.value().Type() != kind {
			return
		}
		for n := f.node.First; n != nil; n = n.Next {
			if !yield(f.with(n)) {
				return
			}
		}
	}
}

// check applies rules to the field if it is set.
func (f field) check(rules func(field)) field {
	if f.isSet() {
		rules(f)
	}
	return f
}

// each applies rules to every item of a list.
func (f field) each(rules func(field)) field {
	for item := range f.items() {
		rules(item)
	}
	return f
}

// has reports whether a list holds a string.
func (f field) has(text string) bool {
	for item := range f.items() {
		if item.text() == text {
			return true
		}
	}
	return false
}
