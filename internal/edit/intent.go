// Package edit turns intents into byte edits, and proves that the edited text
// reads as the old tree plus those intents. It knows no rule.
package edit

import "github.com/kubetrue/kubetrue/internal/syntax"

type action uint8

const (
	set action = iota + 1
	remove
	rename
)

// Intent is one change to the tree.
type Intent struct {
	node   *syntax.Node
	action action
	// text is the new value as JSON, or the new key.
	text string
}

// Set replaces a value of any kind with compact JSON.
func Set(n *syntax.Node, json string) Intent { return Intent{n, set, json} }

// SetString replaces a value with a string. New quotes are double.
func SetString(n *syntax.Node, text string) Intent { return Set(n, syntax.Quote(text)) }

// Remove takes an entry out of its map, or an item out of its list. A
// collection that loses its last child is left as `{}` or `[]`.
func Remove(n *syntax.Node) Intent { return Intent{n, remove, ""} }

// Rename gives a map entry a new key, in quotes if it needs them.
func Rename(entry *syntax.Node, key string) Intent { return Intent{entry, rename, key} }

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
