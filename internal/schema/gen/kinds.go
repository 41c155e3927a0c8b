package main

import (
	"path"
	"slices"
	"strings"
)

// kind is one kind in one API version, over all releases.
type kind struct {
	plural, typeID string
	namespaced     bool
	served         releases
	// introduced is the first release, or 0 where the source does not say.
	introduced int
}

// withoutClient lists the kinds that the server takes but that have no
// +genclient marker, with their plural. The rest are the bodies of subresources.
var withoutClient = map[string]string{
	"v1 Binding":                            "bindings",
	"autoscaling/v1 Scale":                  "",
	"authentication.k8s.io/v1 TokenRequest": "",
	"policy/v1 Eviction":                    "",
	"policy/v1beta1 Eviction":               "",
}

// removals corrects the lifecycle markers. Zero means that the kind is still served.
var removals = map[string]int{
	"node.k8s.io/v1alpha1 RuntimeClass":                     24,
	"rbac.authorization.k8s.io/v1alpha1 ClusterRole":        23,
	"rbac.authorization.k8s.io/v1alpha1 ClusterRoleBinding": 23,
	"rbac.authorization.k8s.io/v1alpha1 Role":               23,
	"rbac.authorization.k8s.io/v1alpha1 RoleBinding":        23,
	"scheduling.k8s.io/v1alpha1 PriorityClass":              23,
	"policy/v1beta1 Eviction":                               0, // pods/eviction takes both versions
}

// history lists kinds whose Go types were gone before the oldest pin, with the release that removed them.
var history = map[string]int{
	"admissionregistration.k8s.io/v1alpha1 InitializerConfiguration": 14,
	"auditregistration.k8s.io/v1alpha1 AuditSink":                    19,
	"batch/v2alpha1 CronJob":                                         21,
	"discovery.k8s.io/v1alpha1 EndpointSlice":                        21,
	"extensions/v1beta1 HorizontalPodAutoscaler":                     6,
	"extensions/v1beta1 Job":                                         6,
	"extensions/v1beta1 ThirdPartyResource":                          8,
	"settings.k8s.io/v1alpha1 PodPreset":                             20,
}

// addKinds records the package's kinds, and returns those that the release serves.
func (t *table) addKinds(pkg *goPackage, release int) []string {
	var served []string
	for name, typ := range pkg.types {
		id := path.Join(pkg.group, path.Base(pkg.path)) + " " + name
		plural, ok := withoutClient[id]
		if !ok {
			if !slices.Contains(typ.markers, "genclient") || slices.Contains(typ.markers, "genclient:noVerbs") {
				continue
			}
			plural = pluralOf(name)
		}
		k := t.kinds[id]
		if k == nil {
			k = &kind{plural: plural, namespaced: !slices.Contains(typ.markers, "genclient:nonNamespaced")}
			t.kinds[id] = k
		}
		k.introduced = pkg.lifecycle[name+".APILifecycleIntroduced"]
		removed, ok := removals[id]
		if !ok {
			removed = pkg.lifecycle[name+".APILifecycleRemoved"]
		}
		switch {
		case removed == 0 || release < removed:
			k.served.add(release)
			k.typeID = pkg.shortPath() + "." + name
			served = append(served, name)
		case k.served == 0:
			k.served.add(removed - 1)
		}
	}
	return served
}

func (t *table) addHistory() {
	for id, removed := range history {
		t.kinds[id] = &kind{served: 1 << (removed - 1)}
	}
}

// isOptional tells whether a server needs a flag for the kind. Beta APIs have
// been off by default since 1.24, except for new versions of flow control.
func (k *kind) isOptional(id string) bool {
	apiVersion, _, _ := strings.Cut(id, " ")
	version := path.Base(apiVersion)
	isNewBeta := strings.Contains(version, "beta") && k.introduced >= 24
	return strings.Contains(version, "alpha") || isNewBeta && !strings.HasPrefix(id, "flowcontrol.")
}

func pluralOf(kind string) string {
	name := strings.ToLower(kind)
	switch {
	case name == "endpoints" || strings.HasSuffix(name, "parameters"):
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case strings.HasSuffix(name, "y"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}
