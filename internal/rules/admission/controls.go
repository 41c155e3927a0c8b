package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const registration = "admissionregistration.k8s.io/v1"

var (
	namespaceKind = schema.TypeName{APIVersion: "v1", Kind: "Namespace"}
	serviceKind   = schema.TypeName{APIVersion: "v1", Kind: "Service"}
	rangeKind     = schema.TypeName{APIVersion: "v1", Kind: "LimitRange"}
	quotaKind     = schema.TypeName{APIVersion: "v1", Kind: "ResourceQuota"}
	priorityKind  = schema.TypeName{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"}
	runtimeKind   = schema.TypeName{APIVersion: "node.k8s.io/v1", Kind: "RuntimeClass"}
	storageKind   = schema.TypeName{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass"}
	policyKind    = schema.TypeName{APIVersion: registration, Kind: "ValidatingAdmissionPolicy"}
	bindingKind   = schema.TypeName{APIVersion: registration, Kind: "ValidatingAdmissionPolicyBinding"}
)

// controls reads those of a cluster.
type controls struct {
	cluster rule.Cluster
	release schema.Release
}

// resource gives nil for a kind that the release lacks.
func (c controls) resource(kind schema.TypeName) *schema.Resource {
	return c.release.Resource(kind.APIVersion, kind.Kind)
}

func (c controls) namespaceOf(kind *schema.Resource, written string) string {
	if !kind.Namespaced {
		return ""
	}
	return cmp.Or(written, c.cluster.Namespace())
}

// list gives one control for each name.
func (c controls) list(kind schema.TypeName, namespace string) []rule.Control {
	if resource := c.resource(kind); resource != nil {
		return c.listOf(resource, namespace)
	}
	return nil
}

// listOf is list for a kind that may be a custom one. The list is shared.
func (c controls) listOf(kind *schema.Resource, namespace string) []rule.Control {
	all := c.cluster.List(kind, namespace)
	if len(all) < 2 {
		return all
	}
	return readFor(c, typeOf(kind), namespace, func() []rule.Control { return agreed(all) })
}

// agreed makes one of all namesakes. It is doubtful where they differ.
func agreed(all []rule.Control) (controls []rule.Control) {
	type address struct{ namespace, name string }
	for _, namesakes := range batch.By(all, func(c rule.Control) address { return address{c.Namespace, c.Name} }) {
		namesakes = surest(namesakes)
		one := namesakes[0]
		if slices.ContainsFunc(namesakes[1:], func(other rule.Control) bool { return !hasSameContent(one.Node, other.Node) }) {
			one.Standing = rule.Doubtful
		}
		controls = append(controls, one)
	}
	return controls
}

// surest lets those that are surely in the cluster speak for their namesakes from elsewhere.
func surest(namesakes []rule.Control) []rule.Control {
	best := rule.Doubtful
	for _, c := range namesakes {
		best = min(best, c.Standing)
	}
	return slices.DeleteFunc(slices.Clone(namesakes), func(c rule.Control) bool { return c.Standing != best })
}

func hasSameContent(a, b *syntax.Node) bool {
	for entry := range a.Children() {
		other := b.Get(entry.Name())
		if entry.Name() != "metadata" && (other == nil || !syntax.Equal(entry, other)) {
			return false
		}
	}
	return a.Len() == b.Len()
}

// readOnce makes something of a control, once for each type.
func readOnce[T any](c rule.Control, work func() T) T {
	return parallel.ReadValue(c.Readings, struct{}{}, work)
}

// kindIn is a key for what holds of all objects of a kind in a namespace.
type kindIn struct {
	kind      schema.TypeName
	namespace string
}

// readFor works something out once for a cluster.
func readFor[T any](c controls, kind schema.TypeName, namespace string, work func() T) T {
	readings, key := c.cluster.Readings(), kindIn{kind, namespace}
	if !parallel.HasRead[T](readings, key) {
		// The key outlives the text that it was cut from.
		key = kindIn{schema.TypeName{APIVersion: strings.Clone(kind.APIVersion), Kind: strings.Clone(kind.Kind)}, strings.Clone(namespace)}
	}
	return parallel.ReadValue(readings, key, work)
}

// typed is a control with its value as the server stores it.
type typed[T any] struct {
	rule.Control
	value *T
}

// listTyped makes a control doubtful, and gives it a zero value, if that does not fit its type. The list is shared.
func listTyped[T any](c controls, kind schema.TypeName, namespace string) []typed[T] {
	return readFor(c, kind, namespace, func() (all []typed[T]) {
		for _, control := range c.list(kind, namespace) {
			value := readOnce(control, func() *T { return decoded[T](control.Node, c.resource(kind), c.release) })
			if value == nil {
				control.Standing, value = rule.Doubtful, new(T)
			}
			all = append(all, typed[T]{control, value})
		}
		return all
	})
}

func named[T any](all []typed[T], name string) (typed[T], bool) {
	i := slices.IndexFunc(all, func(c typed[T]) bool { return c.Name == name })
	if i < 0 {
		return typed[T]{}, false
	}
	return all[i], true
}

// decoded has the server's defaults. It is nil where a value has the wrong type.
func decoded[T any](written *syntax.Node, resource *schema.Resource, release schema.Release) *T {
	value := new(T)
	text, err := stored.SeenJSON(written, resource, release)
	if err != nil || json.Unmarshal(text, value) != nil {
		return nil
	}
	return value
}

// read leaves a value as it is where a node does not fit it.
func read[T any](n *syntax.Node, value *T) {
	if n != nil {
		text, _ := n.AppendJSON(nil) // then nothing fits
		_ = json.Unmarshal(text, value)
	}
}

// partOf gives the nearest written value to a field of a control.
func partOf(c rule.Control, role string, steps ...string) cause {
	if c.Node == nil {
		return cause{Control: c}
	}
	return cause{c, placeOf(c.Node, steps...).node, role}
}

// title names a control in a message.
func title(c rule.Control) string {
	if c.Place == nil {
		return fmt.Sprintf("the cluster's %s %q", c.Kind, rule.Shorten(c.Name))
	}
	return fmt.Sprintf("the %s %q", c.Kind, rule.Shorten(c.Name))
}
