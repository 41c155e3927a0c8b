package update

import (
	"cmp"
	"iter"
	"slices"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// pair is one field in the earlier object and in the new one. A side is nil where the field is unset and has no default.
type pair struct {
	*Change
	before, applied, after *syntax.Node
	t                      *schema.Type
	// keepsZero is set where the server tells a zero value from an absent one.
	keepsZero bool

	up *pair
	// name is "" for an item of a list.
	name string
	// anchor is the nearest value that the new object has, and missing has the keys from there.
	anchor  *syntax.Node
	missing []string
}

// at follows a chain of keys.
func (p pair) at(keys ...string) pair {
	for _, key := range keys {
		p = p.get(key)
	}
	return p
}

func (p pair) get(key string) pair {
	return p.entry(key, p.before.Get(key), p.applied.Get(key), p.after.Get(key))
}

// entry is get, for a caller that has found the values.
func (p pair) entry(key string, before, applied, after *syntax.Node) pair {
	child := p.child(before, applied, after)
	child.name = key
	if field := p.t.Field(key); field != nil {
		child.t, child.keepsZero = field.Type, field.Pointer
	}
	if after == nil {
		child.missing = append(slices.Clip(p.missing), key)
	}
	if p.hasOwner && after.IsSet() && isWrittenWhole(key) {
		child.applied = child.before
	}

	isRemoved := child.applied != nil || p.isRemoved()
	child.before = child.orDefault(child.before, p.before)
	if child.after == nil && !isRemoved {
		child.after = child.before
	}
	child.after = child.orDefault(child.after, p.after)
	return child
}

func (p pair) isRemoved() bool { return p.after == nil && p.applied != nil }

// isWrittenWhole matches the fields of a stored object to which nobody but its author adds.
func isWrittenWhole(key string) bool {
	return slices.Contains([]string{"selector", "volumeClaimTemplates", "data", "binaryData", "parameters"}, key)
}

func (p pair) child(before, applied, after *syntax.Node) pair {
	child := pair{
		Change: p.Change, before: unlessNull(before), applied: unlessNull(applied), after: unlessNull(after),
		t: cmp.Or(p.t.Elem, &schema.Type{}), keepsZero: true,
		up: &p, anchor: p.anchor, missing: p.missing,
	}
	// A value that stands in for an absent one has no place in the new text.
	if after != nil && after.Parent == p.anchor {
		child.anchor, child.missing = after, nil
	}
	return child
}

func unlessNull(n *syntax.Node) *syntax.Node {
	if !n.IsSet() {
		return nil
	}
	return n
}

// entries yields those of a map on either side.
func (p pair) entries() iter.Seq[pair] {
	return func(yield func(pair) bool) {
		before, applied, after := p.before.Finder(), p.applied.Finder(), p.after.Finder()
		for entry := range p.after.Children() {
			key := entry.Name()
			if !yield(p.entry(key, before.Get(key), applied.Get(key), entry)) {
				return
			}
		}
		for entry := range p.before.Children() {
			key := entry.Name()
			if after.Get(key) == nil && !yield(p.entry(key, entry, applied.Get(key), nil)) {
				return
			}
		}
	}
}

// items yields those of a list on either side, by their positions.
func (p pair) items() iter.Seq[pair] {
	return func(yield func(pair) bool) {
		before, applied, after := firstOf(p.before), firstOf(p.applied), firstOf(p.after)
		for before != nil || after != nil {
			if !yield(p.child(before, applied, after)) {
				return
			}
			before, applied, after = nextOf(before), nextOf(applied), nextOf(after)
		}
	}
}

func firstOf(n *syntax.Node) *syntax.Node {
	if n == nil {
		return nil
	}
	return n.First
}

func nextOf(n *syntax.Node) *syntax.Node {
	if n == nil {
		return nil
	}
	return n.Next
}

// itemsBy pairs the items of a list by a key. It leaves out those that somebody else has added.
func (p pair) itemsBy(key string) iter.Seq[pair] {
	index := func(list *syntax.Node) map[string]*syntax.Node {
		items := map[string]*syntax.Node{}
		for item := range list.Children() {
			items[item.Get(key).Str()] = item
		}
		return items
	}
	return func(yield func(pair) bool) {
		before, applied, after := index(p.before), index(p.applied), index(p.after)
		for item := range p.after.Children() {
			id := item.Get(key).Str()
			if after[id] == item && !yield(p.child(before[id], applied[id], item)) {
				return
			}
		}
		for item := range p.applied.Children() {
			id := item.Get(key).Str()
			if after[id] == nil && !yield(p.child(before[id], item, nil)) {
				return
			}
		}
	}
}
