package builtin

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/migrate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file tells the type that a part of a CRD's schema lacks from its other keywords.

// addType takes the type field, after the check that requires it.
func addType(kind field) {
	fault := kind.absence("type")
	if fault == nil {
		return
	}
	s := kind.node
	if migrate.IsIntOrString(s.Get("anyOf")) {
		const key = "x-kubernetes-int-or-string"
		if s.Get(key) == nil {
			fault.Repair(rule.Safe, "add "+key+": true", edit.InsertFirst(s, "true", key))
		}
		return
	}
	if name, safety := impliedType(s); name != "" {
		fault.Repair(safety, "add type: "+name, edit.InsertFirst(s, syntax.Quote(name), "type"))
	}
}

// impliedType gives "" where the keywords tell none, or several.
func impliedType(s *syntax.Node) (name string, safety rule.Safety) {
	hasFields := s.Get("properties").Len() > 0 || s.Get("additionalProperties").Type() == syntax.Map
	isWholeObject := isRootSchema(s) || s.Get("x-kubernetes-embedded-resource").True()
	hasItems := s.Get("items").IsSet()
	scalar, isCertain := scalarType(s)
	switch {
	case isWholeObject:
		// The server drops all fields that an object's schema does not name.
		return "object", rule.SafeIf(hasFields && !hasItems || s.Get("x-kubernetes-preserve-unknown-fields").True())
	case hasFields && hasItems, scalar != "" && (hasFields || hasItems):
		return "", rule.Unsafe
	case hasFields:
		return "object", rule.Safe
	case hasItems:
		return "array", rule.Safe
	case s.Get("properties").IsSet(), s.Get("additionalProperties").IsSet():
		return "object", rule.Unsafe
	case isRootSchema(s.Parent.Parent) && fixedTypes[s.Name()] != "":
		return fixedTypes[s.Name()], rule.Safe
	case cmp.Or(s.Get("anyOf"), s.Get("oneOf")) != nil:
		return "", rule.Unsafe
	}
	return scalar, rule.SafeIf(isCertain)
}

func isRootSchema(s *syntax.Node) bool {
	return s.Name() == "openAPIV3Schema" && s.Parent.Name() == "schema"
}

// fixedTypes has the fields of every object.
var fixedTypes = map[string]string{"apiVersion": "string", "kind": "string", "metadata": "object"}

var (
	typesOfFormats = map[string]string{
		"int32": "integer", "int64": "integer", "float": "number", "double": "number",
		"byte": "string", "date": "string", "date-time": "string", "duration": "string", "password": "string", "uri": "string",
		"uuid": "string", "email": "string", "hostname": "string", "ipv4": "string", "ipv6": "string", "cidr": "string",
	}
	typesOfValues = map[syntax.Kind]string{syntax.String: "string", syntax.Bool: "boolean", syntax.Int: "integer", syntax.Float: "number"}
)

// scalarType gives the one on which all hints agree. A default or a pattern alone would also fit an int-or-string, whole numbers
// would fit a number, and `on` and `off` may be meant as words.
func scalarType(s *syntax.Node) (name string, isCertain bool) {
	var hints []string
	for value := range s.Get("enum").Children() {
		hints = append(hints, typesOfValues[value.Kind])
	}
	isEnumOfWords := slices.Contains(hints, "string")
	hints = append(hints, typesOfValues[s.Get("default").Type()])
	if cmp.Or(s.Get("pattern"), s.Get("minLength"), s.Get("maxLength")) != nil {
		hints = append(hints, "string")
	}
	ofFormat := typesOfFormats[s.Get("format").Str()]
	hints = slices.DeleteFunc(append(hints, ofFormat), func(hint string) bool { return hint == "" })
	slices.Sort(hints)
	switch hints = slices.Compact(hints); {
	case len(hints) == 1:
		return hints[0], isEnumOfWords || ofFormat != ""
	case slices.Equal(hints, []string{"integer", "number"}):
		return "number", ofFormat == "number"
	}
	return "", false
}
