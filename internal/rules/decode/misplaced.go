package decode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// home is a place where a key could stand.
type home struct {
	// node is the nearest map or null that is there, and keys lead from it to the new entry.
	node *syntax.Node
	keys []string
	// field is the entry beside the misplaced key that leads there. It is nil for a place that is further out, or not there.
	field *syntax.Node
	// name is for a message.
	name string
	// isGuess is set where the key would fit into any map of its sort.
	isGuess bool
}

func (h home) isThere() bool { return len(h.keys) == 1 }
func (h home) isTaken() bool { return h.isThere() && h.node.Get(h.keys[0]) != nil }

// precedes reports whether the key follows the home, with no field between them.
func (h home) precedes(entry *syntax.Node, t *schema.Type) bool {
	return h.field != nil && slippedFrom(h.field, entry, t)
}

// hasLost reports whether the home has nothing in it, and the key follows it.
func (h home) hasLost(entry *syntax.Node, t *schema.Type) bool {
	return !h.field.IsSet() && h.precedes(entry, t)
}

// misplaced offers to move a key to where the schema has it, one level up or down. It reports whether there is such a place.
func (w *walker) misplaced(f *rule.Fault, entry *syntax.Node, t *schema.Type) bool {
	isPatchOnWire := w.Wire && w.Form != rule.JSONPatch
	if !w.MayReshape() && !isPatchOnWire || w.Resource == nil || !entry.IsSet() {
		return false
	}
	all := append(w.homesAbove(entry), homesBelow(entry, t)...)
	inFreeMaps := freeHomes(entry, t)
	mayBeEntry := len(all) > 0 && slices.ContainsFunc(inFreeMaps, func(h home) bool { return h.precedes(entry, t) })
	if len(all) == 0 {
		all = inFreeMaps
	}
	if len(all) == 0 {
		return false
	}
	free := likeliest(slices.DeleteFunc(slices.Clone(all), home.isTaken))
	if len(free) == 0 {
		f.Message += "; " + all[0].name + " has such a field, and that is set too"
		return true
	}

	chosen, isFound := oneHome(free, entry)
	f.Message += "; it belongs under " + namesOf(free)
	f.Home = chosen.node
	leavesEmptyItem := entry.Parent.Key == nil && entry.Parent.Len() == 1
	if isFound && !leavesEmptyItem && w.MayReshape() {
		mayBeDuplicate := slices.ContainsFunc(all, home.isTaken) && !chosen.hasLost(entry, t)
		hasRival := len(free) > 1 || mayBeEntry || mayBeDuplicate
		isCertain := !hasRival && !chosen.isGuess && !w.mayWiden(entry, chosen)
		f.Repair(rule.SafeIf(isCertain), "move it under "+chosen.name, edit.Move(entry, chosen.node, chosen.keys...))
	}
	return true
}

// likeliest prefers the maps that are there to those that would have to be made.
func likeliest(homes []home) []home {
	if !slices.ContainsFunc(homes, home.isThere) {
		return homes
	}
	return slices.DeleteFunc(homes, func(h home) bool { return !h.isThere() })
}

// oneHome takes the only home, or else the one that ends right above the key, as after a slip of the indentation.
func oneHome(homes []home, entry *syntax.Node) (chosen home, isFound bool) {
	if len(homes) == 1 {
		return homes[0], true
	}
	for _, h := range homes {
		endsAbove := h.field != nil && h.field.Next == entry && (h.node == h.field || h.node.Next == nil)
		if endsAbove && entry.Parent.Style == syntax.Block && !h.isGuess {
			return h, true
		}
	}
	return homes[0], false
}

func namesOf(homes []home) string {
	var names []string
	for _, h := range homes {
		names = append(names, h.name)
	}
	return rule.OneOf(slices.Compact(names))
}

func (w *walker) homesAbove(entry *syntax.Node) []home {
	if entry.Parent == w.Node {
		return nil
	}
	outer := entry.Parent.Parent
	if outer.Kind == syntax.List {
		outer = outer.Parent
	}
	field := w.typeOf(outer).Field(entry.Name())
	if field == nil || !hasShapeOf(entry, field.Type) || field.Name == "status" {
		return nil
	}
	name := rule.Label(outer)
	if outer == w.Node {
		name = "the " + w.Kind + " itself"
	}
	return []home{{node: outer, keys: []string{entry.Name()}, name: name}}
}

// mayBeField reports whether a number or a boolean in a free map is just what a field wants, one or two levels further out.
func (w *walker) mayBeField(entry *syntax.Node) bool {
	if w.Resource == nil || w.Form != rule.Object {
		return false
	}
	if entry.Key == nil || w.typeOf(entry.Parent).Kind != schema.Map {
		return false
	}
	for outer, levels := entry.Parent, 0; outer != w.Node && levels < 2; levels++ {
		outer = outer.Parent
		field := w.typeOf(outer).Field(entry.Name())
		if field == nil || field.Name == "generation" || outer.Get(field.Name) != nil {
			continue
		}
		switch field.Type.Kind {
		case schema.Bool:
			return entry.Kind == syntax.Bool
		case schema.Int32, schema.Int64, schema.IntOrString:
			return entry.Kind == syntax.Int
		}
	}
	return false
}

// typeOf gives an empty type for a node that the schema does not describe.
func (w *walker) typeOf(n *syntax.Node) *schema.Type {
	if n == w.Node {
		return w.Resource.Type
	}
	outer := w.typeOf(n.Parent)
	if field := outer.Field(n.Name()); field != nil {
		return field.Type
	}
	return cmp.Or(outer.Elem, &schema.Type{})
}

