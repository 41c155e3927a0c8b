package edit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// addition is a new entry. It holds a value, an entry from elsewhere, or else a map of more additions.
type addition struct {
	key     string
	json    string
	moved   *syntax.Node
	entries []*addition
	// leads is set where the entries go before those that the map has.
	leads bool
}

func (a *addition) isLeaf() bool { return a.json != "" || a.moved != nil }

func (a *addition) entry(key string) *addition {
	if a == nil {
		return nil
	}
	i := slices.IndexFunc(a.entries, func(entry *addition) bool { return entry.key == key })
	if i < 0 {
		return nil
	}
	return a.entries[i]
}

// additions has, for each map that grows, an addition whose entries it gains.
type additions map[*syntax.Node]*addition

// add takes any intent, and keeps the inserts and the moves.
func (all *additions) add(in Intent) {
	if in.to == nil {
		return
	}
	if *all == nil {
		*all = additions{}
	}
	if (*all)[in.to.parent] == nil {
		(*all)[in.to.parent] = &addition{}
	}
	a := (*all)[in.to.parent]
	a.leads = a.leads || in.to.isFirst
	for _, key := range in.to.keys {
		if a.entry(key) == nil {
			a.entries = append(a.entries, &addition{key: key})
		}
		a = a.entry(key)
	}
	a.json = in.text
	if in.action == move {
		a.moved = in.node
	}
}

// clashWith reports whether an intent's place is taken, or lies inside a new value.
func (all additions) clashWith(in Intent) bool {
	if in.to == nil {
		return false
	}
	a := all[in.to.parent]
	for _, key := range in.to.keys {
		a = a.entry(key)
		if a == nil || a.isLeaf() {
			return a != nil
		}
	}
	return true
}

// appendings puts the new entries after the last that each map has, unless they lead.
func (p *Plan) appendings(added additions, removals []Edit) (edits []Edit) {
	// The removal of a last line without a line break takes the break before it.
	kept := len(p.doc.Text)
	last := len(removals) - 1
	if last >= 0 && removals[last].End == kept && !strings.HasSuffix(p.doc.Text, "\n") {
		kept = removals[last].Start
	}
	// Where two maps end at one place, the inner one comes first.
	parents := slices.SortedFunc(maps.Keys(added), func(a, b *syntax.Node) int { return cmp.Compare(b.Start, a.Start) })
	for _, parent := range parents {
		l := p.layoutOf(parent)
		entries := l.entries(added[parent])
		switch {
		case parent.First == nil && l.block:
			start, end := trimSpaceBefore(p.doc.Text, int(parent.Start)), int(parent.End)
			edits = append(edits, Edit{start, end, ""}, l.afterLine(end, kept, entries))
		case parent.First == nil:
			edits = append(edits, p.replacement(parent, l.braces(entries)))
		case added[parent].leads && !parent.HasMerge():
			start := int(entryStart(parent.First))
			edits = append(edits, Edit{start, start, entries + l.separator()})
		case l.block:
			edits = append(edits, l.afterLine(int(parent.End), kept, entries))
		default:
			end := int(lastOf(parent).End)
			edits = append(edits, Edit{end, end, l.separator() + entries})
		}
	}
	return edits
}

func lastOf(parent *syntax.Node) (last *syntax.Node) {
	for child := range parent.Children() {
		last = child
	}
	return last
}
