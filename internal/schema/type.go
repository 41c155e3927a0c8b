// Package schema knows what the API server wants in each field: from an
// embedded table for built-in kinds, and from CRDs for the rest.
package schema

import "strings"

// Kind is the way that the server decodes a value.
type Kind uint8

// The kinds of type.
const (
	// Any takes every value: RawExtension, JSON, or a CRD node without a type.
	Any Kind = iota
	String
	Bool
	Int32
	Int64
	Float
	IntOrString
	// Quantity is resource.Quantity. In a CRD it is an int-or-string with the quantity pattern.
	Quantity
	// Time is metav1.Time, or a CRD's date-time format.
	Time
	MicroTime
	// Bytes is base64 text.
	Bytes
	// Object has named fields.
	Object
	// Map has free keys, with values of type Elem.
	Map
	// List has items of type Elem.
	List
	// Union is one of Choices, told apart by shape, as JSONSchemaPropsOrBool is.
	Union
)

// Type describes a value. Types are immutable and shared between goroutines.
type Type struct {
	Kind Kind
	// Name is the bare name of a built-in Go type, such as "PodSpec" or "Protocol".
	Name string
	// Fields are an Object's, those of inlined structs among them.
	Fields  []Field
	Elem    *Type
	Choices []*Type
	// Enum lists the known values of a string. For a built-in type this is a
	// hint from its constants; only package builtin knows what is enforced.
	Enum []string
	// Open is set on an Object that keeps unknown fields.
	Open bool
	// Custom is set on every type from a CRD or JSON Schema, and nil on built-in
	// ones. A custom resource's metadata has the built-in type ObjectMeta.
	Custom *Constraints

	// slots is a hash table of Fields.
	slots []*Field
	// block is a built-in type's part of the table.
	block string
}

// Field is a named part of an Object.
type Field struct {
	Name string
	Type *Type
	// Pointer is set where the server tells the zero value from an absent one.
	Pointer bool
	// OmitEmpty is set where the server leaves the zero value out of its answer.
	OmitEmpty bool
}

// Resource is one kind in one API version.
type Resource struct {
	Group, Version, Kind string
	// Plural is the name in URLs. It is empty for kinds such as Scale.
	Plural     string
	Namespaced bool
	// ScopeUnknown is set where the schema does not say whether the kind is Namespaced.
	ScopeUnknown bool
	// Optional is set on an alpha or beta version that a server serves only with a flag.
	Optional bool
	// IgnoresStatus is set on a custom kind whose status a create drops before it validates.
	IgnoresStatus bool
	// CEL is a custom kind's schema as JSON, if that has x-kubernetes-validations.
	CEL string
	// Lender is set on a borrowed schema, and says where that comes from.
	Lender string
	// Edition is set on a bundled schema, and names the last release that has it, such as "Flux 2.9".
	Edition string
	Type    *Type

	older func() *Resource
}

// MayBeOutdated reports whether the cluster may have another version of the schema.
func (r *Resource) MayBeOutdated() bool { return r != nil && (r.Lender != "" || r.Edition != "") }

// APIVersion gives "apps/v1", or "v1" in the core group.
func (r *Resource) APIVersion() string {
	if r.Group == "" {
		return r.Version
	}
	return r.Group + "/" + r.Version
}

// SplitAPIVersion is the reverse of Resource.APIVersion.
func SplitAPIVersion(apiVersion string) (group, version string) {
	if group, version, ok := strings.Cut(apiVersion, "/"); ok {
		return group, version
	}
	return "", apiVersion
}
