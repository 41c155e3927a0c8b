package decode

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	refusedEmpty = &rule.Rule{
		Name:    "refused-empty",
		Summary: "An empty map or list stands where only its absence is harmless",
		Problem: "Generated clients write every collection, empty or not. Most such empties do no harm and many carry meaning, so " +
			"only the few that the server trips over are removed. A Pod's own `resources: {}` gets a warning: it makes the Pod BestEffort.",
		Server:  "Refuses the object with 403 or 422. Some empties it refuses only in an update or in server-side apply.",
		Example: rule.Example{Before: rule.PodWith("overhead: {}"), After: rule.PodWith()},
	}
	emptyShape = &rule.Rule{
		Name:    "empty-shape",
		Summary: "`{}` stands for an empty list, or `[]` for an empty map",
		Problem: "PHP, Lua and the defaults of many charts do not tell the two apart. In a selector or a policy the fix is unsafe, " +
			"since an empty one may stand for everything or for nothing.",
		Server:  "Refuses the object with 400.",
		Example: rule.Example{Before: rule.PodWith("tolerations: {}"), After: rule.PodWith("tolerations: []")},
	}
	nullValue = &rule.Rule{
		Name:    "null-value",
		Summary: "A map value or a list item is null",
		Problem: "A template had nothing to put there. Removing it is unsafe, since `kubectl apply` reads a null as a deletion.",
		Server:  "Stores an empty string, a zero or an empty object in its place. In a NetworkPolicy that is a rule that allows everything.",
		Example: rule.Example{Before: rule.ConfigMap("mode: fast", "ticket:"), After: rule.ConfigMap("mode: fast")},
	}
)

// isPatch reports whether nulls and empties are instructions that have to stay.
func (w *walker) isPatch() bool { return w.Form > rule.Apply }

func (w *walker) wrongShape(n *syntax.Node, t *schema.Type) {
	wanted, empty := "a map", "{}"
	if t.Kind == schema.List {
		wanted, empty = "a list", "[]"
	}
	if !n.IsEmpty() {
		f := w.wrongType(n, wanted)
		if n.Kind == syntax.Map && n.Style == syntax.Block {
			f.Message += `; its items start with "- "`
		}
		w.reshape(f, n, t)
		return
	}
	f := w.undecodable(emptyShape, n, "%s is %s, and the server wants %s", rule.Label(n), rule.Show(n), wanted)
	if w.Form == rule.Object {
		f.Replace(rule.SafeIf(!w.emptyDecides(n, t)), empty)
		f.Fix.OrRemove = true
	}
}

// emptyDecides reports whether an empty value can mean "all" where its author meant "none", or the reverse.
func (w *walker) emptyDecides(n *syntax.Node, t *schema.Type) bool {
	switch {
	case n.Name() == "nodeSelector" && t.Kind == schema.Map:
		return false // every chart has an empty one, for "any node"
	case isSelector(n), t.Field("matchLabels") != nil:
		return true
	case isSelector(n.Parent), isSelector(n.Parent.Parent) && n.Parent.Key == nil:
		return !hasContent(n.Parent) // other terms keep it narrow
	case t.Kind == schema.Object && n.Key == nil:
		return true // an empty item is a rule or a term that matches everything
	case strings.Contains(w.Kind, "Policy") && !strings.HasPrefix(pathOf(n, w.Node), ".metadata"):
		return true
	}
	isFilter := slices.Contains([]string{"resourceNames", "loadBalancerSourceRanges", "match", "matches", "from", "to"}, n.Name())
	return isFilter || w.isPodResources(n)
}

func isSelector(n *syntax.Node) bool {
	return strings.HasSuffix(strings.TrimSuffix(n.Name(), "s"), "elector")
}

func hasContent(n *syntax.Node) bool {
	for child := range n.Children() {
		if child.IsScalar() || child.First != nil {
			return true
		}
	}
	return false
}

func (w *walker) null(n *syntax.Node, t *schema.Type) {
	takesNull := t.Custom != nil && (t.Custom.Nullable || t.Custom.Default != nil)
	if w.Form != rule.Object || t.Kind == schema.Any || takesNull {
		return
	}
	var f *rule.Fault
	switch {
	case t.Custom != nil && n.Key == nil:
		f = w.undecodable(nullValue, n, "%s is null, which the schema does not allow", rule.Label(n))
	case t.Custom != nil:
		f = w.Warnf(nullValue, n, "%s is null, which a create drops and server-side apply refuses", rule.Label(n))
	default:
		f = w.Warnf(nullValue, n, "%s is null, which the server reads as %s", rule.Label(n), zeroOf(t))
	}
	f.Remove(rule.Unsafe)
	f.Fix.TakesEmptyText = t.Kind == schema.String || t.Kind == schema.Bytes
}

