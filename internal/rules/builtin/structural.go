package builtin

import (
	"encoding/json"
	regexpsyntax "regexp/syntax"
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// objectSchema has the rules for the three fields that every object has.
func objectSchema(s field, isRoot bool) {
	properties := s.get("properties")
	properties.get("apiVersion").get("type").enum("string")
	properties.get("kind").get("type").enum("string")
	metadata := properties.get("metadata")
	metadata.get("type").enum("object")
	for property := range metadata.get("properties").when(isRoot).entries() {
		key := property.node.Name()
		property.forbiddenIf(key != "name" && key != "generateName", "here: a schema may restrict only name and generateName")
	}
}

func structuralSchema(s field) {
	kind := s.get("type")
	switch {
	case s.get("x-kubernetes-embedded-resource").isTrue():
		addType(kind.required().enum("object"))
		s.dict("properties").requiredIf(s.get("x-kubernetes-preserve-unknown-fields").isUnset(), "in an embedded resource that does not preserve unknown fields")
		objectSchema(s, false)
	case kind.isUnset():
		needsType := s.get("x-kubernetes-int-or-string").isUnset() && s.get("x-kubernetes-preserve-unknown-fields").isUnset()
		addType(kind.requiredIf(needsType, "in a structural schema"))
	case kind.text() == "array":
		s.ptr("items").requiredIf(true, "when type is array")
	}
	for entry := range s.entries() {
		switch key := entry.node.Name(); key {
		case "properties":
			for property := range entry.entries() {
				structuralSchema(property)
			}
		case "items", "additionalProperties":
			if entry.node.Kind == syntax.Map {
				structuralSchema(entry)
			}
		case "default":
			schemaDefault(s.ptr(key), s)
		case "x-kubernetes-list-type":
			listType(s)
		case "x-kubernetes-list-map-keys":
			s.get(key).forbiddenIf(s.get("x-kubernetes-list-type").text() != "map", "unless x-kubernetes-list-type is map")
		case "x-kubernetes-map-type":
			s.ptr(key).enum("atomic", "granular").forbiddenIf(kind.text() != "object", "unless type is object")
		case "x-kubernetes-validations":
			entry.since(25).each(func(r field) { r.needs("rule") })
		}
		schemaKeyword(s, entry)
	}
}

// schemaKeyword has the rules that hold in the branches of a schema too.
func schemaKeyword(s, entry field) {
	switch key := entry.node.Name(); key {
	case "type":
		s.get(key).enum("object", "array", "string", "integer", "number", "boolean")
	case "format":
		isKnown := schema.IsEnforcedFormat(entry.text()) || s.get("type").text() != "string"
		s.get(key).since(34).warnIf(!isKnown, noEffect, "is none that the server knows, so it checks nothing")
	case "id", "uniqueItems", "$schema":
		s.get(key).forbiddenIf(true, "in a CRD")
	case "$ref", "additionalItems":
		s.ptr(key).forbiddenIf(true, "in a CRD")
	case "definitions", "dependencies", "patternProperties":
		s.dict(key).forbiddenIf(true, "in a CRD")
	case "items":
		s.get(key).invalidIf(entry.node.Kind == syntax.List, "must be one schema, not a list")
	case "additionalProperties":
		s.ptr(key).forbiddenIf(s.dict("properties").isSet() && !entry.isTrue(), "together with properties").when(entry.isFalse()).orRemove(rule.Unsafe)
	case "x-kubernetes-preserve-unknown-fields":
		entry.invalidIf(entry.isFalse(), "must be true or left out")
	case "pattern":
		_, err := regexpsyntax.Parse(entry.text(), regexpsyntax.Perl)
		entry.invalidIf(err != nil, "must be a regular expression that Go can read")
	case "allOf", "anyOf", "oneOf":
		// Whether types stand in the one form that is allowed is left to the server's own check.
		entry.each(func(branch field) {
			branchSchema(branch, key != "oneOf" || s.get("x-kubernetes-int-or-string").isTrue())
		})
	case "not":
		branchSchema(entry, false)
	}
}

// branchSchema judges what may only restrict values. The choice of an int-or-string is the exception.
func branchSchema(s field, mayHaveType bool) {
	for entry := range s.entries() {
		switch key := entry.node.Name(); key {
		case "type", "description", "title", "nullable", "default":
			s.get(key).forbiddenIf(key != "type" || !mayHaveType, "inside allOf, anyOf, oneOf or not")
		case "anyOf":
			entry.each(func(branch field) { branchSchema(branch, mayHaveType) })
			continue
		case "properties":
			for property := range entry.entries() {
				branchSchema(property, false)
			}
		}
		schemaKeyword(s, entry)
	}
}

func schemaDefault(value, s field) {
	if !value.isSet() {
		return
	}
	wanted := s.get("type").text()
	if !hasSchemaType(value.node, wanted) && s.get("x-kubernetes-int-or-string").isUnset() {
		fault := value.report(conflict, value.shown()+" does not have the type of its schema")
		retype(fault, wanted)
	}
	if number, ok := value.node.Float(); ok {
		lowest, hasLowest := s.ptr("minimum").value().Float()
		highest, hasHighest := s.ptr("maximum").value().Float()
		value.invalidIf(hasLowest && number < lowest || hasHighest && number > highest, "is outside the bounds of its schema")
	}
	values := slices.Collect(s.get("enum").value().Children())
	if values != nil && !slices.ContainsFunc(values, func(n *syntax.Node) bool { return syntax.Equal(n, value.node) }) {
		value.fail(rule.Enum, "is not in the enum of its schema")
	}
}

// hasSchemaType is true for an unknown type, which has a finding of its own.
func hasSchemaType(n *syntax.Node, wanted string) bool {
	switch wanted {
	case "object":
		return n.Kind == syntax.Map
	case "array":
		return n.Kind == syntax.List
	case "string":
		return n.Kind == syntax.String
	case "boolean":
		return n.Kind == syntax.Bool
	case "number":
		return n.IsNumber()
	case "integer":
		_, isWhole := n.Int()
		return isWhole
	}
	return true
}

// retype adds the quotes that a schema's type wants, or takes them away.
func retype(fault *rule.Fault, wanted string) {
	n := fault.Node
	if !n.IsScalar() || n.IsTagged() {
		return
	}
	written := syntax.Resolve(n.Text)
	fits := map[string]bool{
		"boolean": written == syntax.Bool,
		"integer": written == syntax.Int,
		"number":  written == syntax.Int || written == syntax.Float,
	}
	switch {
	case wanted == "string":
		fault.ReplaceString(rule.Safe, n.Text)
	case fits[wanted] && json.Valid([]byte(n.Text)):
		fault.Replace(rule.Safe, n.Text)
	}
}

func listType(s field) {
	kind := s.ptr("x-kubernetes-list-type").enum("atomic", "set", "map")
	kind.forbiddenIf(s.get("type").text() != "array", "unless type is array")
	items := s.ptr("items")
	if kind.text() == "set" && items.get("type").text() == "object" {
		items.ptr("x-kubernetes-map-type").requiredIf(true, "in the items of a set").enum("atomic")
	}
	if kind.text() != "map" {
		return
	}
	items.get("type").enum("object")
	for key := range s.get("x-kubernetes-list-map-keys").required().unique("").items() {
		switch property := items.get("properties").ptr(key.text()); {
		case !property.isSet():
			key.fail(rule.Reference, "is no property of the items")
		case !items.get("required").has(key.text()) && property.ptr("default").isUnset():
			key.fail(conflict, "must be required or have a default")
		}
	}
}
