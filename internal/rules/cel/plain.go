package cel

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// The server's code takes long over a large schema, most of which is plain types that it cannot object to.

// plainProperties gives the properties of a CRD's schemas that can be left out without a change in the verdict on that CRD.
func plainProperties(crd *syntax.Node) map[*syntax.Node]bool {
	p := pruning{plain: map[*syntax.Node]bool{}}
	for version := range crd.At("spec", "versions").Children() {
		if version.Get("selectableFields") == nil {
			p.mark(version.At("schema", "openAPIV3Schema"), nil)
		}
	}
	return p.plain
}

// pruning finds the plain properties that nothing above them looks at.
type pruning struct {
	plain map[*syntax.Node]bool
	// runsRules keeps all below a rule, which may compare whole objects. To be compiled, it needs only what it names.
	runsRules bool
}

// mark reports whether a schema is plain as a whole.
func (p pruning) mark(n *syntax.Node, above mentions) (isPlain bool) {
	if n.Type() != syntax.Map || n.Get("x-kubernetes-embedded-resource") != nil || p.runsRules && n.Get("x-kubernetes-validations") != nil {
		return false
	}
	own := mentionsIn(n)
	if own != nil {
		above = append(slices.Clip(above), own)
	}
	isPlain = own == nil && hasPlainKeywords(n)
	for _, part := range []*syntax.Node{n.Get("items"), n.Get("additionalProperties")} {
		if part != nil && !p.mark(part, above) {
			isPlain = false
		}
	}

	// What is required counts towards the cost of a rule.
	var required map[string]bool
	if above != nil {
		required = wordsIn(n.Get("required"), nil)
	}
	for property := range n.Get("properties").Children() {
		switch {
		case !p.mark(property, above) || isNamedElsewhere(property):
			isPlain = false
		case property.Index == 0: // the server asks whether there are any
		case !required[property.Name()] && !above.mayName(property.Name()):
			p.plain[property] = true
		}
	}
	return isPlain
}

// mentions has the words in the keywords that look inside a schema, for each level that has any.
type mentions []map[string]bool

// mayName is true of any name that CEL spells otherwise.
func (m mentions) mayName(property string) bool {
	return slices.ContainsFunc(m, func(words map[string]bool) bool {
		return words[property] || property == "" || strings.ContainsFunc(property, partsWords)
	})
}

// mentionsIn gives nil unless a schema has a keyword whose verdict depends on what is below it.
func mentionsIn(n *syntax.Node) (words map[string]bool) {
	for keyword := range n.Children() {
		switch name := keyword.Name(); {
		case name == "anyOf" && isIntOrString(n):
		case slices.Contains([]string{"x-kubernetes-validations", "default", "allOf", "anyOf", "oneOf", "not"}, name):
			words = wordsIn(keyword, words)
		}
	}
	return words
}

// wordsIn adds those of all keys and values below a node.
func wordsIn(n *syntax.Node, words map[string]bool) map[string]bool {
	for part := range n.All() {
		if words == nil {
			words = map[string]bool{}
		}
		for word := range strings.FieldsFuncSeq(part.Name()+" "+part.Text, partsWords) {
			words[word] = true
		}
	}
	return words
}

func partsWords(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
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
