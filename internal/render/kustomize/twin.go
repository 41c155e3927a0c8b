package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// wayTo gives the nodes from below the root down to a value.
func wayTo(n *syntax.Node) (way []*syntax.Node) {
	for ; n.Parent != nil; n = n.Parent {
		way = append(way, n)
	}
	slices.Reverse(way)
	return way
}

// twinOf follows a way of the output through a source, or gives nil. An index says little, since patches reorder lists.
func twinOf(source *syntax.Node, way []*syntax.Node) *syntax.Node {
	for _, n := range way {
		switch {
		case source.Type() != n.Parent.Kind:
			return nil
		case source.Kind == syntax.Map:
			source = entryLike(source, n)
		default:
			source = itemLike(source, n)
		}
	}
	return source
}

// entryLike allows for keys such as `on`, which kustomize and kubectl read differently.
func entryLike(source, n *syntax.Node) *syntax.Node {
	if entry := source.Get(n.Name()); entry != nil || syntax.Resolve(n.Name()) != syntax.Bool {
		return entry
	}
	return source.Get(strconv.FormatBool(new(syntax.Parser).YAML(n.Name()).Root.True()))
}

// mergeKeys are those by which patches tell the items of a list apart. The first that an item has counts.
var mergeKeys = []string{"mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey"}

// decisive outweighs any count of equal values.
const decisive = 1 << 20

func itemLike(list, item *syntax.Node) (best *syntax.Node) {
	most, isAligned := 0, list.Len() == item.Parent.Len()
	for candidate := range list.Children() {
		score := 2 * (likeness(candidate, item) + identity(candidate, item))
		isPlausible := score > 0 || score == 0 && isAligned
		if isPlausible && candidate.Index == item.Index {
			score++
		}
		if score > most {
			best, most = candidate, score
		}
	}
	return best
}

// identity is positive for two items with the same merge key, and negative where those differ.
func identity(source, output *syntax.Node) int {
	for _, key := range mergeKeys {
		written, printed := source.Get(key), output.Get(key)
		switch {
		case !written.IsScalar() || !printed.IsScalar():
		case agrees(written, printed):
			return decisive
		case isKin(written.Text, printed.Text):
			return 0
		default:
			return -decisive
		}
	}
	return 0
}

// isKin reports whether a name may have become another, by a prefix, a hash or a variable.
func isKin(written, printed string) bool {
	return strings.Contains(written, "$") || strings.Contains(printed, written+"-") || strings.Contains(printed, "-"+written)
}

// likeness counts the values that two trees have in the same places.
func likeness(source, output *syntax.Node) (count int) {
	if source.Type() != output.Type() || source.IsScalar() {
		if agrees(source, output) {
			return 1
		}
		return 0
	}
	entries, item := output.Finder(), output.First
	for child := range source.Children() {
		if source.Kind == syntax.Map {
			count += likeness(child, entries.Get(child.Name()))
		} else if item != nil {
			count += likeness(child, item)
			item = item.Next
		}
	}
	return count
}

// agrees reports whether two scalars are written alike, whatever has become of their quotes.
func agrees(source, output *syntax.Node) bool {
	return source.IsScalar() && output.IsScalar() && (source.Text == output.Text || syntax.Equal(source, output))
}
