package schema

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Unserved says why a release does not serve a kind.
type Unserved struct {
	// Removed and Added name the release that took or brings this version, or are 0.
	Removed, Added Release
	// APIVersion and Kind are what to write in its place, where there is such a thing.
	APIVersion, Kind string
}

// Unserved explains a kind that Resource did not find. It returns false where
// the group is not built in, so that a CRD may define the kind, and for the
// files of clients, such as a kubeconfig.
func (r Release) Unserved(apiVersion, kind string) (Unserved, bool) {
	group, _ := SplitAPIVersion(apiVersion)
	if k := index().byID[kindID{apiVersion, kind}]; k != nil {
		why := Unserved{Removed: k.served.endBefore(r), Added: k.served.firstAfter(r)}
		isSuccessor := func(c *Resource) bool { return c.Kind == kind && (c.Group == group || group == "extensions") }
		return why.instead(r.bestVersion(isSuccessor, apiVersion)), true
	}
	switch {
	case apiVersion == "v1" && isClientKind(kind):
		return Unserved{}, false
	case apiVersion == "v1" || group != "" && IsBuiltinGroup(group):
		return Unserved{}.instead(r.nearestKind(apiVersion, kind)), true
	}
	// A CRD's group needs a dot, but the files of other tools have such versions too.
	meant := r.bestVersion(func(c *Resource) bool {
		if strings.Contains(group, ".") {
			return c.Kind == kind && isMisspeltGroup(group, c.Group)
		}
		return strings.EqualFold(c.Kind, kind) && (group == "" || isShortGroup(strings.ToLower(group), c))
	}, apiVersion)
	return Unserved{}.instead(meant), meant != nil
}

func (u Unserved) instead(resource *Resource) Unserved {
	if resource != nil {
		u.APIVersion, u.Kind = resource.APIVersion(), resource.Kind
	}
	return u
}

// isClientKind lists what programs read or print with the version "v1", and no server stores.
func isClientKind(kind string) bool {
	switch kind {
	case "Config", "Policy", "EncryptionConfig", "List", "Status", "DeleteOptions",
		"APIGroup", "APIGroupList", "APIResourceList", "APIVersions":
		return true
	}
	return false
}

// IsBuiltinGroup reports whether any release has the group.
func IsBuiltinGroup(group string) bool {
	for i := range index().kinds {
		if index().kinds[i].resource.Group == group {
			return true
		}
	}
	return false
}

// isMisspeltGroup is strict, since many CRDs have groups that look built in.
func isMisspeltGroup(written, builtin string) bool {
	stem, ok := strings.CutSuffix(strings.ToLower(written), ".k8s.io")
	return ok && (stem == cmp.Or(builtin, "core") || Distance(stem+".k8s.io", builtin) <= 1)
}

// isShortGroup matches "core", "rbac", "app" or "hpa" with a resource whose group they stand for.
func isShortGroup(written string, builtin *Resource) bool {
	stem, _, _ := strings.Cut(builtin.Group, ".")
	isGeneric := written == "core" || written == "api" || written == "extension"
	isItsName := written == builtin.Plural || strings.EqualFold(written, builtin.Kind) || strings.EqualFold(written, initials(builtin.Kind))
	return isGeneric || isItsName || stem != "" && Distance(written, stem) <= 2
}

func initials(kind string) string { return strings.Join(strings.FieldsFunc(kind, unicode.IsLower), "") }

// nearestKind finds what a wrong kind, or a kind in the wrong version, may stand for.
func (r Release) nearestKind(apiVersion, kind string) *Resource {
	lower := strings.ToLower(kind)
	for edits := range min(len(kind)/4, 2) + 1 {
		isNear := func(c *Resource) bool {
			isPlural := lower != "" && c.Plural == lower
			return isPlural || Distance(lower, strings.ToLower(c.Kind)) <= edits
		}
		if found := r.bestVersion(isNear, apiVersion); found != nil {
			return found
		}
	}
	return nil
}

// bestVersion picks among the served kinds that match: the version as written,
// else one in its group, else one that is on by default, and then the most mature.
func (r Release) bestVersion(matches func(*Resource) bool, apiVersion string) *Resource {
	group, version := SplitAPIVersion(apiVersion)
	var found []*Resource
	for i := range index().kinds {
		if k := &index().kinds[i]; k.served.has(r) && matches(&k.resource) {
			found = append(found, &k.resource)
		}
	}
	if found == nil {
		return nil
	}
	return slices.MaxFunc(found, func(a, b *Resource) int {
		prefer := func(good func(*Resource) bool) int { return btoi(good(a)) - btoi(good(b)) }
		return cmp.Or(
			prefer(func(c *Resource) bool { return c.Group == group && c.Version == version }),
			prefer(func(c *Resource) bool { return c.Group == group }),
			prefer(func(c *Resource) bool { return !c.Optional }),
			prefer(func(c *Resource) bool { return !strings.Contains(c.Version, "alpha") }),
			prefer(func(c *Resource) bool { return !strings.Contains(c.Version, "beta") }),
			prefer(func(c *Resource) bool { return c.Group == "" }),
			cmp.Compare(a.Version, b.Version),
		)
	})
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
