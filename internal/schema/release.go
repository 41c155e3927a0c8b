package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Release is the minor number of a Kubernetes release: 34 for 1.34.
type Release int

// Releases lists the embedded releases, oldest first.
func Releases() []Release {
	var releases []Release
	for r := index().oldest; r <= index().newest; r++ {
		releases = append(releases, r)
	}
	return releases
}

// Newest is the newest embedded release.
func Newest() Release { return index().newest }

// ParseRelease reads "1.34" or "v1.34.3-gke.1". Its error lists the known releases.
func ParseRelease(version string) (Release, error) {
	minor, ok := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(version), "v"), "1.")
	if end := strings.IndexAny(minor, ".-+"); end >= 0 {
		minor = minor[:end]
	}
	var known []string
	for _, r := range Releases() {
		if ok && minor == strconv.Itoa(int(r)) {
			return r, nil
		}
		known = append(known, r.String())
	}
	return 0, fmt.Errorf("unknown Kubernetes version %q; the known ones are %s", version, strings.Join(known, ", "))
}

// String gives "1.34".
func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

// Resource finds a built-in kind that the release can serve, if only with a
// flag, or nil. It is on the hot path: no allocation once the kind is loaded.
func (r Release) Resource(apiVersion, kind string) *Resource {
	return r.load(index().byID[kindID{apiVersion, kind}])
}

// ResourceCalled finds a stable kind in any group, by its version and its name in any case, or nil.
func (r Release) ResourceCalled(version, kind string) *Resource {
	for i := range index().kinds {
		k := &index().kinds[i]
		if k.resource.Version == version && k.resource.Plural != "" && strings.EqualFold(k.resource.Kind, kind) {
			return r.load(k)
		}
	}
	return nil
}

func (r Release) load(k *builtinKind) *Resource {
	x := index()
	isEmbedded := r >= x.oldest && r <= x.newest
	if k == nil || !isEmbedded || !k.served.has(r) {
		return nil
	}
	place := &k.loaded[r-x.oldest]
	if place.Load() == nil {
		resource := k.resource
		resource.Type = r.builtinType(k.typeID)
		place.CompareAndSwap(nil, &resource)
	}
	return place.Load()
}

// IsBuiltin reports whether any known release has a kind in an API version.
func IsBuiltin(apiVersion, kind string) bool { return index().byID[kindID{apiVersion, kind}] != nil }

// Resources lists every kind that Resource finds.
func (r Release) Resources() []*Resource {
	var resources []*Resource
	for i := range index().kinds {
		if resource := r.load(&index().kinds[i]); resource != nil {
			resources = append(resources, resource)
		}
	}
	return resources
}

// APIVersions lists names such as "apps/v1" and "apps/v1/Deployment" for all that the release serves without a flag.
func (r Release) APIVersions() (names []string) {
	for i := range index().kinds {
		k := &index().kinds[i]
		// A kind without a plural is only the body of a subresource, and its group may be gone.
		if k.served.has(r) && !k.resource.Optional && k.resource.Plural != "" {
			names = append(names, k.resource.APIVersion(), k.resource.APIVersion()+"/"+k.resource.Kind)
		}
	}
	return names
}

// GroupsOf lists those that serve a resource, such as "deployments".
func (r Release) GroupsOf(plural string) (groups []string) {
	for i := range index().kinds {
		k := &index().kinds[i]
		if k.served.has(r) && k.resource.Plural == plural && plural != "" && !slices.Contains(groups, k.resource.Group) {
			groups = append(groups, k.resource.Group)
		}
	}
	return groups
}

// ResourceAt gives the kind of the body that a URL takes. It is nil for a URL
// that is not built in, or whose body is no object, as with pods/exec.
func (r Release) ResourceAt(group, version, plural, subresource string) *Resource {
	if plural == "" {
		return nil
	}
	for i := range index().kinds {
		k := &index().kinds[i]
		if k.resource.Plural == plural && k.resource.Group == group && k.resource.Version == version {
			return r.bodyOf(r.load(k), subresource)
		}
	}
	return nil
}

func (r Release) bodyOf(parent *Resource, subresource string) *Resource {
	if parent == nil {
		return nil
	}
	switch subresource {
	case "", "status", "approval", "dynamic", "ephemeralcontainers", "finalize", "resize":
		return parent
	case "scale":
		return r.Resource("autoscaling/v1", "Scale")
	case "binding":
		return r.Resource("v1", "Binding")
	case "eviction":
		return r.Resource("policy/v1", "Eviction")
	case "token":
		return r.Resource("authentication.k8s.io/v1", "TokenRequest")
	}
	return nil
}

// ObjectMeta is the type of every object's metadata.
func (r Release) ObjectMeta() *Type { return r.Resource("v1", "Binding").Type.Field("metadata").Type }

// FieldAdded is the first later release in which the built-in type t has the field, or 0.
func (r Release) FieldAdded(t *Type, field string) Release {
	if releases := t.releasesOf(field); !releases.has(r) {
		return releases.firstAfter(r)
	}
	return 0
}

// FieldRemoved is the release, up to r, that took the field from the built-in type t, or 0.
func (r Release) FieldRemoved(t *Type, field string) Release {
	if releases := t.releasesOf(field); !releases.has(r) {
		return releases.endBefore(r)
	}
	return 0
}

// Since is the release that brought a field of a built-in type, or 0 if the oldest known one has it.
func (t *Type) Since(field string) Release {
	if releases := t.releasesOf(field); !releases.has(index().oldest) {
		return releases.firstAfter(index().oldest)
	}
	return 0
}

func (t *Type) releasesOf(field string) releaseSet {
	var releases releaseSet
	for line := range tableLines(t.block) {
		if strings.TrimSuffix(line.name, "?") == field {
			releases |= line.releases
		}
	}
	return releases
}

// Version is the release to check against, with the reason that it was chosen.
type Version struct {
	Release Release
	Why     string
	// IsNamed is set where the user or a cluster has said so, and it is not just our guess.
	IsNamed bool
}
