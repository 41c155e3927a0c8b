package update

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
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
	key := mergeKeyOf(p.name)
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

// mergeKeyOf is for the lists of a Pod to which admission adds its own items.
func mergeKeyOf(list string) string {
	switch list {
	case "containers", "initContainers", "env", "volumes", "imagePullSecrets":
		return "name"
	case "volumeMounts":
		return "mountPath"
	}
	return ""
}

// valueOf gives the same text for scalars that the server reads as the same, and "" for a zero.
func valueOf(n *syntax.Node, t *schema.Type) string {
	text := n.Str()
	if number, isWhole := n.Int(); isWhole {
		text = strconv.FormatInt(number, 10)
	}
	switch {
	case t.Kind == schema.Quantity:
		if amount, isValid := decode.ParseQuantity(strings.TrimSpace(text)); isValid && !amount.IsZero() {
			return strconv.FormatFloat(amount.AsApproximateFloat64(), 'g', 14, 64)
		}
		return ""
	case t.Kind == schema.Bytes:
		return decoded(text)
	case n.True():
		return "true"
	case n.Type() == syntax.Bool, n.IsNumber() && text == "0":
		return ""
	}
	return text
}

func decoded(text string) string {
	bytes, _ := base64.StdEncoding.DecodeString(text) // what is no base64 has a finding of its own
	return string(bytes)
}
