package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file sums up the schema of a CRD, which a reviewer need not read field by field.

// isSchema is true of that of a CRD's version.
func (d *delta) isSchema(n *syntax.Node) bool {
	return n.Name() == "schema" && d.after.Head.Kind == "CustomResourceDefinition" && n.Parent.Parent.Name() == "versions"
}

// addSchema counts the fields of the custom kind that differ, and names the first that are removed.
func (d *delta) addSchema(before, after *syntax.Node) {
	var tally schemaTally
	tally.count(before.Get("openAPIV3Schema"), after.Get("openAPIV3Schema"), "")
	var parts []string
	tell := func(count int, noun, what string) {
		if count > 0 {
			parts = append(parts, rule.Plural(count, noun)+" "+what)
		}
	}
	tell(tally.added, "field", "added")
	const mostNames = 3
	names := strings.Join(tally.removed[:min(len(tally.removed), mostNames)], ", ")
	if len(tally.removed) > mostNames {
		names += ", …"
	}
	tell(len(tally.removed), "field", "removed ("+names+")")
	tell(tally.changed, "field", "changed")
	tell(tally.described, "description", "changed")
	if parts != nil {
		d.add(difference{before: before, after: after, summary: strings.Join(parts, ", ")})
	}
}

type schemaTally struct {
	added, changed, described int
	removed                   []string
}

func (t *schemaTally) count(before, after *syntax.Node, path string) {
	switch {
	case before == nil && after == nil:
		return
	case before == nil:
		t.added++
		return
	case after == nil:
		t.removed = append(t.removed, syntax.Clip(cmp.Or(path, "all"), 80))
		return
	}
	isChanged := false
	for _, key := range keysOf(before, after) {
		old, now := before.Get(key), after.Get(key)
		switch {
		case key == "properties":
			earlier, later := old.Finder(), now.Finder()
			for _, name := range keysOf(old, now) {
				t.count(earlier.Get(name), later.Get(name), string(syntax.AppendKey([]byte(path), name)))
			}
		case (key == "items" || key == "additionalProperties") && old.Type() == syntax.Map && now.Type() == syntax.Map:
			t.count(old, now, path)
		case syntax.Equal(old, now):
		case key == "description":
			t.described++
		default:
			isChanged = true
		}
	}
	if isChanged {
		t.changed++
	}
}

func keysOf(a, b *syntax.Node) (keys []string) {
	for _, n := range []*syntax.Node{a, b} {
		for entry := range n.Children() {
			keys = append(keys, entry.Name())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}
