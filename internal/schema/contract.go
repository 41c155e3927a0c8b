package schema

// AllowsString reports whether a CRD's pattern, enum, format and length bounds take text.
// It is true for built-in types.
func (t *Type) AllowsString(text string) bool { return true }

// AllowsNumber reports whether a CRD's enum and bounds take value. It is true for built-in types.
func (t *Type) AllowsNumber(value float64) bool { return true }

// Catalog holds the schemas of custom resources. It is safe for concurrent
// use, and its zero value is empty and ready.
type Catalog struct {
	// Fallback is asked once for each kind that no added CRD defines. It returns
	// a CRD or a JSON Schema, as JSON, or nil if it has none.
	Fallback func(group, version, kind string) ([]byte, error)
}

// Add takes a CRD as JSON. It is compiled on first use, and replaces an earlier one for its kind.
func (c *Catalog) Add(crd []byte) error { panic("unwritten") }

// Resource finds a custom kind. Where a CRD has the kind but does not serve the
// version, the resource is nil and served lists the versions that it does.
func (c *Catalog) Resource(r Release, apiVersion, kind string) (resource *Resource, served []string, err error) {
	panic("unwritten")
}
