package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// hangsOnUnknown reports whether a fault could go away with some value for a "${…}", or without a part that may be absent.
func (m *member) hangsOnUnknown(f *rule.Fault, release schema.Release) bool {
	doc := m.found.Document
	head := render.HeadOf(doc.Root)
	switch {
	case !m.HasUnknowns && m.MayBeAbsent == nil:
		return false
	case doc.Root == nil:
		// No value can mend what goes wrong before the first variable.
		return doc.Err == nil || doc.Err.Offset >= strings.Index(doc.Text, "${")
	case isUnknown(f.Node), f.Related != nil && m.holdsOpen(f.Related.Node):
		return true
	case looksAtOneValue(f), f.IsOfOneValue:
		return false
	case f.Node.IsKey() && isUnknown(f.Node.Parent), f.Missing != nil && leadsIntoUnknown(f.Node, f.Missing):
		return true
	case !f.IsAbsence() && m.isInOptional(f.Node), f.Rule == rule.DuplicateItem && m.hasOptionalTwin(f.Node):
		return true
	case f.Rule == across.Duplicate:
		return m.MayLack(doc.Root) || isUnknown(doc.Root.At("metadata", "namespace"))
	case f.Stage == rule.Consumer:
		return f.Node.Kind == syntax.List && holdsUnknown(f.Node)
	case f.Stage == rule.Logic:
		return holdsUnknown(f.Node) || holdsUnknown(f.Node.Parent)
	case f.Missing == nil && m.holdsOpen(f.Node):
		return true
	case f.Node.IsScalar() && release.Resource(head.APIVersion, head.Kind) == nil:
		return false // a CRD's schema looks at no neighbour
	case f.Rule == rule.Reference:
		return mayNameUnknown(f.Node, doc.Root)
	case f.Rule == rule.DeadName && mayNameUnknown(f.Node, doc.Root):
		return true
	}
	return m.isUnderOpenSwitch(f)
}

func looksAtOneValue(f *rule.Fault) bool { return f.Stage <= rule.Decode || f.Rule == rule.Enum }

func isUnknown(n *syntax.Node) bool { return n != nil && strings.Contains(n.Text, "${") }

func holdsUnknown(root *syntax.Node) bool {
	for n := range root.All() {
		if isUnknown(n) || isUnknown(n.Key) {
			return true
		}
	}
	return false
}

func leadsIntoUnknown(n *syntax.Node, keys []string) bool {
	for _, key := range keys {
		if n = n.Get(key); isUnknown(n) {
			return true
		}
	}
	return false
}

// isInOptional leaves out the object itself, which is judged as if it were sent.
func (m *member) isInOptional(n *syntax.Node) bool {
	for ; n.Parent != nil; n = n.Parent {
		if m.MayLack(n) {
			return true
		}
	}
	return false
}

// hasOptionalTwin reports whether a value is there once more, in a part that may be absent.
func (m *member) hasOptionalTwin(value *syntax.Node) bool {
	for n := range m.found.Document.Root.All() {
		if n.Name() == value.Name() && syntax.Equal(n, value) && m.isInOptional(n) {
			return true
		}
	}
	return false
}

// holdsOpen reports whether anything in a value is not known, or may be absent.
func (m *member) holdsOpen(root *syntax.Node) bool {
	for n := range root.All() {
		if n != root && m.MayLack(n) {
			return true
		}
	}
	return holdsUnknown(root)
}

// mayNameUnknown looks at what one part of an object can refer to: a selector to its labels, and all else to its named items.
func mayNameUnknown(name, root *syntax.Node) bool {
	isInSelector := slices.Contains(syntax.StepsTo(name), "selector")
	namesContainer := name.IsKey() || name.Name() == "containerName"
	for n := range root.Get("spec").All() {
		switch n.Name() {
		case "labels":
			if isInSelector && mayHaveLabel(n, name) {
				return true
			}
		case "containers", "initContainers":
			if namesContainer && hasUnknownName(n) {
				return true
			}
		case "volumes", "volumeClaimTemplates", "ports", "resourceClaims":
			if !isInSelector && hasUnknownName(n) {
				return true
			}
		}
	}
	return false
}

// mayHaveLabel takes an entry of a selector, or one of its expressions.
func mayHaveLabel(labels, wanted *syntax.Node) bool {
	if wanted.Key == nil || isUnknown(wanted.Key) {
		return holdsUnknown(labels) || isUnknown(wanted.Key)
	}
	hasUnknownKey := labels.HasChild(func(label *syntax.Node) bool { return isUnknown(label.Key) })
	return hasUnknownKey || isUnknown(labels) || isUnknown(labels.Get(wanted.Name()))
}

func hasUnknownName(list *syntax.Node) bool {
	return isUnknown(list) || list.HasChild(func(item *syntax.Node) bool {
		return isUnknown(item) || isUnknown(item.Get("name")) || isUnknown(item.At("metadata", "name"))
	})
}
