package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// hangsOnUnknown reports whether some value of a document's "${…}" could make a fault go away.
func hangsOnUnknown(doc *syntax.Document, f *rule.Fault, release schema.Release) bool {
	head := render.HeadOf(doc.Root)
	switch {
	case doc.Root == nil:
		// No value can mend what goes wrong before the first variable.
		return doc.Err == nil || doc.Err.Offset >= strings.Index(doc.Text, "${")
	case isUnknown(f.Node), f.Related != nil && holdsUnknown(f.Related.Node):
		return true
	case looksAtOneValue(f):
		return false
	case f.Stage == rule.Consumer:
		return f.Node.Kind == syntax.List && holdsUnknown(f.Node)
	case f.Stage == rule.Logic:
		return holdsUnknown(f.Node) || holdsUnknown(f.Node.Parent)
	case f.Missing == nil && holdsUnknown(f.Node):
		return true
	case f.Node.IsScalar() && release.Resource(head.APIVersion, head.Kind) == nil:
		return false // a CRD's schema looks at no neighbour
	case f.Rule == rule.Reference:
		return holdsUnknownName(doc.Root)
	}
	return isUnderUnknownSwitch(f.Node)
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

// holdsUnknownName looks at what one part of an object can refer to: its labels, volumes and ports.
func holdsUnknownName(root *syntax.Node) bool {
	for n := range root.Get("spec").All() {
		isNamed := slices.Contains([]string{"labels", "volumes", "volumeClaimTemplates", "ports", "resourceClaims"}, n.Name())
		if isNamed && holdsUnknown(n) {
			return true
		}
	}
	return false
}

// isUnderUnknownSwitch looks around and above a value for a field that decides which others are allowed, such as a Service's type.
func isUnderUnknownSwitch(n *syntax.Node) bool {
	for ; n != nil; n = n.Parent {
		for entry := range n.Children() {
			isWhole := strings.HasPrefix(entry.Text, "${") && strings.HasSuffix(entry.Text, "}")
			isNoSwitch := n.Name() == "metadata" || slices.Contains([]string{"name", "image", "value", "replicas"}, entry.Name())
			if isWhole && !isNoSwitch {
				return true
			}
		}
	}
	return false
}
