package cel

import "github.com/kubetrue/kubetrue/internal/syntax"

// The server's code takes long over a large schema, most of which is plain types that it cannot object to.

// plainProperties gives the properties of a CRD's schemas that can be left out without a change in the verdict.
func plainProperties(crd *syntax.Node) map[*syntax.Node]bool {
	plain := map[*syntax.Node]bool{}
	versions := crd.At("spec", "versions")
	for version := range versions.Children() {
		if version.Get("selectableFields") == nil {
			markPlain(version.At("schema", "openAPIV3Schema"), plain)
		}
	}
	return plain
}

// markPlain reports whether a schema is plain as a whole, and else marks those of its properties that are.
func markPlain(n *syntax.Node, plain map[*syntax.Node]bool) (isPlain bool) {
	if n.Type() != syntax.Map || looksInside(n) {
		return false
	}
	isPlain = hasPlainKeywords(n)
	for _, part := range []*syntax.Node{n.Get("items"), n.Get("additionalProperties")} {
		if part != nil && !markPlain(part, plain) {
			isPlain = false
		}
	}

	var plainOnes []*syntax.Node
	for property := range n.Get("properties").Children() {
		if markPlain(property, plain) && !isNamedElsewhere(property) {
			plainOnes = append(plainOnes, property)
		} else {
			isPlain = false
		}
	}
	// The server asks whether there are any, so one has to stay.
	for i := 1; i < len(plainOnes) && !isPlain; i++ {
		plain[plainOnes[i]] = true
	}
	return isPlain
}

// looksInside reports whether a schema has a keyword whose verdict depends on all below it.
func looksInside(n *syntax.Node) bool {
	for keyword := range n.Children() {
		switch keyword.Name() {
		case "x-kubernetes-validations", "x-kubernetes-embedded-resource", "default", "allOf", "oneOf", "not":
			return true
		case "anyOf":
			if !isIntOrString(n) {
				return true
			}
		}
	}
	return false
}

func isIntOrString(n *syntax.Node) bool {
	choices, _ := n.Get("anyOf").AppendJSON(nil)
	return n.Get("x-kubernetes-int-or-string").True() && string(choices) == `[{"type":"integer"},{"type":"string"}]`
}

// isNamedElsewhere matches an object's own fields, and those that may be the keys of a list.
func isNamedElsewhere(property *syntax.Node) bool {
	holder := property.Parent.Parent
	if holder.Parent == nil || holder.Name() == "openAPIV3Schema" {
		return true
	}
	for key := range holder.Parent.Get("x-kubernetes-list-map-keys").Children() {
		if key.Text == property.Name() {
			return true
		}
	}
	return false
}

// hasPlainKeywords leaves a pattern to package builtin, which compiles each.
func hasPlainKeywords(n *syntax.Node) bool {
	kind := n.Get("type").Str()
	for keyword := range n.Children() {
		isPlain := false
		switch keyword.Name() {
		case "description", "type", "format", "pattern", "enum", "required", "nullable", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems":
			isPlain = true
		case "anyOf", "x-kubernetes-int-or-string":
			isPlain = n.Get("anyOf") != nil
		case "properties", "additionalProperties":
			isPlain = kind == "object" && (n.Get("properties") == nil || n.Get("additionalProperties") == nil)
		case "items":
			isPlain = kind == "array"
		case "x-kubernetes-map-type":
			isPlain = kind == "object" && keyword.Text == "atomic"
		case "x-kubernetes-list-type":
			isPlain = kind == "array" && keyword.Text == "atomic"
		}
		if !isPlain {
			return false
		}
	}

	switch kind {
	case "string", "integer", "number", "boolean", "object":
		return n.Get("anyOf") == nil
	case "array":
		return n.Get("items") != nil
	}
	return kind == "" && n.Get("anyOf") != nil
}
