package migrate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const (
	keepsUnknown = "x-kubernetes-preserve-unknown-fields"
	anyObject    = `{"type":"object","` + keepsUnknown + `":true}`
)

// definition writes out what a CRD of v1beta1 took for granted.
func (m *migration) definition() {
	spec := m.root.Get("spec")
	m.writeOut(spec, `"Namespaced"`, "scope")
	if conversion := spec.Get("conversion"); conversion.Get("strategy").Str() == "Webhook" {
		m.writeOut(conversion, `["v1beta1"]`, "conversionReviewVersions")
	}

	const approval = "api-approved.kubernetes.io"
	group := "." + spec.Get("group").Str()
	isProtected := strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".kubernetes.io")
	if isProtected && m.root.At("metadata", "annotations", approval) == nil {
		m.writeOut(m.root, `"unapproved"`, "metadata", "annotations", approval)
		m.doubt = "a CRD in a group of the Kubernetes project must now say whether it is approved"
	}

	flag := spec.Get("preserveUnknownFields")
	keepsAll := !flag.IsSet() || flag.True()
	if flag.True() {
		m.remove(flag)
	}

	hasOwnSchemas := false
	for version := range spec.Get("versions").Children() {
		hasOwnSchemas = hasOwnSchemas || version.Get("schema") != nil
	}
	if !hasOwnSchemas {
		m.completeSchema(spec, keepsAll, "validation", "openAPIV3Schema")
		return
	}
	for version := range spec.Get("versions").Children() {
		m.completeSchema(version, keepsAll, "schema", "openAPIV3Schema")
	}
}

func (m *migration) completeSchema(holder *syntax.Node, keepsAll bool, keys ...string) {
	if root := holder.At(keys...); root.Len() > 0 {
		m.structural(root, keepsAll)
	} else {
		m.writeOut(holder, anyObject, keys...)
	}
}

// structural gives each part of a schema a type, and keeps the server from dropping the fields that it does not name.
func (m *migration) structural(n *syntax.Node, keepsAll bool) {
	kind := n.Get("type").Str()
	if kind == "" {
		kind = m.guessType(n)
	}
	values := n.Get("additionalProperties")
	if kind == "object" && keepsAll && values == nil {
		m.writeOut(n, "true", keepsUnknown)
	}
	if kind == "array" && n.Get("items") == nil {
		m.writeOut(n, "true", "items", keepsUnknown)
	}

	for property := range n.Get("properties").Children() {
		if property.Name() == "metadata" && n.Name() == "openAPIV3Schema" {
			m.metadataSchema(property)
		} else {
			m.structural(property, keepsAll)
		}
	}
	for _, part := range []*syntax.Node{values, n.Get("items")} {
		if part.Type() == syntax.Map {
			m.structural(part, keepsAll)
		}
	}
}

// metadataSchema leaves all but the name to the server.
func (m *migration) metadataSchema(n *syntax.Node) {
	for keyword := range n.Children() {
		if keyword.Name() != "type" && keyword.Name() != "properties" {
			m.remove(keyword)
		}
	}
	for property := range n.Get("properties").Children() {
		if property.Name() == "name" || property.Name() == "generateName" {
			m.writeOut(property, `"string"`, "type")
		} else {
			m.remove(property)
			m.doubt = "a schema may no longer restrict more of the metadata than the name"
		}
	}
	m.writeOut(n, `"object"`, "type")
}

func (m *migration) guessType(n *syntax.Node) (kind string) {
	switch {
	case n.Get("properties") != nil, n.Get("additionalProperties") != nil, n.Name() == "openAPIV3Schema":
		kind = "object"
	case n.Get("items") != nil:
		kind = "array"
	case n.Get("x-kubernetes-int-or-string").True(), n.Get(keepsUnknown).True():
		return ""
	case IsIntOrString(n.Get("anyOf")):
		m.writeOut(n, "true", "x-kubernetes-int-or-string")
		return ""
	case cmp.Or(n.Get("anyOf"), n.Get("oneOf"), n.Get("allOf"), n.Get("not")) != nil:
		m.obstacle = "its schema has alternatives without a type, and must now be structural"
		return ""
	default:
		m.writeOut(n, "true", keepsUnknown)
		return ""
	}
	m.writeOut(n, syntax.Quote(kind), "type")
	m.doubt = "its schema must now name each type, which are taken from the fields"
	return kind
}

// IsIntOrString reports whether the choices of an anyOf are just those two.
func IsIntOrString(choices *syntax.Node) bool {
	return choices != nil && choices.JSON() == `[{"type":"integer"},{"type":"string"}]`
}

// definitionSpec takes two rounds where there is no list of versions yet: one to make it, and one to fill it.
func (r *renewal) definitionSpec() {
	name, versions := r.take("version"), r.node.Get("versions")
	homes := map[string]string{"validation": "schema", "subresources": "subresources", "additionalPrinterColumns": "additionalPrinterColumns"}
	var shared []*syntax.Node
	for _, key := range slices.Sorted(maps.Keys(homes)) {
		if entry := r.take(key); entry != nil {
			shared = append(shared, entry)
		}
	}
	r.remove(name)

	if versions.Len() == 0 {
		if name.Str() == "" {
			r.obstacle = "it names no version"
		}
		r.writeOut(r.node, `[{"name":`+syntax.Quote(name.Str())+`,"served":true,"storage":true}]`, "versions")
		return
	}
	for _, entry := range shared {
		r.giveToEach(versions, entry, homes[entry.Name()])
	}
}

// giveToEach moves an entry into the first version, with its comments, and copies it into the others.
func (r *renewal) giveToEach(versions, entry *syntax.Node, key string) {
	for version := range versions.Children() {
		switch {
		case version.Kind != syntax.Map || version.Get(key) != nil:
			r.obstacle = "a version has its own " + key + " too"
		case version == versions.First:
			r.add(edit.Move(entry, version, key))
			r.home = version
		default:
			r.add(edit.Insert(version, entry.JSON(), key))
		}
	}
}
