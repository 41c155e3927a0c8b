// Package syntax reads YAML and JSON as kubectl does, into a tree that keeps
// the place and the spelling of every value.
package syntax

import (
	"iter"
	"slices"
	"strconv"
)

// Kind is the JSON type that a node has once it is read.
type Kind uint8

// The kinds of node. Absent is the kind of a nil node.
const (
	Absent Kind = iota
	Null
	Bool
	Int
	Float
	String
	Map
	List
)

// Style is the way that a node is written.
type Style uint8

// The styles of node.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	// Block is a literal or folded scalar, or an indented map or list.
	Block
	// Flow is a map or list in braces or brackets.
	Flow
	// Pair is the map without braces in `[key: value]`.
	Pair
	// Alias is a `*name`. The node holds a copy of the anchored value.
	Alias
)

type flags uint16

const (
	tagged flags = 1 << iota
	anchored
	copied
	merged
	secret
	mergeKey
	merges
	foreignTag
)

// Node is a value as kubectl reads it: aliases are expanded, merge keys are
// applied, and of two equal keys only the winner is left. Nodes that an alias
// or a merge copied keep the span of the text that they came from.
//
// The methods that only read accept a nil node, so that lookups chain.
type Node struct {
	// Text is the value of a string, and the spelling of any other scalar.
	// For a key it is the name that the server sees: `on` gives "true".
	Text string
	// Key is set on the entries of a map.
	Key *Node
	// Parent is the map or list around a value. A key's parent is its value.
	Parent *Node
	// First and Next link the entries of a map and the items of a list.
	First, Next *Node
	// Start and End are offsets into the document's text. Lead comes before
	// Start where the node has an anchor or a tag.
	Lead, Start, End int32
	// Index is the position within the parent.
	Index int32
	Kind  Kind
	Style Style
	flags flags
}

// Type is the node's kind, or Absent for nil.
func (n *Node) Type() Kind {
	if n == nil {
		return Absent
	}
	return n.Kind
}

// Get returns the value under key, or nil if n is no map or lacks the key.
func (n *Node) Get(key string) *Node {
	if n == nil || n.Kind != Map {
		return nil
	}
	for entry := n.First; entry != nil; entry = entry.Next {
		if entry.Key.Text == key {
			return entry
		}
	}
	return nil
}

// Finder looks up many keys in one map, in time that does not grow with its size.
type Finder struct {
	small *Node
	large map[string]*Node
}

// Finder prepares the node for many lookups.
func (n *Node) Finder() Finder {
	if n.Len() <= 32 {
		return Finder{small: n}
	}
	large := map[string]*Node{}
	for entry := range n.Children() {
		large[entry.Name()] = entry
	}
	return Finder{large: large}
}

// Get is Node.Get.
func (f Finder) Get(key string) *Node {
	if f.large != nil {
		return f.large[key]
	}
	return f.small.Get(key)
}

// At follows a chain of keys.
func (n *Node) At(keys ...string) *Node {
	for _, key := range keys {
		n = n.Get(key)
	}
	return n
}

// Children yields the entries of a map or the items of a list.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for child := n.First; child != nil; child = child.Next {
			if !yield(child) {
				return
			}
		}
	}
}

// HasChild reports whether any entry or item fits.
func (n *Node) HasChild(fits func(*Node) bool) bool {
	for child := range n.Children() {
		if fits(child) {
			return true
		}
	}
	return false
}

// All yields the node and all values below it, in the order of the text.
func (n *Node) All() iter.Seq[*Node] { return func(yield func(*Node) bool) { n.visit(yield) } }

func (n *Node) visit(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for child := n.First; child != nil; child = child.Next {
		if !child.visit(yield) {
			return false
		}
	}
	return true
}

// Step is the key of an entry, or the index of an item.
func (n *Node) Step() string {
	if n.Key != nil {
		return n.Key.Text
	}
	return strconv.Itoa(int(n.Index))
}

// StepsTo gives the way from the root to a node, or to the value of a key.
func StepsTo(n *Node) (steps []string) {
	if n.IsKey() {
		n = n.Parent
	}
	for ; n.Parent != nil; n = n.Parent {
		steps = append(steps, n.Step())
	}
	slices.Reverse(steps)
	return steps
}

// Follow goes down some steps, and gives nil where one is missing.
func (n *Node) Follow(steps []string) *Node {
	for _, step := range steps {
		var next *Node
		for child := range n.Children() {
			if child.Step() == step {
				next = child
				break
			}
		}
		n = next
	}
	return n
}

// Len counts the children, in linear time.
func (n *Node) Len() int {
	count := 0
	for range n.Children() {
		count++
	}
	return count
}

// Name is the key that the node stands under, if any.
func (n *Node) Name() string {
	if n == nil || n.Key == nil {
		return ""
	}
	return n.Key.Text
}

// Str is the text of a scalar as its author spelled it, and "" for the rest.
func (n *Node) Str() string {
	if !n.IsScalar() {
		return ""
	}
	return n.Text
}

// IsSet reports whether the node is there and not null.
func (n *Node) IsSet() bool { return n != nil && n.Kind != Null }

// IsScalar reports whether the node is a string, number or boolean.
func (n *Node) IsScalar() bool { return n != nil && n.Kind >= Bool && n.Kind <= String }

// IsNumber reports whether the node is an integer or a float.
func (n *Node) IsNumber() bool { return n != nil && (n.Kind == Int || n.Kind == Float) }

// IsEmpty reports whether the node is `{}` or `[]`.
func (n *Node) IsEmpty() bool { return n != nil && n.Kind >= Map && n.First == nil }

// IsKey reports whether the node is the key of a map entry.
func (n *Node) IsKey() bool { return n != nil && n.Parent != nil && n.Parent.Key == n }

// IsTagged reports whether a tag such as `!!str` decided the node's kind.
func (n *Node) IsTagged() bool { return n != nil && n.flags&tagged != 0 }

// HasForeignTag reports whether the node has a tag of another tool, such as `!ENV`, which kubectl drops.
func (n *Node) HasForeignTag() bool { return n != nil && n.flags&foreignTag != 0 }

// IsAnchored reports whether the node's own text defines an anchor.
func (n *Node) IsAnchored() bool { return n != nil && n.flags&anchored != 0 }

// IsCopy reports whether the node lies inside a value that an alias repeats.
func (n *Node) IsCopy() bool { return n != nil && n.flags&copied != 0 }

// IsMerged reports whether a `<<` brought the entry into its map.
func (n *Node) IsMerged() bool { return n != nil && n.flags&merged != 0 }

// HasMerge reports whether the node is a map with a `<<` in its text.
func (n *Node) HasMerge() bool { return n != nil && n.flags&merges != 0 }

// IsSecret reports whether the node's value must never be printed.
func (n *Node) IsSecret() bool { return n != nil && n.flags&secret != 0 }

// MarkSecret marks a key or a scalar as never to be printed.
func (n *Node) MarkSecret() { n.flags |= secret }

// Hidden is printed in place of a secret.
const Hidden = "(hidden)"

// Mark is a node that stands for one byte of the text, outside the tree.
func Mark(offset int) *Node {
	return &Node{Lead: int32(offset), Start: int32(offset), End: int32(offset + 1)}
}
