package update

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// difference gives the first part of a field that has changed, or nil.
// The exceptions are paths below it, such as "containers.image", in which the items of lists have no step.
func (p pair) difference(exceptions ...string) *pair {
	shape := cmp.Or(p.after, p.before).Type()
	isOnOneSide := p.before == nil || p.after == nil
	hasOtherShape := !isOnOneSide && shape >= syntax.Map && shape != p.before.Kind
	// An empty list or map is the same as none, but an empty object behind a pointer is not.
	isThereOrNot := p.keepsZero && p.t.Kind != schema.List && p.t.Kind != schema.Map

	switch {
	case p.before == p.after, p.isUnknown(p.before), p.isUnknown(p.after):
		return nil
	case hasOtherShape, isOnOneSide && isThereOrNot:
		return &p
	case shape == syntax.Map:
		return p.differenceInMap(exceptions)
	case shape == syntax.List:
		return p.differenceInList(exceptions)
	case valueOf(p.before, p.t) != valueOf(p.after, p.t):
		return &p
	}
	return nil
}

// isUnknown also takes the name that Helm gives a release when nobody has named one.
func (c *Change) isUnknown(n *syntax.Node) bool {
	return decode.IsFilledInLater(n.Str()) || c.isStored && strings.Contains(n.Str(), "release-name")
}

func (p pair) differenceInMap(exceptions []string) *pair {
	for entry := range p.entries() {
		if entry.isDropped() || slices.Contains(exceptions, entry.name) {
			continue
		}
		if found := entry.difference(below(entry.name, exceptions)...); found != nil {
			return found
		}
	}
	return nil
}

func below(key string, paths []string) (rests []string) {
	for _, path := range paths {
		if rest, isBelow := strings.CutPrefix(path, key+"."); isBelow {
			rests = append(rests, rest)
		}
	}
	return rests
}

func (p pair) differenceInList(exceptions []string) *pair {
	items := p.items()
	key := p.mergeKey()
	if key != "" && (p.isStored || repeats(p.after, key)) {
		items = p.itemsBy(key)
	}
	for item := range items {
		if found := item.difference(exceptions...); found != nil {
			return found
		}
	}
	return nil
}

// repeats reports whether two items have the same key, of which an apply keeps one.
func repeats(list *syntax.Node, key string) bool {
	seen := map[string]bool{}
	for item := range list.Children() {
		seen[item.Get(key).Str()] = true
	}
	return len(seen) < list.Len()
}

// mergeKey is for the lists of a Pod to which admission adds its own items. It is "" for the others.
func (p pair) mergeKey() string {
	isAddedTo := slices.Contains([]string{"containers", "initContainers", "env", "volumes", "volumeMounts", "imagePullSecrets"}, p.name)
	if keys := stored.ListOf(p.up.t.Name, p.name).Keys; isAddedTo && len(keys) == 1 {
		return keys[0]
	}
	return ""
}

// valueOf gives the same text for scalars that the server reads as the same, and "" for a zero.
func valueOf(n *syntax.Node, t *schema.Type) string {
	if !n.IsScalar() {
		return ""
	}
	if value := stored.Scalar(n, t); !stored.IsZero(value, t) {
		return value.Text
	}
	return ""
}

func decoded(text string) string {
	bytes, _ := base64.StdEncoding.DecodeString(text) // what is no base64 has a finding of its own
	return string(bytes)
}
