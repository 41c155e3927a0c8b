package crd

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/builtin"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// partOf is the type of an entry or item, or nil.
func partOf(t *schema.Type, name string) *schema.Type {
	if t == nil {
		return nil
	}
	if field := t.Field(name); field != nil {
		return field.Type
	}
	return t.Elem
}

// defaulted gives the value under a key as the server sees it: a null that the schema does not allow counts as absent.
func (v *validator) defaulted(n *syntax.Node, name string, structure *schema.Type) *syntax.Node {
	if v.isIgnoredStatus(n, name) {
		return nil
	}
	return stored.OrCustomDefault(n.Get(name), partOf(structure, name))
}

func (v *validator) isIgnoredStatus(holder *syntax.Node, name string) bool {
	return holder == v.Node && name == "status" && v.Resource.IgnoresStatus
}

func (v *validator) object(n *syntax.Node, t, structure *schema.Type) {
	c := t.Custom
	for _, name := range c.Required {
		if v.defaulted(n, name, structure) == nil {
			v.missing(n, name)
		}
	}
	count := 0
	for entry := range n.Children() {
		name := entry.Name()
		isPruned := !entry.IsSet() && stored.OrCustomDefault(entry, partOf(structure, name)) == nil
		if isPruned || v.isIgnoredStatus(n, name) {
			continue
		}
		count++
		if part := partOf(t, name); part != nil {
			v.value(entry, part, partOf(structure, name))
		}
	}
	// A default is valid for its own field, but it counts, and it can decide between branches.
	for i := 0; structure != nil && i < len(structure.Fields); i++ {
		field := &structure.Fields[i]
		own := field.Type.Custom
		hasDefault := own != nil && own.Default != nil
		if !hasDefault || v.defaulted(n, field.Name, structure) != own.Default {
			continue
		}
		if n.Get(field.Name) == nil {
			count++
		}
		if v.onTrial && partOf(t, field.Name) != nil {
			v.value(own.Default, partOf(t, field.Name), field.Type)
		}
	}
	v.within(n, c.Properties, float64(count), "have", " keys")
	if c.Embedded {
		v.embedded(n, c)
	}
}

func (v *validator) missing(n *syntax.Node, name string) {
	v.failed = true
	if v.onTrial {
		return
	}
	if written := n.Get(name); written != nil {
		v.Errorf(rule.Required, written, "%s is required", name)
	} else {
		v.Errorf(rule.Required, n, "%s is required", name).Missing = []string{name}
	}
}

func (v *validator) embedded(n *syntax.Node, c *schema.Constraints) {
	if n != v.Node && !v.onTrial {
		builtin.Embedded(v.Subject, n)
	}
	for _, name := range []string{"name", "generateName"} {
		value, t := n.At("metadata", name), partOf(c.Metadata, name)
		if value != nil && t != nil {
			v.value(value, t, t)
		}
	}
}

func (v *validator) list(n *syntax.Node, t, structure *schema.Type) {
	c, itemStructure := t.Custom, partOf(structure, "")
	v.within(n, c.Items, float64(n.Len()), "have", " items")
	for item := n.First; item != nil && t.Elem != nil; item = item.Next {
		v.value(item, t.Elem, itemStructure)
	}
	if !c.Unique || n.First == nil || n.First.Next == nil {
		return
	}
	seen := map[string]bool{}
	for item := range n.Children() {
		var identity []byte
		for _, key := range c.MapKeys {
			identity = append(v.defaulted(item, key, itemStructure).AppendCanonical(identity), ',')
		}
		if c.MapKeys == nil {
			identity = item.AppendCanonical(nil)
		}
		switch {
		case !seen[string(identity)]:
			seen[string(identity)] = true
		case c.MapKeys == nil:
			v.fail(rule.DuplicateItem, item, "is in the list twice").RemoveCopy()
		default:
			v.fail(rule.DuplicateItem, item, "has the same %s as an earlier item", strings.Join(c.MapKeys, " and ")).RemoveCopy()
		}
	}
}
