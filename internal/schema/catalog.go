package schema

import (
	"errors"
	"fmt"
	"slices"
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
	crds    map[kindID]string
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

// Add takes CRDs as JSON. Each is compiled on first use, and replaces an earlier one for its kind.
func (c *Catalog) Add(crds ...[]byte) error {
	for _, crd := range crds {
		if err := c.add(crd); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) add(crd []byte) error {
	doc := new(syntax.Parser).JSON(string(crd))
	if doc.Err != nil {
		return doc.Err
	}
	spec := doc.Root.Get("spec")
	id := kindID{spec.Get("group").Str(), spec.At("names", "kind").Str()}
	if id.apiVersion == "" || id.kind == "" {
		return errors.New("a CustomResourceDefinition lacks spec.group or spec.names.kind")
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.crds == nil {
		c.crds = map[kindID]string{}
	}
	c.crds[id], c.lookups = doc.Text, nil
	return nil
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
		source := c.crds[kindID{group, kind}]
		c.lookups[key] = sync.OnceValues(func() (Custom, error) {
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
		if flag := version.Get("served"); flag.True() || flag.Str() == "true" {
			served = append(served, version.Get("name").Str())
			if version.Get("name").Str() == r.Version {
				root, r.IgnoresStatus = version.At("schema", "openAPIV3Schema"), version.At("subresources", "status").IsSet()
			}
		}
	}
	return root, served
}

func (r *Resource) fromOpenAPI(document *syntax.Node) *syntax.Node {
	for root := range document.At("components", "schemas").Children() {
		if slices.ContainsFunc(slices.Collect(root.Get("x-kubernetes-group-version-kind").Children()), func(id *syntax.Node) bool {
			return id.Get("group").Str() == r.Group && id.Get("version").Str() == r.Version && id.Get("kind").Str() == r.Kind
		}) {
			return root
		}
	}
	return nil
}
