package schema

import (
	"fmt"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Catalog holds the schemas of custom resources. It is safe for concurrent
// use, and its zero value is empty and ready.
type Catalog struct {
	// Fallback is asked once for each kind that no added CRD defines. It returns a
	// CRD, a JSON Schema or an OpenAPI v3 document, as JSON, or nil if it has none.
	Fallback func(group, version, kind string) ([]byte, error)

	// Parent, if set, answers for the kinds that no added CRD defines.
	Parent *Catalog

	mutex sync.RWMutex
	// crds is by group and kind.
	crds    map[kindID]Definition
	lookups map[lookup]func() (Custom, error)
}

// maxLookups bounds what inputs with made-up kinds can cost a long-lived catalog.
const maxLookups = 1 << 14

type lookup struct {
	release Release
	kindID
}

// Custom is what a catalog knows of a kind in one API version.
type Custom struct {
	Resource *Resource
	// Defined is set where a CRD has the kind. If Resource is nil, it serves only the Served versions.
	Defined bool
	Served  []string
}

// Definition is a CRD that is read no further until its kind is met.
type Definition struct {
	Group, Kind string
	// Versions are those that are served.
	Versions []string
	// Text is its YAML or JSON.
	Text string
}

// Define reads the head of a CRD. It fails for one that could define nothing.
func Define(doc *syntax.Document, crd *syntax.Node) (d Definition, ok bool) {
	spec := crd.Get("spec")
	d.Group, d.Kind = strings.Clone(spec.Get("group").Str()), strings.Clone(spec.At("names", "kind").Str())
	for version := range spec.Get("versions").Children() {
		if isServed(version) {
			d.Versions = append(d.Versions, strings.Clone(version.Get("name").Str()))
		}
	}
	if crd == doc.Root && !doc.JSON {
		d.Text = strings.Clone(doc.Text)
	} else if json, err := crd.AppendJSON(nil); err == nil { // the check reports what JSON lacks
		d.Text = string(json)
	}
	return d, d.Group != "" && d.Kind != "" && spec.Get("versions").Type() == syntax.List
}

func isServed(version *syntax.Node) bool {
	flag := version.Get("served")
	return flag.True() || flag.Str() == "true"
}

// JSON gives "" where the text has no such form.
func (d Definition) JSON() string {
	doc := new(syntax.Parser).JSON(d.Text)
	if doc.Err == nil || d.Text == "" {
		return d.Text
	}
	json, err := (&syntax.Parser{FinalBreak: true}).YAML(d.Text).Root.AppendJSON(nil)
	if err != nil {
		return ""
	}
	return string(json)
}

// Add takes CRDs. Each replaces an earlier one for its kind.
func (c *Catalog) Add(crds ...Definition) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, crd := range crds {
		if c.crds == nil {
			c.crds = map[kindID]Definition{}
		}
		c.crds[kindID{crd.Group, crd.Kind}] = crd
		c.lookups = nil
	}
}

// Has reports whether the catalog has this very CRD for its kind, and whether it has any.
func (c *Catalog) Has(crd Definition) (same, hasKind bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	own, hasKind := c.crds[kindID{crd.Group, crd.Kind}]
	return own.Text == crd.Text, hasKind
}

// APIVersions lists names such as "example.com/v1" and "example.com/v1/Widget" for the added CRDs.
func (c *Catalog) APIVersions() (names []string) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	for _, crd := range c.crds {
		for _, version := range crd.Versions {
			names = append(names, crd.Group+"/"+version, crd.Group+"/"+version+"/"+crd.Kind)
		}
	}
	return names
}

// Find looks for a custom kind. A nil catalog has none.
func (c *Catalog) Find(r Release, apiVersion, kind string) (Custom, error) {
	if c == nil {
		return Custom{}, nil
	}
	c.mutex.RLock()
	load := c.lookups[lookup{r, kindID{apiVersion, kind}}]
	c.mutex.RUnlock()
	if load == nil {
		load = c.loader(r, strings.Clone(apiVersion), strings.Clone(kind))
	}
	return load()
}

func (c *Catalog) loader(r Release, apiVersion, kind string) func() (Custom, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := lookup{r, kindID{apiVersion, kind}}
	if c.lookups == nil || len(c.lookups) >= maxLookups {
		c.lookups = map[lookup]func() (Custom, error){}
	}
	if c.lookups[key] == nil {
		group, version := SplitAPIVersion(apiVersion)
		crd := c.crds[kindID{group, kind}]
		c.lookups[key] = sync.OnceValues(func() (Custom, error) {
			source := crd.JSON()
			if source == "" && c.Parent != nil {
				return c.Parent.Find(r, apiVersion, kind)
			}
			if source == "" && c.Fallback != nil {
				found, err := c.Fallback(group, version, kind)
				source = string(found)
				if err != nil {
					return Custom{}, err
				}
			}
			return r.Compile(source, group, version, kind)
		})
	}
	return c.lookups[key]
}

// Compile finds a kind in JSON that is a CRD, an OpenAPI v3 document or a JSON Schema.
func (r Release) Compile(source, group, version, kind string) (Custom, error) {
	if source == "" {
		return Custom{}, nil
	}
	doc := new(syntax.Parser).JSON(source)
	if doc.Err != nil {
		return Custom{}, fmt.Errorf("the schema of %s is no JSON: %w", kind, doc.Err)
	}
	resource := &Resource{Group: group, Version: version, Kind: kind, ScopeUnknown: true}
	c := compiler{document: doc.Root, objectMeta: r.ObjectMeta(), prunes: true}
	found, root := Custom{}, doc.Root
	switch {
	case root.Get("kind").Str() == "CustomResourceDefinition" || root.At("spec", "names") != nil:
		found.Defined = true
		root, found.Served = resource.fromCRD(root.Get("spec"))
	case root.Get("openapi") != nil:
		root, resource.IgnoresStatus = resource.fromOpenAPI(root), true
	default:
		c.prunes = false
	}
	if root != nil {
		resource.Type, found.Resource = c.root(root), resource
		if text := doc.Source(root); strings.Contains(text, `"x-kubernetes-validations"`) {
			resource.CEL = text
		}
	}
	return found, nil
}

// fromCRD fills in what a CRD says besides the schema, and returns that if the version is served.
func (r *Resource) fromCRD(spec *syntax.Node) (root *syntax.Node, served []string) {
	r.Plural = spec.At("names", "plural").Str()
	r.Namespaced, r.ScopeUnknown = spec.Get("scope").Str() != "Cluster", false
	for version := range spec.Get("versions").Children() {
		if !isServed(version) {
			continue
		}
		name := version.Get("name").Str()
		served = append(served, name)
		if name == r.Version {
			root = version.At("schema", "openAPIV3Schema")
			r.IgnoresStatus = version.At("subresources", "status").IsSet()
		}
	}
	return root, served
}

func (r *Resource) fromOpenAPI(document *syntax.Node) *syntax.Node {
	for root := range document.At("components", "schemas").Children() {
		for id := range root.Get("x-kubernetes-group-version-kind").Children() {
			if id.Get("group").Str() == r.Group && id.Get("version").Str() == r.Version && id.Get("kind").Str() == r.Kind {
				return root
			}
		}
	}
	return nil
}
