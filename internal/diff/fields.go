package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the fields in which two objects differ.

// difference has nodes of the stored trees. Either is nil where the field is not there.
type difference struct {
	before, after *syntax.Node
	path          string
	// isOrder is set on a list whose items have changed places.
	isOrder bool
	// summary stands for the values, if they are too large to show.
	summary        string
	followsVersion bool
}

// compare takes today's release for both, and each side's own CRD if it has one.
func (d *delta) compare() {
	if d.before == nil || d.after == nil {
		return
	}
	resource := d.after.Resource
	d.after.stored = stored.Of(d.after.Node, resource, d.after.Release)
	if d.before.Head.APIVersion != d.after.Head.APIVersion || d.hasNewCRD() {
		resource = cmp.Or(d.before.Resource, resource)
	}
	d.before.stored = stored.Of(d.before.Node, resource, d.after.Release)
	d.walk(d.before.stored.Root, d.after.stored.Root)
	// A controller hashes its Pod template, so any new order there replaces the Pods. That is worth telling if nothing else does it.
	if !d.restartsFor(d.differences) && d.restartsFor(d.shuffled) {
		d.differences = append(d.differences, d.shuffled...)
	}
}

func (d *delta) hasNewCRD() bool {
	before, after := d.before.Resource, d.after.Resource
	return before != nil && after != nil && before.Type != after.Type && !schema.IsBuiltin(after.APIVersion(), after.Kind)
}

func (d *delta) walk(before, after *syntax.Node) {
	shape := cmp.Or(before, after).Kind
	isOnOneSide := before == nil || after == nil
	switch {
	case d.isBesideThePoint(before, after):
	case !isOnOneSide && (shape < syntax.Map || after.Kind != shape):
		if !syntax.Equal(before, after) {
			d.add(difference{before: before, after: after})
		}
	case d.isSchema(cmp.Or(after, before)):
		d.addSchema(before, after)
	case isOnOneSide && isShownWhole(cmp.Or(before, after)):
		d.add(difference{before: before, after: after})
	case shape == syntax.Map:
		d.walkEntries(before, after)
	default:
		d.walkItems(before, after)
	}
}

// isBesideThePoint is true of a default that comes or goes with what is written, of the namespace, and of SOPS's own entry.
func (d *delta) isBesideThePoint(before, after *syntax.Node) bool {
	n := cmp.Or(before, after)
	if n.Parent == nil {
		return false
	}
	isNamespace := n.Name() == "namespace" && n.Parent.Name() == "metadata" && n.Parent.Parent.Parent == nil
	isMereDefault := before == nil && d.after.stored.Written(after) == nil || after == nil && d.before.stored.Written(before) == nil
	// An object that is there keeps the default that it got.
	isNewDefault := before != nil && after != nil && d.before.stored.Written(before) == nil && d.after.stored.Written(after) == nil && d.hasNewCRD()
	return isNamespace || isMereDefault || isNewDefault || n.Parent.Parent == nil && secret.IsSOPS(n)
}

// isShownWhole is for a value that is added or removed. A few fields are clearer one by one, each with its own line.
func isShownWhole(n *syntax.Node) bool {
	const mostFields = 8
	switch {
	case n.First == nil, n.Key == nil:
		return true
	case n.Kind == syntax.List:
		return n.First.Kind != syntax.Map
	case slices.Contains([]string{"metadata", "labels", "annotations", "data"}, n.Name()):
		return false
	}
	leaves := 0
	for below := range n.All() {
		if below.First == nil {
			leaves++
		}
	}
	return leaves > mostFields
}

func (d *delta) walkEntries(before, after *syntax.Node) {
	earlier, later := before.Finder(), after.Finder()
	for entry := range after.Children() {
		d.walk(earlier.Get(entry.Name()), entry)
	}
	for entry := range before.Children() {
		if later.Get(entry.Name()) == nil {
			d.walk(entry, nil)
		}
	}
}

func (d *delta) add(x difference) {
	if x.after != nil {
		x.path = d.after.pathTo(x.after)
	} else {
		x.path = d.before.pathTo(x.before)
	}
	d.differences = append(d.differences, x)
}

// pathTo names a stored node as it is written, as far as it is.
func (o *object) pathTo(n *syntax.Node) string {
	if written := o.stored.Written(n); written != nil || n.Parent == nil {
		return o.Doc.Path(o.Node, cmp.Or(written, o.Node))
	}
	above := o.pathTo(n.Parent)
	if n.Key == nil {
		return fmt.Sprintf("%s[%d]", above, n.Index)
	}
	return string(syntax.AppendKey([]byte(above), n.Name()))
}
