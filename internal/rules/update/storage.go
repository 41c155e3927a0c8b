package update

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func claim(root pair) {
	spec := root.get("spec")
	spec.fixed("resources.requests.storage", "volumeName", "storageClassName", "volumeAttributesClassName")
	spec.get("volumeName").fixedOnceSet()
	spec.get("storageClassName").fixedOnceSet()

	// A claim in a file is taken to be bound, as those in use are.
	size := spec.at("resources", "requests", "storage")
	status := root.before.Get("status")
	switch {
	case root.isStored && status.Get("phase").Str() != "Bound":
		for _, field := range []pair{size, spec.get("volumeAttributesClassName")} {
			if field.difference() != nil {
				field.refuse("that is fixed until it is bound")
			}
		}
	case root.isStored && isLess(status.At("capacity", "storage"), size.after):
		// That takes back a part of a growth that has failed.
	case isLess(size.after, size.before):
		size.refuse("it cannot shrink")
	}
}

func isLess(a, b *syntax.Node) bool {
	first, isFirstValid := schema.ParseQuantity(a.Str())
	second, isSecondValid := schema.ParseQuantity(b.Str())
	return isFirstValid && isSecondValid && first.Cmp(second) < 0
}

func volume(root pair) {
	spec := root.get("spec")
	for field := range spec.entries() {
		switch field.name {
		case "accessModes", "capacity", "claimRef", "mountOptions", "persistentVolumeReclaimPolicy", "storageClassName", "volumeAttributesClassName":
		case "nodeAffinity":
			volumeAffinity(field)
		default:
			field.fixed("controllerExpandSecretRef")
		}
	}
	spec.at("csi", "controllerExpandSecretRef").fixedOnceSet()
}

func volumeAffinity(affinity pair) {
	for n := range affinity.before.All() {
		// Such a label may give way to its successor.
		if strings.Contains(n.Str(), "beta.kubernetes.io/") {
			return
		}
	}
	if affinity.isOff(gate.MutablePVNodeAffinity) {
		affinity.fixedOnceSet()
	}
}

func csiDriver(root pair) {
	spec := root.get("spec")
	spec.eachFixed("attachRequired", "volumeLifecycleModes")
	if root.subject.Release < 29 {
		spec.eachFixed("fsGroupPolicy", "podInfoOnMount")
	}
}

func csiNode(root pair) {
	for driver := range root.at("spec", "drivers").itemsBy("name") {
		if driver.before != nil && driver.after != nil {
			driver.fixed("allocatable")
		}
	}
}
