package diff

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file pairs the items of two lists.

func (d *delta) walkItems(before, after *syntax.Node) {
	list := d.listOf(before, after)
	twins := byIdentity(before, after, list.Keys)
	switch {
	case isInOrder(after, twins):
	case !list.IsOrdered:
		d.shuffled = append(d.shuffled, difference{before: before, after: after, path: d.after.pathTo(after), isOrder: list.Keys != nil})
	default:
		d.add(difference{before: before, after: after, isOrder: list.Keys != nil})
		if list.Keys == nil {
			return
		}
	}
	taken := map[*syntax.Node]bool{}
	for _, earlier := range twins {
		taken[earlier] = true
	}
	gone := slices.DeleteFunc(slices.Collect(before.Children()), func(item *syntax.Node) bool { return taken[item] })
	for item := range after.Children() {
		earlier := twins[item]
		if earlier == nil {
			earlier, gone = d.takeLikest(gone, item, list.Keys)
		}
		d.walk(earlier, item)
	}
	for _, item := range gone {
		d.walk(item, nil)
	}
}

func (d *delta) listOf(before, after *syntax.Node) stored.List {
	if after == nil {
		return d.before.stored.List(before)
	}
	return d.after.stored.List(after)
}

// byIdentity gives the earlier self of each item that has its keys, or else all of its content.
func byIdentity(before, after *syntax.Node, keys []string) map[*syntax.Node]*syntax.Node {
	identity := func(item *syntax.Node) string {
		if keys == nil || item.Kind != syntax.Map {
			return string(item.AppendCanonical(nil))
		}
		var id []byte
		for _, key := range keys {
			id = append(item.Get(key).AppendCanonical(id), ',')
		}
		return string(id)
	}
	waiting := map[string][]*syntax.Node{}
	for item := range before.Children() {
		id := identity(item)
		waiting[id] = append(waiting[id], item)
	}
	twins := map[*syntax.Node]*syntax.Node{}
	for item := range after.Children() {
		if id := identity(item); len(waiting[id]) > 0 {
			twins[item], waiting[id] = waiting[id][0], waiting[id][1:]
		}
	}
	return twins
}

func isInOrder(after *syntax.Node, twins map[*syntax.Node]*syntax.Node) bool {
	last := int32(-1)
	for item := range after.Children() {
		if earlier := twins[item]; earlier != nil && earlier.Index < last {
			return false
		} else if earlier != nil {
			last = earlier.Index
		}
	}
	return true
}

// takeLikest finds, among the first items that are gone, the one that was edited into a new one. It may find none.
func (d *delta) takeLikest(gone []*syntax.Node, item *syntax.Node, keys []string) (likest *syntax.Node, rest []*syntax.Node) {
	const farthest = 32
	best, most := -1, 0
	for i, earlier := range gone[:min(len(gone), farthest)] {
		if score := d.likeness(earlier, item, keys); score > most {
			best, most = i, score
		}
	}
	if best < 0 {
		return nil, gone
	}
	likest = gone[best]
	copy(gone[1:], gone[:best])
	return likest, gone[1:]
}

// likeness is 0 for two items that are better told as one removed and one added.
func (d *delta) likeness(before, after *syntax.Node, keys []string) (score int) {
	if before.Index == after.Index {
		score = 1
	}
	if before.Kind != syntax.Map || after.Kind != syntax.Map {
		flag, _, isFlag := strings.Cut(before.Text, "=")
		if isFlag && strings.HasPrefix(after.Text, flag+"=") {
			score += 2
		}
		return score
	}
	same, all, earlier := 0, 0, before.Finder()
	for entry := range after.Children() {
		if d.after.stored.Written(entry) != nil && !slices.Contains(keys, entry.Name()) {
			all++
			if syntax.Equal(entry, earlier.Get(entry.Name())) {
				same++
			}
		}
	}
	if keys != nil && same*2 < all {
		return 0
	}
	return score + same*2
}
