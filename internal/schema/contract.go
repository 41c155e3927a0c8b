package schema

// Field finds a field by its exact name. It is on the hot path.
func (t *Type) Field(name string) *Field { panic("unwritten") }

// AllowsString reports whether a CRD's pattern, enum, format and length bounds take text.
// It is true for built-in types.
func (t *Type) AllowsString(text string) bool { panic("unwritten") }

// AllowsNumber reports whether a CRD's enum and bounds take value. It is true for built-in types.
func (t *Type) AllowsNumber(value float64) bool { panic("unwritten") }

// Release is the minor number of a Kubernetes release: 34 for 1.34.
type Release int

// Releases lists the embedded releases, oldest first.
func Releases() []Release { panic("unwritten") }

// Newest is the newest embedded release.
func Newest() Release { panic("unwritten") }

// ParseRelease reads "1.34" or "v1.34.3-gke.1". Its error lists the known releases.
func ParseRelease(version string) (Release, error) { panic("unwritten") }

// String gives "1.34".
func (r Release) String() string { panic("unwritten") }

// Resource finds a built-in kind that the release can serve, be it only with a
// flag, or nil. It is on the hot path: no allocation once the kind is loaded.
func (r Release) Resource(apiVersion, kind string) *Resource { panic("unwritten") }

// Resources lists every kind that Resource finds.
func (r Release) Resources() []*Resource { panic("unwritten") }

// ObjectMeta is the type of every object's metadata.
func (r Release) ObjectMeta() *Type { panic("unwritten") }

// FieldAdded is the first later release in which the built-in type t has the field, or 0.
func (r Release) FieldAdded(t *Type, field string) Release { panic("unwritten") }

// FieldRemoved is the release, up to r, that took the field from the built-in type t, or 0.
func (r Release) FieldRemoved(t *Type, field string) Release { panic("unwritten") }

// Unserved says why a release does not serve a kind.
type Unserved struct {
	// Removed and Added name the release that took or brings this version, or are 0.
	Removed, Added Release
	// APIVersion and Kind are what to write in its place, where there is such a thing.
	APIVersion, Kind string
}

// Unserved explains a kind that Resource did not find. It returns false where
// the group is not built in, so that a CRD may define the kind.
func (r Release) Unserved(apiVersion, kind string) (Unserved, bool) { panic("unwritten") }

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
