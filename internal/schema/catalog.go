package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Catalog holds the schemas of custom resources. It is safe for concurrent use, and its zero value is empty and ready.
// It takes a kind from the first of these that has it: the CRDs that were added, Finds, Parent, Fallback, and the bundle.
type Catalog struct {
	// Finds gives the text of a CRD, or "".
	Finds  func(GroupKind) (string, error)
	Parent *Catalog
	// Fallback returns a CRD, a JSON Schema or an OpenAPI v3 document, as JSON, or nil if it has none.
	Fallback func(group, version, kind string) ([]byte, error)

	mutex   sync.RWMutex
	crds    map[GroupKind]Definition
	lookups map[TypeName]*lookup
	// compiled is used in the topmost parent, so that catalogs with the same CRD share its schema.
	compiled parallel.Memo[compilation, Custom]
}

// GroupKind is what a CRD defines.
type GroupKind struct{ Group, Kind string }

// TypeName is what an object says it is.
type TypeName struct{ APIVersion, Kind string }

// maxLookups bounds what inputs with made-up kinds can cost a long-lived catalog.
const maxLookups = 1 << 14

type lookup struct {
	source    func() (string, error)
	byRelease parallel.Memo[Release, Custom]
}

type compilation struct {
	TypeName
	release Release
	source  string
}

// Custom is what a catalog knows of a kind in one API version.
type Custom struct {
	Resource *Resource
	// Defined is set where a CRD has the kind. If Resource is nil, it serves only the Served versions.
	Defined bool
	Served  []string
}

// Add takes CRDs. Each replaces an earlier one for its kind.
func (c *Catalog) Add(crds ...Definition) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, crd := range crds {
		if c.crds == nil {
			c.crds = map[GroupKind]Definition{}
		}
		c.crds[crd.GroupKind] = crd
		c.lookups = nil
	}
}

// Definitions lists the CRDs that were added.
func (c *Catalog) Definitions() []Definition {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return slices.Collect(maps.Values(c.crds))
}

// Find looks for a custom kind. A nil catalog has none.
func (c *Catalog) Find(r Release, apiVersion, kind string) (Custom, error) {
	if c == nil {
		return Custom{}, nil
	}
	l := c.lookup(TypeName{apiVersion, kind})
	return l.byRelease.Get(r, func() (Custom, error) {
		source, err := l.source()
		if err != nil {
			return Custom{}, err
		}
		if source == "" {
			return Custom{Resource: r.bundled(TypeName{apiVersion, kind})}, nil
		}
		top, name := c, TypeName{strings.Clone(apiVersion), strings.Clone(kind)}
		for top.Parent != nil {
			top = top.Parent
		}
		compile := func() (Custom, error) {
			group, version := SplitAPIVersion(name.APIVersion)
			return r.Compile(asJSON(source), group, version, name.Kind)
		}
		return top.compiled.Get(compilation{name, r, source}, compile)
	})
}

// Source gives the text that Find goes by. It is "" where that goes by the bundle, or finds nothing.
func (c *Catalog) Source(name TypeName) (string, error) { return c.lookup(name).source() }

// Asked lists what was looked for, in no order.
func (c *Catalog) Asked() []TypeName {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return slices.Collect(maps.Keys(c.lookups))
}

func (c *Catalog) lookup(name TypeName) *lookup {
	c.mutex.RLock()
	known := c.lookups[name]
	c.mutex.RUnlock()
	if known != nil {
		return known
	}

	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.lookups == nil || len(c.lookups) >= maxLookups {
		c.lookups = map[TypeName]*lookup{}
	}
	if c.lookups[name] == nil {
		own := TypeName{strings.Clone(name.APIVersion), strings.Clone(name.Kind)}
		c.lookups[own] = &lookup{source: sync.OnceValues(func() (string, error) { return c.search(own) })}
	}
	return c.lookups[name]
}

func (c *Catalog) search(name TypeName) (source string, err error) {
	group, version := SplitAPIVersion(name.APIVersion)
	c.mutex.RLock()
	source = c.crds[GroupKind{group, name.Kind}].Text
	c.mutex.RUnlock()
	if source == "" && c.Finds != nil {
		source, err = c.Finds(GroupKind{group, name.Kind})
	}
	switch {
	case source != "" || err != nil:
		return source, err
	case c.Parent != nil:
		return c.Parent.Source(name)
	case c.Fallback != nil:
		found, err := c.Fallback(group, version, name.Kind)
		if json := new(syntax.Parser).JSON(string(found)); found != nil && json.Err != nil {
			return "", fmt.Errorf("the schema of %s is no JSON: %w", name.Kind, json.Err)
		}
		return string(found), err
	}
	return "", nil
}
