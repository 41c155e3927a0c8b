package stored

import (
	"slices"
	"strconv"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

func text(value string) *syntax.Node { return &syntax.Node{Kind: syntax.String, Text: value} }

func number(value int64) *syntax.Node {
	return &syntax.Node{Kind: syntax.Int, Text: strconv.FormatInt(value, 10)}
}

func boolean(value bool) *syntax.Node {
	return &syntax.Node{Kind: syntax.Bool, Text: strconv.FormatBool(value)}
}

func emptyMap() *syntax.Node { return &syntax.Node{Kind: syntax.Map} }

func listOf(items ...*syntax.Node) *syntax.Node { return link(&syntax.Node{Kind: syntax.List}, items) }

// named makes a value fit to be the entry of a map.
func named(key string, value *syntax.Node) *syntax.Node {
	value.Key = text(key)
	value.Key.Parent = value
	return value
}

// link gives a parent these children, in the place of those that it has.
func link(parent *syntax.Node, children []*syntax.Node) *syntax.Node {
	parent.First = nil
	for i, child := range slices.Backward(children) {
		child.Parent, child.Next, child.Index = parent, parent.First, int32(i)
		parent.First = child
	}
	return parent
}

// add appends entries or items.
func add(parent *syntax.Node, children ...*syntax.Node) {
	place, index := &parent.First, int32(0)
	for *place != nil {
		place, index = &(*place).Next, index+1
	}
	for _, child := range children {
		child.Parent, child.Next, child.Index = parent, nil, index
		*place = child
		place, index = &child.Next, index+1
	}
}

// remove does nothing to what is no map.
func remove(holder *syntax.Node, keys ...string) {
	if !slices.ContainsFunc(keys, func(key string) bool { return holder.Get(key) != nil }) {
		return
	}
	isGone := func(entry *syntax.Node) bool { return slices.Contains(keys, entry.Name()) }
	link(holder, slices.DeleteFunc(slices.Collect(holder.Children()), isGone))
}

// removeRepeats keeps the first of equal items.
func removeRepeats(list *syntax.Node) {
	if list.Type() != syntax.List {
		return
	}
	seen := map[string]bool{}
	isRepeat := func(item *syntax.Node) bool {
		form := string(item.AppendCanonical(nil))
		wasSeen := seen[form]
		seen[form] = true
		return wasSeen
	}
	link(list, slices.DeleteFunc(slices.Collect(list.Children()), isRepeat))
}
