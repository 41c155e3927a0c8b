package assist

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Entry is one of a map, from its key to the end of its value.
type Entry struct {
	Start, End int
	// Keys lead to it from the root.
	Keys []string
}

// EntryAt gives the one whose key is at an offset.
func EntryAt(text string, offset int) (entry Entry, isFound bool) {
	for origin, doc := range syntax.Documents(text) {
		for n := range doc.Root.All() {
			key := n.Key
			if key == nil || offset < origin+int(key.Start) || offset > origin+int(key.End) {
				continue
			}
			entry = Entry{Start: origin + int(key.Start), End: origin + int(max(n.End, key.End))}
			for ; n.Parent != nil; n = n.Parent {
				entry.Keys = slices.Insert(entry.Keys, 0, n.Step())
			}
			return entry, true
		}
	}
	return Entry{}, false
}
