package decode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// repeats is what the repeated keys of one document say about each other.
type repeats struct {
	// losers has the entries that lost to a winner, in the order of the text, and byMap has the repeats of each map.
	losers map[*syntax.Node][]*syntax.Node
	byMap  map[*syntax.Node][]syntax.Override
	// holders has the values with a repeat in them, at any depth.
	holders map[*syntax.Node]bool
	// runTogether has the items of lists that seem to be two.
	runTogether map[*syntax.Node]bool
}

func findRepeats(doc *syntax.Document) (r repeats) {
	if len(doc.Overrides) == 0 {
		return r
	}
	r.losers, r.byMap = map[*syntax.Node][]*syntax.Node{}, map[*syntax.Node][]syntax.Override{}
	r.holders, r.runTogether = map[*syntax.Node]bool{}, map[*syntax.Node]bool{}
	for _, o := range doc.Overrides {
		if o.Loser.IsMerged() || o.Winner.IsMerged() {
			continue
		}
		r.losers[o.Winner] = append(r.losers[o.Winner], o.Loser)
		r.byMap[o.Loser.Parent] = append(r.byMap[o.Loser.Parent], o)
		for n := o.Loser.Parent; n != nil && !r.holders[n]; n = n.Parent {
			r.holders[n] = true
		}
	}
	for parent, overrides := range r.byMap {
		r.runTogether[parent] = parent.Parent.Type() == syntax.List && lacksDash(parent, overrides)
	}
	return r
}

// lacksDash reports whether an item starts anew, with its first key or its name.
func lacksDash(item *syntax.Node, overrides []syntax.Override) bool {
	differs := func(o syntax.Override) bool { return !syntax.Equal(o.Loser, o.Winner) }
	repeatsOneKey := !slices.ContainsFunc(overrides, func(o syntax.Override) bool { return o.Winner != overrides[0].Winner })
	startsAnew := func(o syntax.Override) bool {
		isFirst := o.Loser == overrides[0].Loser && o.Loser.Key.Start < item.First.Key.Start
		// With sorted keys a container starts with a list, such as env.
		isSplitList := o.Loser.Kind == syntax.List && repeatsOneKey
		return o.Loser.Name() == "name" || isFirst && !isSplitList
	}
	return slices.ContainsFunc(overrides, startsAnew) && slices.ContainsFunc(overrides, differs)
}

// mostJoins keeps the joins of one key, which take a round of repairs each, within the engine's rounds.
const mostJoins = 4

// repairRepeat offers only what loses no entry of a list or a map.
func (w *walker) repairRepeat(f *rule.Fault, o syntax.Override, r repeats) {
	parent, losers := o.Winner.Parent, r.losers[o.Winner]
	// The winner may be a line of a Secret's data that has slipped, and would then be printed as its name.
	namesObject := parent == w.Document.Root || parent.Name() == "metadata"
	mayReveal := namesObject && o.Winner.IsSecret()
	isData := o.Winner.Name() == "data" || o.Winner.Name() == "stringData"

	switch {
	case r.runTogether[parent]:
		f.Message += `; a "-" may be missing before a new item`
	case r.holders[o.Loser]:
		// It has entries that the tree does not show. Its turn comes once they are repaired.
	case !edit.Lacks(o.Winner, o.Loser):
		if !mayReveal {
			f.Repair(rule.Unsafe, "remove the earlier one", edit.Remove(o.Loser))
		}
	case mayReveal && !isData, r.holders[o.Winner]:
	case o.Loser != losers[len(losers)-1], len(losers) > mostJoins:
		// The nearest goes first, so that the items keep their order.
	case HasDirective(o.Loser) || HasDirective(o.Winner):
	case w.canJoin(o.Loser, o.Winner, 0):
		f.Repair(rule.Unsafe, "join the two", edit.Join(o.Loser, o.Winner))
	}
}

// canJoin reports whether two values are parts of one, and not two versions of it.
func (w *walker) canJoin(earlier, later *syntax.Node, depth int) bool {
	const deepest = 32
	isBlank := !later.IsSet() || later.IsEmpty() && later.Kind == earlier.Kind
	switch {
	case depth > deepest:
		return false
	case earlier.First == nil:
		return !earlier.IsScalar() || syntax.Equal(earlier, later)
	case isBlank:
		return w.Form == rule.Object // in a patch it is an instruction
	case earlier.Kind != later.Kind:
		return false
	case earlier.Kind == syntax.List:
		return !edit.Lacks(later, earlier) || !isPositional(later) && !shareIdentity(earlier, later)
	case areAlternatives(earlier, later):
		return false
	}
	twins := later.Finder()
	for entry := range earlier.Children() {
		twin := twins.Get(entry.Name())
		if twin != nil && !w.canJoin(entry, twin, depth+1) {
			return false
		}
	}
	return true
}

// isPositional reports whether a list is one value, in which an item's meaning depends on its place.
func isPositional(list *syntax.Node) bool {
	name := fold(list.Name())
	endsIn := func(word string) bool { return strings.HasSuffix(name, word) }
	words := []string{"command", "cmd", "entrypoint", "args", "arguments", "ipfamilies", "clusterips", "podcidrs"}
	return list.First.IsScalar() && slices.ContainsFunc(words, endsIn)
}

// areAlternatives reports whether two maps choose differently where only one way may be given.
func areAlternatives(earlier, later *syntax.Node) bool {
	name := later.Name()
	takesOne := strings.HasSuffix(name, "Probe") || slices.Contains([]string{"valueFrom", "postStart", "preStop", "backend", "defaultBackend"}, name)
	if !takesOne {
		return false
	}
	one, other := wayIn(earlier), wayIn(later)
	return one != "" && other != "" && one != other
}

func wayIn(choice *syntax.Node) string {
	for entry := range choice.Children() {
		if entry.Kind == syntax.Map {
			return entry.Name()
		}
	}
	return ""
}

// identity is one thing that no two items of a list may have in common.
type identity struct{ key, value string }

func identitiesOf(item *syntax.Node) []identity {
	all := []identity{{value: string(item.AppendCanonical(nil))}}
	// One volume may be mounted twice, so a path goes before a name.
	for _, key := range []string{"mountPath", "devicePath", "name", "key", "ip", "host", "path", "topologyKey"} {
		if value := item.Get(key).Str(); value != "" {
			all = append(all, identity{key, value})
			break
		}
	}
	for _, key := range []string{"port", "containerPort"} {
		if port := item.Get(key).Str(); port != "" {
			all = append(all, identity{key, port + cmp.Or(item.Get("protocol").Str(), "TCP")})
		}
	}
	return all
}

func shareIdentity(earlier, later *syntax.Node) bool {
	taken := map[identity]bool{}
	for item := range earlier.Children() {
		for _, id := range identitiesOf(item) {
			taken[id] = true
		}
	}
	for item := range later.Children() {
		if slices.ContainsFunc(identitiesOf(item), func(id identity) bool { return taken[id] }) {
			return true
		}
	}
	return false
}
