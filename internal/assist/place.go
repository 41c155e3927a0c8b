package assist

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// place is a type, with the way to it from the root of its kind.
type place struct {
	*schema.Type
	resource *schema.Resource
	// keys has no step for the items of lists.
	keys []string
}

func (p place) below(key string) place {
	if p.Type == nil {
		return p
	}
	if p.Kind == schema.Union {
		p.Type = p.Choices[0]
	}
	if field := p.Field(key); field != nil {
		return place{field.Type, p.resource, append(slices.Clip(p.keys), key)}
	}
	return place{p.Elem, p.resource, p.keys}
}

// placeOf has no type for a value that no schema describes.
func (c *Cursor) placeOf(n *syntax.Node) place {
	apiVersion, kind := n.Get("apiVersion").Str(), n.Get("kind").Str()
	if n.Parent == nil {
		return c.rootOf(cmp.Or(c.apiVersion, apiVersion), cmp.Or(c.kind, kind))
	}
	isPatchValue := n.Name() == "value" && n.Parent.Get("op") != nil
	if isPatchValue {
		p := c.rootOf(c.apiVersion, c.kind)
		for _, step := range syntax.SplitPointer(n.Parent.Get("path").Str()) {
			p = p.below(step)
		}
		return p
	}

	p := c.placeOf(n.Parent).below(n.Name())
	// A free-form value may be an object of its own, as the item of a List is.
	isFree := p.Type == nil || p.Kind == schema.Any
	if isFree && kind != "" {
		return c.rootOf(apiVersion, kind)
	}
	return p
}

func (c *Cursor) rootOf(apiVersion, kind string) place {
	if apiVersion == "" || kind == "" {
		return place{}
	}
	if resource := c.schemas.Find(apiVersion, kind); resource != nil {
		return place{Type: resource.Type, resource: resource}
	}
	return place{}
}
