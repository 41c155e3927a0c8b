// Package edit turns intents into byte edits, and proves that the edited text
// reads as the old tree plus those intents. It knows no rule.
package edit

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

type action uint8

const (
	set action = iota + 1
	remove
	rename
	insert
	move
	attach
)

// Intent is one change to the tree.
type Intent struct {
	node   *syntax.Node
	action action
	// text is the new value as JSON, or the new key.
	text string
	// shape is set where the new value is made of the old one's text.
	shape shape
	// copied is set where the value of an insert is that of another node.
	copied *syntax.Node
	// earlier is the entry that a join takes in.
	earlier *syntax.Node
	// to is where an insert or a move puts its entry.
	to *destination
}

// destination is a map, and the keys from there. The maps on the way are made.
type destination struct {
	parent *syntax.Node
	keys   []string
	// isFirst is set where the entry goes before the others.
	isFirst bool
}

// Set replaces a value of any kind with compact JSON.
func Set(n *syntax.Node, json string) Intent { return Intent{node: n, action: set, text: json} }

// SetString replaces a value with a string. New quotes are double.
func SetString(n *syntax.Node, text string) Intent { return Set(n, syntax.Quote(text)) }

// Remove takes an entry out of its map, or an item out of its list. A
// collection that loses its last child is left as `{}` or `[]`.
func Remove(n *syntax.Node) Intent { return Intent{node: n, action: remove} }

// Rename gives a map entry a new key, in quotes if it needs them.
func Rename(entry *syntax.Node, key string) Intent {
	return Intent{node: entry, action: rename, text: key}
}

// Insert gives a map, or a null, a new entry in its own style. The value is compact JSON, and more than one key nests it.
func Insert(parent *syntax.Node, json string, keys ...string) Intent {
	return Intent{node: parent, action: insert, text: json, to: &destination{parent: parent, keys: keys}}
}

// InsertFirst is Insert at the start of the map.
func InsertFirst(parent *syntax.Node, json, key string) Intent {
	in := Insert(parent, json, key)
	in.to.isFirst = true
	return in
}

// CopyLabels is Insert with the entries of a map, each as the string that it is spelled as.
func CopyLabels(labels, parent *syntax.Node, keys ...string) Intent {
	var entries []string
	for label := range labels.Children() {
		entries = append(entries, syntax.Quote(label.Name())+":"+syntax.Quote(label.Str()))
	}
	in := Insert(parent, "{"+strings.Join(entries, ",")+"}", keys...)
	in.copied = labels
	return in
}

// Copied gives the node that the intent repeats, or nil.
func (in Intent) Copied() *syntax.Node { return in.copied }

// Reshapes reports whether the intent changes the structure around values that stay.
func (in Intent) Reshapes() bool { return in.to != nil || in.shape != 0 || in.action == attach }

// Move takes a map's entry to where Insert would put a new one. In block style its comments go with it.
func Move(entry, parent *syntax.Node, keys ...string) Intent {
	return Intent{node: entry, action: move, to: &destination{parent: parent, keys: keys}}
}

// Value gives the node and its new value as JSON, if the intent came from Set.
func (in Intent) Value() (n *syntax.Node, json string, isSet bool) {
	return in.node, in.text, in.action == set && in.shape == 0
}

// Key gives the one that an intent brings into a map first, with that map. It gives nil where there is none.
func (in Intent) Key() (parent *syntax.Node, key string) {
	switch {
	case in.action == rename:
		return in.node.Parent, in.text
	case in.to != nil:
		return in.to.parent, in.to.keys[0]
	case in.action == attach:
		return previousOf(in.node), in.node.First.Name()
	}
	return nil, ""
}

// Leaves reports whether the intent takes its node out of its parent.
func (in Intent) Leaves() bool {
	return in.action == remove || in.action == move || in.action == attach
}

// Node is what the intent changes.
func (in Intent) Node() *syntax.Node { return in.node }

// Onto gives the same change in another tree. It fails where twin has no node for one of ours.
func (in Intent) Onto(twin func(*syntax.Node) *syntax.Node) (Intent, bool) {
	if in.earlier != nil {
		return in, false // no tree has the entry that lost
	}
	in.node = twin(in.node)
	if in.to != nil {
		in.to = &destination{twin(in.to.parent), in.to.keys, in.to.isFirst}
	}
	if in.copied != nil {
		labels := twin(in.copied)
		return CopyLabels(labels, in.node, in.to.keys...), labels != nil && in.node != nil
	}
	return in, in.hasItsNodes()
}

func (in Intent) hasItsNodes() bool {
	switch {
	case in.node == nil, in.to != nil && in.to.parent == nil:
		return false
	case in.action == rename, in.action == move:
		return in.node.Key != nil
	case in.action == remove, in.action == attach:
		return in.node.Parent != nil
	}
	return true
}

// target is the node whose text the intent changes.
func (in Intent) target() *syntax.Node {
	if in.action == rename {
		return in.node.Key
	}
	return in.node
}

func (in Intent) sameChange(other Intent) bool {
	return in.action == other.action && in.text == other.text
}