func zeroOf(t *schema.Type) string {
	switch {
	case strings.HasPrefix(t.Name, "NetworkPolicy") && t.Name != "NetworkPolicyPeer":
		return "{}, and that allows everything"
	case t.Kind == schema.String || t.Kind == schema.Bytes:
		return "an empty string"
	case t.Kind >= schema.Object:
		return "an empty item"
	}
	return "zero"
}

func (w *walker) empty(n *syntax.Node, t *schema.Type) {
	isBuiltin := w.Resource != nil && t.Custom == nil
	if w.isPatch() || n.Key == nil || !isBuiltin {
		return
	}
	path := pathOf(n, w.Node)
	switch {
	case w.refusesEmpty(n, t, path):
		// A person who lists no way to scale down may want none, and the default policies allow it.
		mayForbid := path == ".spec.behavior.scaleDown.policies" && !w.Wire
		f := w.invalid(refusedEmpty, n, "the server refuses an empty %s here, and takes the object without it", rule.Label(n))
		f.Remove(rule.SafeIf(!mayForbid))
	case path == ".metadata.managedFields" && (!w.Wire || w.Form == rule.Apply):
		w.Warnf(refusedEmpty, n, "server-side apply refuses an empty managedFields").Remove(rule.Safe)
	case path == ".parameters" && w.Kind == "StorageClass":
		w.Warnf(refusedEmpty, n, "the server takes empty parameters once, and then refuses every update").Remove(rule.Safe)
	case w.isPodResources(n) && w.Form == rule.Object:
		w.Warnf(refusedEmpty, n, "a Pod's own empty resources make it BestEffort, whatever its containers ask for").Remove(rule.Unsafe)
	}
}

// pathOf gives the last keys on the way to n, such as ".spec.volumes.ephemeral", without indexes.
func pathOf(n, root *syntax.Node) (path string) {
	for steps := 0; n != root && n != nil && steps < 16; steps++ {
		if n.Key != nil {
			path = "." + n.Name() + path
		}
		n = n.Parent
	}
	return path
}

func (w *walker) isPodResources(n *syntax.Node) bool {
	return n.Name() == "resources" && n.Parent.Get("containers") != nil && w.Release >= 34
}

func (w *walker) refusesEmpty(n *syntax.Node, t *schema.Type, path string) bool {
	if w.Kind == "CustomResourceDefinition" {
		return t.Kind != schema.Object && refusedInCRD(n)
	}
	if _, field, found := strings.Cut(path, ".ephemeral.volumeClaimTemplate.metadata."); found {
		return field == "finalizers" || field == "ownerReferences" || field == "managedFields"
	}
	if _, field, found := strings.Cut(path, ".ephemeralContainers."); found {
		return w.refusedInEphemeralContainer(field)
	}
	switch n.Name() {
	case "overhead":
		return w.Kind == "Pod"
	case "supplementalGroups":
		return n.Parent.Parent.At("os", "name").Str() == "windows" && w.Release >= 24
	case "claims":
		return w.isPodResources(n.Parent)
	case "policies":
		return strings.HasPrefix(path, ".spec.behavior.")
	}
	return false
}

func (w *walker) refusedInEphemeralContainer(field string) bool {
	switch field {
	case "ports", "resources.limits", "resources.requests":
		return true
	case "resizePolicy":
		return w.Release >= 33
	case "resources.claims":
		return w.Release >= 34
	}
	return false
}

func refusedInCRD(n *syntax.Node) bool {
	holder := n.Parent
	isRoot := func(schema *syntax.Node) bool {
		return schema.Name() == "openAPIV3Schema" && schema.Parent.Name() == "schema"
	}
	rootWithStatus := isRoot(holder) && holder.Parent.Parent.At("subresources", "status").IsSet()
	rootMetadata := holder.Name() == "metadata" && isRoot(holder.Parent.Parent)
	inIntOrString := holder.Parent.Name() == "anyOf" && holder.Parent.Parent.Get("x-kubernetes-int-or-string").True()
	switch n.Name() {
	case "dependencies":
		return true
	case "definitions", "patternProperties", "allOf", "anyOf", "oneOf", "enum":
		return rootWithStatus || inIntOrString
	case "x-kubernetes-list-map-keys":
		return rootWithStatus || rootMetadata || inIntOrString
	case "required", "x-kubernetes-validations":
		return rootMetadata || inIntOrString
	case "properties":
		return inIntOrString
	}
	return false
}
