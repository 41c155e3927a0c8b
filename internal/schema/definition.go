package schema

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Definition is a CRD that is read no further until its kind is met.
type Definition struct {
	GroupKind
	// Versions are those that are served.
	Versions []string
	// Text is its YAML or JSON.
	Text string
}

// Define reads the head of a CRD. It fails for one that could define nothing.
func Define(doc *syntax.Document, crd *syntax.Node) (d Definition, ok bool) {
	d, ok = headOf(crd)
	if crd == doc.Root {
		d.Text = strings.Clone(doc.Text)
	} else if json, err := crd.AppendJSON(nil); err == nil { // the check reports what JSON lacks
		d.Text = string(json)
	}
	return d, ok
}

// DefineByHead is Define for a document that is one CRD, whose schemas it passes over where it can. It keeps the text,
// which may so be no YAML at all.
func DefineByHead(text string) (d Definition, ok bool) {
	parser := syntax.Borrow()
	defer parser.Return()
	root := parser.Any(withoutSchemas(text)).Root
	d, ok = headOf(root)
	d.Text = text
	return d, ok && TypeName{root.Get("apiVersion").Str(), root.Get("kind").Str()} == CRDType
}

// CRDType is that of the objects which define custom resources.
var CRDType = TypeName{"apiextensions.k8s.io/v1", "CustomResourceDefinition"}

// withoutSchemas drops the lines below each key openAPIV3Schema, which are nearly all of a CRD in YAML.
func withoutSchemas(text string) string {
	const key = "openAPIV3Schema:\n"
	var kept []string
	for {
		before, rest, isThere := strings.Cut(text, key)
		if !isThere {
			return strings.Join(append(kept, text), key)
		}
		margin := before[strings.LastIndexByte(before, '\n')+1:]
		startsLine, deeper := strings.TrimLeft(margin, " ") == "", margin+" "
		for startsLine && (strings.HasPrefix(rest, deeper) || strings.HasPrefix(rest, "\n")) {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		kept, text = append(kept, before), rest
	}
}

func headOf(crd *syntax.Node) (d Definition, ok bool) {
	spec := crd.Get("spec")
	d.Group, d.Kind = strings.Clone(spec.Get("group").Str()), strings.Clone(spec.At("names", "kind").Str())
	for version := range spec.Get("versions").Children() {
		if isServed(version) {
			d.Versions = append(d.Versions, strings.Clone(version.Get("name").Str()))
		}
	}
	return d, d.Group != "" && d.Kind != "" && spec.Get("versions").Type() == syntax.List
}

func isServed(version *syntax.Node) bool {
	flag := version.Get("served")
	return flag.True() || flag.Str() == "true"
}

// asJSON gives "" where a CRD's text has no such form.
func asJSON(text string) string {
	parser := syntax.Borrow()
	defer parser.Return()
	doc := parser.Any(text)
	if text == "" || doc.JSON {
		return text
	}
	json, err := doc.Root.AppendJSON(make([]byte, 0, len(text)/2))
	if err != nil {
		return ""
	}
	return string(json)
}

// APIVersionsOf lists names such as "example.com/v1" and "example.com/v1/Widget".
func APIVersionsOf(crds []Definition) (names []string) {
	for _, crd := range crds {
		for _, version := range crd.Versions {
			names = append(names, crd.Group+"/"+version, crd.Group+"/"+version+"/"+crd.Kind)
		}
	}
	return names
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
		resource.CEL = withCEL(doc.Source(root))
	}
	return found, nil
}

// withCEL gives "" for a schema that has no rules.
func withCEL(json string) string {
	if !strings.Contains(json, `"x-kubernetes-validations"`) {
		return ""
	}
	return json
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

// Essence hashes what a CRD demands of its objects, however that is written. It is zero for a text that cannot be read.
func Essence(text string) (hash [sha256.Size]byte) {
	parser := syntax.Borrow()
	defer parser.Return()
	spec := parser.Any(text).Root.Get("spec")
	if spec == nil {
		return hash
	}
	words := syntax.AppendQuoted(nil, spec.Get("scope").Str())
	for version := range spec.Get("versions").Children() {
		words = fmt.Appendf(words, "%q %t %t", version.Get("name").Str(), isServed(version), version.At("subresources", "status").IsSet())
		words = appendSorted(words, version.Get("schema"))
	}
	return sha256.Sum256(words)
}

func appendSorted(words []byte, n *syntax.Node) []byte {
	if n == nil || n.Kind == syntax.String {
		return syntax.AppendQuoted(words, n.Str())
	}
	if n.IsScalar() {
		spelling, _ := n.AppendJSON(nil) // the check reports what JSON lacks
		return syntax.AppendQuoted(words, string(spelling))
	}
	children := slices.Collect(n.Children())
	slices.SortStableFunc(children, func(a, b *syntax.Node) int { return strings.Compare(a.Name(), b.Name()) })
	for _, child := range children {
		if child.Name() != "description" || !child.IsScalar() {
			words = appendSorted(syntax.AppendQuoted(words, child.Name()), child)
		}
	}
	return append(words, '}')
}
