package update

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// rulesOf gives nil for a kind in which anything may change.
func rulesOf(kind string) func(root pair) {
	switch kind {
	case "Deployment", "ReplicaSet", "DaemonSet":
		return fixedFields("spec.selector")
	case "StatefulSet":
		return statefulSet
	case "Job":
		return job
	case "Pod":
		return pod
	case "ControllerRevision":
		return fixedFields("data")

	case "Service":
		return service
	case "EndpointSlice":
		return fixedFields("addressType")
	case "IngressClass":
		return fixedFields("spec.controller")
	case "IPAddress":
		return fixedFields("spec.parentRef")
	case "ServiceCIDR":
		return serviceCIDR

	case "ConfigMap":
		return configMap
	case "Secret":
		return secret

	case "PersistentVolumeClaim":
		return claim
	case "PersistentVolume":
		return volume
	case "StorageClass":
		return fixedFields("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode")
	case "VolumeAttributesClass":
		return fixedFields("driverName", "parameters")
	case "CSIStorageCapacity":
		return fixedFields("storageClassName", "nodeTopology")
	case "CSIDriver":
		return csiDriver
	case "CSINode":
		return csiNode

	case "VolumeAttachment", "ResourceClaim", "ResourceClaimTemplate":
		return fixedFields("spec")
	case "ResourceSlice":
		return fixedFields("spec.driver", "spec.nodeName", "spec.pool.name")
	case "RoleBinding", "ClusterRoleBinding":
		return fixedFields("roleRef")
	case "PriorityClass":
		return fixedFields("value", "preemptionPolicy")
	case "RuntimeClass":
		return fixedFields("handler")
	case "ClusterTrustBundle":
		return fixedFields("spec.signerName")
	case "ResourceQuota":
		return quota
	case "Node":
		return node
	case "Event":
		return event
	case "CustomResourceDefinition":
		return definition
	}
	return nil
}

func fixedFields(paths ...string) func(root pair) {
	return func(root pair) {
		for _, path := range paths {
			root.at(strings.Split(path, ".")...).fixed()
		}
	}
}

func quota(root pair) {
	setOf := func(list *syntax.Node) map[string]bool {
		words := map[string]bool{}
		for item := range list.Children() {
			words[item.Text] = true
		}
		return words
	}
	if scopes := root.at("spec", "scopes"); !maps.Equal(setOf(scopes.before), setOf(scopes.after)) {
		scopes.fixed()
	}
}

func node(root pair) {
	spec := root.get("spec")
	spec.get("providerID").fixedOnceSet()
	spec.get("externalID").fixed()
	spec.get("podCIDR").fixedOnceSet()
	if ranges := spec.get("podCIDRs"); ranges.after != nil {
		ranges.fixedOnceSet()
	}
}

func event(root pair) {
	if root.subject.Resource.Group != "" {
		root.fixed("apiVersion", "metadata", "series")
	}
}

func definition(root pair) {
	spec := root.get("spec")
	spec.get("scope").fixed()
	spec.at("names", "kind").fixed()

	stored := map[string]bool{}
	for version := range root.before.At("status", "storedVersions").Children() {
		stored[version.Text] = root.isStored
	}
	versions := spec.get("versions")
	for version := range versions.before.Children() {
		name := version.Get("name")
		stored[name.Str()] = stored[name.Str()] || version.Get("storage").True()
	}
	for version := range versions.after.Children() {
		delete(stored, version.Get("name").Str())
	}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		if stored[name] {
			root.subject.Errorf(Immutable, versions.anchor, "the version %q is removed, and objects may be stored in it; migrate them in an earlier release", rule.Shorten(name))
		}
	}
}
