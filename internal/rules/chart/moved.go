package chart

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds where a chart has what an earlier version of it had at another path.

// homesOf gives the nearest paths of the chart's own values that would take an entry which nothing reads.
func (j *judge) homesOf(entry render.Value, path []string, writer *render.File) (homes [][]string) {
	for _, scope := range j.Scopes() {
		file := j.Defaults(scope.Chart)
		if file == nil || file == writer {
			continue
		}
		for n := range file.Root().All() {
			if !mayTake(n, entry.Node) {
				continue
			}
			home := slices.Concat(scope.Path, syntax.StepsTo(n))
			isMoved := n.Name() == entry.Name() && (isWithin(path, home) || isWithin(home, path))
			isRenamed := entry.Len() > 1 && n.Len() > 1 && slices.Equal(home[:len(home)-1], path[:len(path)-1])
			if usage := j.usage(); (isMoved || isRenamed) && !slices.Equal(home, path) && (usage.find(home).isRead() || usage.takesWhole(home)) {
				homes = append(homes, home)
			}
		}
	}
	distance := func(home []string) int { return max(len(home)-len(path), len(path)-len(home)) }
	slices.SortStableFunc(homes, func(a, b []string) int { return distance(a) - distance(b) })
	homes = slices.CompactFunc(homes, slices.Equal)
	return slices.DeleteFunc(slices.Clone(homes), func(home []string) bool { return distance(home) > distance(homes[0]) })
}

// mayTake reports whether a value of the chart's has the shape of a given one, and all of its keys.
func mayTake(own, given *syntax.Node) bool {
	for above := own; above.Parent != nil; above = above.Parent {
		if above.Key == nil {
			return false
		}
	}
	switch {
	case own.Key == nil, own.Name() == "enabled":
		return false
	case !own.IsSet(), own.IsScalar() && given.IsScalar():
		return true
	case own.Kind != given.Kind:
		return false
	}
	isLacking := func(entry *syntax.Node) bool { return own.Get(entry.Name()) == nil }
	return own.Kind == syntax.List || own.IsEmpty() || !slices.ContainsFunc(slices.Collect(given.Children()), isLacking)
}

// isWithin reports whether a path has all steps of a shorter one, in their order.
func isWithin(short, long []string) bool {
	for _, step := range long {
		if len(short) > 0 && step == short[0] {
			short = short[1:]
		}
	}
	return len(short) == 0
}

func namesOf(homes [][]string) string {
	var names []string
	for _, home := range homes[:min(len(homes), 3)] {
		names = append(names, rule.Shorten(strings.Join(home, ".")))
	}
	return rule.OneOf(names)
}

// moving gives no repair where the new place is taken.
func moving(entry render.Value, path, home []string) []render.Repair {
	parent, shared := entry.Parent, len(path)-1
	for ; parent != nil && (shared >= len(home) || !slices.Equal(path[:shared], home[:shared])); shared-- {
		parent = parent.Parent
	}
	for ; shared < len(home) && parent.Get(home[shared]) != nil; shared++ {
		parent = parent.Get(home[shared])
	}
	if parent == nil || shared == len(home) || parent.IsSet() && parent.Kind != syntax.Map {
		return nil
	}
	edits := entry.Doc.Edits(edit.Move(entry.Node, parent, home[shared:]...))
	if edits == nil {
		return nil
	}
	// What was ignored takes effect.
	return []render.Repair{{At: entry.KeyValue().Spot(), Description: "move it to " + namesOf([][]string{home}), Edits: edits, Unsafe: true, Rewrites: true}}
}
