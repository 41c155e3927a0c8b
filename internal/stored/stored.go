// Package stored turns an object as it is written into the one that the API server would store:
// with its defaults, without what the server cannot tell from absent, and with one spelling for each value.
//
// It fills in nothing that hangs on the cluster, such as an address that is allocated or what admission adds.
// It keeps what the server would refuse, and the fields behind a feature gate.
package stored

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Object is one as the server would store it. Its texts are views of the written tree's, and live as long as those.
type Object struct {
	Root *syntax.Node

	written map[*syntax.Node]*syntax.Node
	follows map[*syntax.Node]*syntax.Node
	lists   map[*syntax.Node]List
}

// Of leaves the written tree as it is. Without a resource, only the metadata is known, and nulls are dropped.
func Of(written *syntax.Node, resource *schema.Resource, release schema.Release) *Object {
	return build(written, resource, release, resource == nil)
}

// OfPatch is Of for what is applied over an object that exists. A null then takes a key out of a map, where a create stores a zero.
func OfPatch(written *syntax.Node, resource *schema.Resource, release schema.Release) *Object {
	return build(written, resource, release, true)
}

func build(written *syntax.Node, resource *schema.Resource, release schema.Release, dropsNulls bool) *Object {
	if !slices.Contains(schema.Releases(), release) {
		release = schema.Newest()
	}
	o := &Object{
		written: make(map[*syntax.Node]*syntax.Node, sizeOf(written)),
		follows: map[*syntax.Node]*syntax.Node{},
		lists:   map[*syntax.Node]List{},
	}
	b := builder{Object: o, release: release, dropsNulls: dropsNulls}
	if written == nil {
		return o
	}
	t := typeOf(resource, release)
	o.Root = b.value(written, t)
	if t.Name == "PersistentVolumeClaim" {
		claim(part{&b, o.Root, t})
	}
	dropUnsettable(o.Root, resource)
	return o
}

// Written gives the node of the written tree that a stored node comes from, or nil for one that the server has filled in.
func (o *Object) Written(n *syntax.Node) *syntax.Node {
	if n.IsKey() {
		if entry := o.written[n.Parent]; entry != nil {
			return entry.Key
		}
	}
	return o.written[n]
}

// Follows gives the stored node from which the server has derived n, as it does a targetPort from a port, or nil.
func (o *Object) Follows(n *syntax.Node) *syntax.Node { return o.follows[n] }

func sizeOf(n *syntax.Node) (count int) {
	for range n.All() {
		count++
	}
	return count
}

func typeOf(resource *schema.Resource, release schema.Release) *schema.Type {
	if resource != nil {
		return resource.Type
	}
	return &schema.Type{Kind: schema.Object, Open: true, Fields: []schema.Field{{Name: "metadata", Type: release.ObjectMeta()}}}
}

// dropUnsettable takes out what the server sets for itself, whatever it is sent.
func dropUnsettable(root *syntax.Node, resource *schema.Resource) {
	metadata := root.Get("metadata")
	remove(metadata, "creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid")
	if resource != nil && !resource.Namespaced && !resource.ScopeUnknown {
		remove(metadata, "namespace")
	}
	removeRepeats(metadata.Get("ownerReferences"))
	if metadata.IsEmpty() {
		remove(root, "metadata")
	}
	if resource != nil && ignoresStatus(resource) {
		remove(root, "status")
	}
}

func ignoresStatus(resource *schema.Resource) bool {
	isBuiltin := resource.Type.Custom == nil
	return resource.IgnoresStatus || isBuiltin && resource.Type.Field("status") != nil
}
