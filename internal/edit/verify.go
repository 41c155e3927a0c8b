package edit

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Verify reports whether a document reads as the plan's old one plus its intents, and nothing else.
func (p *Plan) Verify(after *syntax.Document) bool {
	if after.Root == nil || (after.Dropped > 0) != (p.doc.Dropped > 0) {
		return false
	}
	// What an edit has left behind could hide under another key.
	if len(after.Overrides) > len(p.doc.Overrides) {
		return false
	}
	v := verifier{intents: p.intents, additions: p.additions}
	for _, o := range p.doc.Overrides {
		if v.name(o.Loser) != v.name(o.Winner) && p.intents[o.Loser].action != remove {
			if v.revived == nil {
				v.revived = map[*syntax.Node][]*syntax.Node{}
			}
			v.revived[o.Loser.Parent] = append(v.revived[o.Loser.Parent], o.Loser)
		}
	}
	if len(p.doc.Aliases) == 0 {
		for n := range p.intents {
			v.offsets = append(v.offsets, n.Start)
		}
		slices.Sort(v.offsets)
	}
	return v.same(p.doc.Root, after.Root)
}

type verifier struct {
	intents   map[*syntax.Node]Intent
	additions additions
	// offsets, if set, has the start of every target, which is faster to rule out than a map lookup.
	offsets []int32
	// revived has, by map, the entries that no longer lose once keys are renamed.
	revived map[*syntax.Node][]*syntax.Node
}

func (v *verifier) intent(n *syntax.Node) Intent {
	if _, found := slices.BinarySearch(v.offsets, n.Start); !found && v.offsets != nil {
		return Intent{}
	}
	return v.intents[n]
}

func (v *verifier) name(entry *syntax.Node) string {
	if entry.Key != nil {
		if in := v.intent(entry.Key); in.action == rename {
			return in.text
		}
	}
	return entry.Name()
}

func (v *verifier) same(before, after *syntax.Node) bool {
	if in := v.intent(before); in.action == set {
		return isValue(after, in.text)
	}
	added := v.additions[before]
	if added != nil && after.Kind != syntax.Map {
		return false
	}
	if added == nil && (before.Kind != after.Kind || before.Text != after.Text) {
		return before.Kind < syntax.Map && isValue(after, before.JSON())
	}
	if revived := v.revived[before]; revived != nil {
		return added == nil && v.sameEntries(append(slices.Collect(before.Children()), revived...), after)
	}
	kept, gained := v.nextKept(before.First), 0
	for child := range after.Children() {
		if a := added.entry(child.Name()); a != nil && v.isAdded(a, child) {
			gained++
			continue
		}
		if kept == nil || child.Name() != v.name(kept) || !v.same(kept, child) {
			return false
		}
		kept = v.nextKept(v.following(kept))
	}
	return kept == nil && (added == nil || gained == len(added.entries))
}

func (v *verifier) nextKept(n *syntax.Node) *syntax.Node {
	for n != nil && v.intent(n).Leaves() {
		n = v.following(n)
	}
	return n
}

// following leads from the last entry of an item on to those of an item that is attached to it.
func (v *verifier) following(n *syntax.Node) *syntax.Node {
	if item := n.Parent.Next; n.Next == nil && item != nil && v.intent(item).action == attach {
		return item.First
	}
	return n.Next
}

func (v *verifier) isAdded(a *addition, after *syntax.Node) bool {
	switch {
	case a.moved != nil:
		return syntax.Equal(a.moved, after)
	case a.json != "":
		return isValue(after, a.json)
	}
	for _, entry := range a.entries {
		if found := after.Get(entry.key); found == nil || !v.isAdded(entry, found) {
			return false
		}
	}
	return after.Len() == len(a.entries)
}

func (v *verifier) sameEntries(entries []*syntax.Node, after *syntax.Node) bool {
	slices.SortFunc(entries, func(a, b *syntax.Node) int { return cmp.Compare(a.Start, b.Start) })
	wanted := map[string]*syntax.Node{}
	for _, entry := range entries {
		if !v.intent(entry).Leaves() {
			wanted[v.name(entry)] = entry
		}
	}
	for entry := range after.Children() {
		if before := wanted[entry.Name()]; before == nil || !v.same(before, entry) {
			return false
		}
	}
	return after.Len() == len(wanted)
}

func isValue(n *syntax.Node, json string) bool {
	return n.JSON() == json || n.Kind == syntax.Float && n.Text == json
}
