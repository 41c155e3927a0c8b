package update

import (
	"cmp"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// filled has the values that the server fills into the maps of some objects.
type filled map[place]*syntax.Node

// place is a key in a map that is written, or that is filled in itself.
type place struct {
	holder *syntax.Node
	key    string
}

func (f filled) add(object *stored.Object) {
	for n := range object.Root.All() {
		if n.Key == nil || object.Written(n) != nil {
			continue
		}
		holder := cmp.Or(object.Written(n.Parent), n.Parent)
		f[place{holder, n.Name()}] = n

		// A map of nothing but nulls is written, and yet the server fills in a whole one.
		if emptied := object.Written(n.Parent).Get(n.Name()); emptied != nil {
			for entry := range n.Children() {
				f[place{emptied, entry.Name()}] = entry
			}
		}
	}
}

// orDefault gives what the server puts in the place of a value that is unset, or else the value.
// The holder is the map around it, on the same side.
func (p *pair) orDefault(n, holder *syntax.Node) *syntax.Node {
	if !p.isUnset(n) || holder == nil {
		return n
	}
	value := p.filled[place{holder, p.name}]
	// Some defaults follow from a field that an apply may leave in place, and so not from the new text alone.
	switch p.up.t.Name + "." + p.name {
	case "PodSpec.serviceAccountName":
		value = p.twin(holder, "serviceAccount")
	case "PersistentVolumeClaimSpec.dataSource":
		value = p.twin(holder, "dataSourceRef")
	case "PersistentVolumeClaimSpec.dataSourceRef":
		value = p.twin(holder, "dataSource")
	case "NodeSpec.podCIDR":
		value = cmp.Or(value, p.before)
	case "JobSpec.completions", "JobSpec.parallelism", "NodeSpec.podCIDRs":
		value = nil // the rules of their kinds go by what is written
	}
	return cmp.Or(value, p.admitted(), n)
}

// isUnset also takes a zero, where the server cannot tell that from an absent value.
func (p *pair) isUnset(n *syntax.Node) bool {
	if n == nil || p.keepsZero {
		return n == nil
	}
	if n.IsScalar() {
		return valueOf(n, p.t) == ""
	}
	return n.IsEmpty() && p.t.Kind != schema.Object
}

// twin is for two fields that the server fills from each other. The one that was never written keeps the value for both.
func (p *pair) twin(holder *syntax.Node, key string) *syntax.Node {
	if other := holder.Get(key); other.IsSet() || p.up.applied.Get(key) != nil {
		return unlessNull(other)
	}
	return p.before
}

// admitted gives what the admission plugin Priority adds to a Pod without a class, or nil.
func (p *pair) admitted() *syntax.Node {
	if p.subject.Kind != "Pod" || p.up.t.Name != "PodSpec" {
		return nil
	}
	switch p.name {
	case "priority":
		return &syntax.Node{Kind: syntax.Int, Text: "0"}
	case "preemptionPolicy":
		return stored.Constant("PriorityClass", "preemptionPolicy")
	}
	return nil
}