func homesBelow(entry *syntax.Node, t *schema.Type) (homes []home) {
	key := entry.Name()
	for _, field := range t.Fields {
		inner, isList := field.Type, field.Type.Kind == schema.List
		if isList {
			inner = inner.Elem
		}
		wanted := inner.Field(key)
		if wanted == nil || !hasShapeOf(entry, wanted.Type) || field.Name == "status" {
			continue
		}

		switch sibling := entry.Parent.Get(field.Name); {
		case isList:
			for item := range sibling.Children() {
				if item.Kind == syntax.Map && sibling.Kind == syntax.List {
					homes = append(homes, home{node: item, keys: []string{key}, field: sibling, name: "an item of " + field.Name})
				}
			}
		case sibling == nil:
			homes = append(homes, home{node: entry.Parent, keys: []string{field.Name, key}, name: field.Name})
		case sibling.Kind == syntax.Map, sibling.Kind == syntax.Null:
			homes = append(homes, home{node: sibling, keys: []string{key}, field: sibling, name: field.Name})
		}
	}
	return homes
}

// freeHomes is for a key that may be a label or the like, which has slipped out of its map.
func freeHomes(entry *syntax.Node, t *schema.Type) (homes []home) {
	if meant, _ := nearestField(entry.Name(), t); meant != nil || !entry.IsScalar() {
		return nil
	}
	key := entry.Name()
	if t.Field("matchLabels") != nil && entry.Parent.Get("matchLabels") == nil {
		return []home{{node: entry.Parent, keys: []string{"matchLabels", key}, name: "matchLabels"}}
	}

	for sibling := range entry.Parent.Children() {
		field := t.Field(sibling.Name())
		isFreeMap := field != nil && field.Type.Kind == schema.Map && hasShapeOf(entry, field.Type.Elem)
		if isFreeMap && (sibling.Kind == syntax.Map || sibling.Kind == syntax.Null) {
			isGuess := sibling.First != nil && sibling.Name() != "matchLabels"
			homes = append(homes, home{node: sibling, keys: []string{key}, field: sibling, name: sibling.Name(), isGuess: isGuess})
		}
	}

	// A map with nothing in it has probably lost its entries.
	isFilled := func(h home) bool { return h.node.IsSet() }
	emptied := slices.DeleteFunc(slices.Clone(homes), isFilled)
	if len(emptied) > 0 {
		homes = emptied
	}
	// A key far below the map is more likely a field that does not exist.
	return slices.DeleteFunc(homes, func(h home) bool { return len(homes) == 1 && !slippedFrom(h.node, entry, t) })
}

// slippedFrom reports whether no field stands between a map and a key below it.
func slippedFrom(above, entry *syntax.Node, t *schema.Type) bool {
	next := above.Next
	for next != nil && next != entry && t.Field(next.Name()) == nil {
		next = next.Next
	}
	return next == entry
}

// hasShapeOf goes by the shape alone. A scalar of the wrong type is repaired once it stands in its place.
func hasShapeOf(n *syntax.Node, t *schema.Type) bool {
	switch t.Kind {
	case schema.Any, schema.Union:
		return true
	case schema.List:
		return n.Kind == syntax.List
	case schema.Map:
		return n.Kind == syntax.Map
	case schema.Object:
		return n.Kind == syntax.Map && (n.First == nil || t.Open || knownKeys(n, t) > 0)
	}
	return n.IsScalar()
}

func knownKeys(n *syntax.Node, t *schema.Type) (count int) {
	for entry := range n.Children() {
		if t.Field(entry.Name()) != nil {
			count++
		}
	}
	return count
}

// mayWiden reports whether a move could let a selector or a policy match more. One more label to match never does.
func (w *walker) mayWiden(entry *syntax.Node, to home) bool {
	if to.name == "matchLabels" {
		return false
	}
	return w.decidesWho(entry.Parent) || w.decidesWho(to.node)
}

// decidesWho reports whether a value lies in a selector, or in the rules of a kind that grants or denies.
func (w *walker) decidesWho(n *syntax.Node) bool {
	isOfKind := func(word string) bool { return strings.Contains(w.Kind, word) }
	if slices.ContainsFunc([]string{"Policy", "Role", "Webhook", "FlowSchema"}, isOfKind) {
		return !strings.HasPrefix(pathOf(n, w.Node), ".metadata") && n != w.Node
	}
	for ; n != w.Node; n = n.Parent {
		if isSelector(n) || strings.HasSuffix(n.Name(), "ffinity") || n.Name() == "tolerations" {
			return true
		}
	}
	return false
}

// strayInMap reports an entry of a free map that is a field of the object around that, such as annotations among the labels.
func (w *walker) strayInMap(entry *syntax.Node, t *schema.Type) bool {
	holdsScalars := t.Elem.Kind != schema.Any && t.Elem.Kind < schema.Object
	isFreeMap := t.Kind == schema.Map && holdsScalars
	if !isFreeMap || !w.MayReshape() || w.Resource == nil {
		return false
	}
	if entry.Name() == "matchLabels" && entry.Kind == syntax.Map {
		f := w.wrongType(entry, "a string")
		f.Message += "; this selector takes the labels themselves"
		if entry.Parent.Len() == 1 {
			f.Repair(rule.Safe, "take the labels out of it", edit.Lift(entry.Parent))
		}
		return true
	}
	if w.homesAbove(entry) == nil {
		return false
	}
	return w.misplaced(w.wrongType(entry, "a single value"), entry, t)
}
