package terraform

import (
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Company knows what the objects of one apply need from each other. It is safe for concurrent use.
type Company struct {
	// kinds has "group/Kind" of each object, and namespaces those that an object uses without waiting for them.
	kinds, namespaces sync.Map
}

// Add takes any object. One that waits has a depends_on.
func (c *Company) Add(object *syntax.Node, waits bool) {
	group, _ := schema.SplitAPIVersion(object.Get("apiVersion").Str())
	c.kinds.Store(group+"/"+object.Get("kind").Str(), true)
	if !waits {
		namespace := object.At("metadata", "namespace").Str()
		c.namespaces.Store(strings.Clone(namespace), true)
	}
}

// order reports the objects that others need, since Terraform does not see that.
func (p *pass) order(c *Company) {
	name, spec := p.Node.At("metadata", "name"), p.Node.Get("spec")
	if name == nil {
		return
	}
	switch p.Kind {
	case "Namespace":
		if _, isUsed := c.namespaces.Load(name.Text); isUsed {
			p.Warnf(layout, name, "Terraform makes the namespace %s at the same time as the objects in it, which then fail; give those a depends_on", rule.Show(name))
		}
	case "CustomResourceDefinition":
		kind := spec.Get("group").Str() + "/" + spec.At("names", "kind").Str()
		if _, isUsed := c.kinds.Load(kind); isUsed {
			p.Warnf(layout, name, "the plan of this CRD's resources fails until the cluster has it, whatever they depend on; apply it first, with -target or in a module of its own")
		}
	}
}
