package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// selfDecoding gives the shape of each type that has its own UnmarshalJSON.
var selfDecoding = map[string]string{
	"api/resource.Quantity":                         "quantity",
	"util/intstr.IntOrString":                       "intorstring",
	"meta/v1.Time":                                  "time",
	"meta/v1.MicroTime":                             "microtime",
	"meta/v1.Duration":                              "string",
	"meta/v1.FieldsV1":                              "any",
	"pkg/runtime.RawExtension":                      "any",
	"apiextensions/v1.JSON":                         "any",
	"apiextensions/v1.JSONSchemaPropsOrBool":        "JSONSchemaProps|bool",
	"apiextensions/v1.JSONSchemaPropsOrArray":       "JSONSchemaProps|[]JSONSchemaProps",
	"apiextensions/v1.JSONSchemaPropsOrStringArray": "JSONSchemaProps|[]string",
}

// typeReader adds one release's types to the table.
type typeReader struct {
	table   *table
	source  *source
	release int
	seen    map[string]bool
	// err is the first failure. Reading goes on, with results that nobody uses.
	err error
}

// scope is where a type expression stands.
type scope struct {
	pkg *goPackage
	typ *goType
}

func (r *typeReader) failf(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}

// named adds a named type, and all that it refers to. It returns the type's name in the table.
func (r *typeReader) named(pkg *goPackage, name string) string {
	id := pkg.shortPath() + "." + name
	if r.seen[id] {
		return id
	}
	r.seen[id] = true
	r.table.addType(id, r.release)
	if shape, ok := selfDecoding[id]; ok {
		r.table.addLine(id, "=", shape, r.release)
		return id
	}
	in := scope{pkg, pkg.types[name]}
	if fields, ok := in.typ.spec.Type.(*ast.StructType); ok {
		r.fields(id, in, fields)
		return id
	}
	r.table.addLine(id, "=", r.expression(in, in.typ.spec.Type), r.release)
	for _, value := range pkg.constants[name] {
		r.table.addLine(id, "|", value, r.release)
	}
	return id
}

// fields follows encoding/json: an embedded struct without a name is inlined.
func (r *typeReader) fields(id string, in scope, fields *ast.StructType) {
	for _, field := range fields.Fields.List {
		var tag reflect.StructTag
		if field.Tag != nil {
			tag = reflect.StructTag(stringValue(field.Tag))
		}
		options := strings.Split(tag.Get("json"), ",")
		switch name := options[0]; {
		case name == "-":
		case name != "":
			if slices.Contains(options, "omitzero") || slices.Contains(options, "omitempty") && !r.isStruct(in, field.Type) {
				name += "?"
			}
			shape := r.expression(in, field.Type)
			if _, ok := field.Type.(*ast.StarExpr); ok {
				shape = "*" + shape
			}
			r.table.addLine(id, name, shape, r.release)
		case len(field.Names) == 0 && r.isStruct(in, field.Type):
			inner, _ := r.resolve(in, field.Type)
			r.fields(id, inner, inner.typ.spec.Type.(*ast.StructType))
		default:
			r.failf("%s has a field without a JSON name", id)
		}
	}
}

func (r *typeReader) isStruct(in scope, expr ast.Expr) bool {
	target, ok := r.resolve(in, expr)
	if ok {
		_, ok = target.typ.spec.Type.(*ast.StructType)
	}
	return ok
}

// resolve finds the declaration of a type that is given by name.
func (r *typeReader) resolve(in scope, expr ast.Expr) (scope, bool) {
	var target scope
	switch expr := expr.(type) {
	case *ast.Ident:
		target = scope{in.pkg, in.pkg.types[expr.Name]}
	case *ast.SelectorExpr:
		pkg, err := r.source.load(in.typ.imports[types.ExprString(expr.X)])
		if err != nil {
			r.failf("%s: %w", in.pkg.path, err)
			return target, false
		}
		target = scope{pkg, pkg.types[expr.Sel.Name]}
	}
	if target.typ != nil && target.typ.spec.Assign.IsValid() {
		return r.resolve(target, target.typ.spec.Type)
	}
	return target, target.typ != nil
}

func (r *typeReader) expression(in scope, expr ast.Expr) string {
	if target, ok := r.resolve(in, expr); ok {
		return r.named(target.pkg, target.typ.spec.Name.Name)
	}
	text := types.ExprString(expr)
	switch text {
	case "string", "bool", "int32", "int64":
		return text
	case "int":
		return "int64"
	case "float64":
		return "float"
	case "[]byte":
		return "bytes"
	}
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return r.expression(in, expr.X)
	case *ast.ArrayType:
		return "[]" + r.expression(in, expr.Elt)
	case *ast.MapType:
		return "{}" + r.expression(in, expr.Value)
	}
	r.failf("%s.%s has a value of the unknown type %s", in.pkg.path, in.typ.spec.Name, text)
	return ""
}
