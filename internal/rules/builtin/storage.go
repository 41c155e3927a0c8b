package builtin

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func accessModes(spec field) {
	modes := spec.get("accessModes").required().eachOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
	modes.invalidIf(modes.has("ReadWriteOncePod") && (modes.has("ReadWriteOnce") || modes.has("ReadOnlyMany") || modes.has("ReadWriteMany")),
		"cannot have ReadWriteOncePod with other modes")
	spec.ptr("volumeMode").enum("Filesystem", "Block")
	spec.get("storageClassName").is(subdomain)
	spec.get("volumeAttributesClassName").since(34).is(subdomain)
}

func storageAmount(amount field) {
	q, ok := amount.required().quantity()
	amount.invalidIf(ok && q.Sign() <= 0, "must be above zero")
}

func claimSpec(spec field) {
	accessModes(spec)
	labelSelector(spec.ptr("selector"))
	storageAmount(spec.get("resources").get("requests").ptr("storage"))
	// Before dataSourceRef was on, a source of an unknown kind was dropped in silence.
	source := spec.ptr("dataSource")
	kind := source.get("kind").text()
	source.when(kind == "PersistentVolumeClaim" && source.get("apiGroup").isUnset() || kind == "VolumeSnapshot" && source.get("apiGroup").text() == "snapshot.storage.k8s.io").needs("name")
	ref := spec.ptr("dataSourceRef").since(24).needs("name", "kind")
	ref.get("kind").when(ref.get("apiGroup").isUnset()).enum("PersistentVolumeClaim")
}

func persistentVolume(root field) {
	spec := root.get("spec")
	accessModes(spec)
	capacity := spec.dict("capacity").required().maxItems(1)
	storageAmount(capacity.ptr("storage"))
	spec.get("persistentVolumeReclaimPolicy").enum("Retain", "Delete", "Recycle")
	if volume(spec) == "" && spec.isSet() {
		spec.fail(rule.Required, "needs a source, such as csi, nfs or hostPath")
	}
	spec.ptr("csi").needs("volumeHandle")
	for _, key := range [...]string{"controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef"} {
		ref := spec.ptr("csi").ptr(key).needs("name", "namespace")
		ref.get("name").is(subdomain)
		ref.get("namespace").is(dnsLabel)
	}
	spec.ptr("nodeAffinity").requiredIf(spec.ptr("local").isSet(), "for a local volume").needs("required").ptr("required").check(nodeSelector)
}

func storageClass(root field) {
	provisioner := root.get("provisioner").required()
	provisioner.invalidIf(provisioner.isString() && !isQualifiedName(strings.ToLower(provisioner.text())), "must be a name such as example.com/driver")
	root.ptr("reclaimPolicy").when(root.ptr("reclaimPolicy").text() != "").enum("Delete", "Retain")
	root.ptr("volumeBindingMode").enum("Immediate", "WaitForFirstConsumer")
	for parameter := range root.get("parameters").maxItems(512).entries() {
		parameter.key().invalidIf(parameter.node.Name() == "", "must not be empty")
	}
	var terms names
	for term := range root.get("allowedTopologies").items() {
		term.distinctBy(&terms, "expressions", string(term.node.AppendCanonical(nil)))
		for expression := range term.get("matchLabelExpressions").required().unique("key").items() {
			expression.get("key").required().is(qualifiedName)
			expression.get("values").required().unique("")
		}
	}
}

func csiDriver(root field) {
	spec := root.get("spec")
	spec.ptr("fsGroupPolicy").enum("ReadWriteOnceWithFSType", "File", "None")
	spec.get("volumeLifecycleModes").eachOf("Persistent", "Ephemeral")
	spec.get("tokenRequests").unique("audience").each(func(request field) { request.ptr("expirationSeconds").between(600, 1<<32) })
}
