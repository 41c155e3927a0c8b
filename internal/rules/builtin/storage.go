package builtin

import (
	"math"
	"path"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func accessModes(spec field) {
	modes := spec.get("accessModes").required().eachOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
	modes.orAdd("accessModes", `["ReadWriteOnce"]`)
	hasOthers := modes.has("ReadWriteOnce") || modes.has("ReadOnlyMany") || modes.has("ReadWriteMany")
	modes.invalidIf(modes.has("ReadWriteOncePod") && hasOthers, "cannot have ReadWriteOncePod with other modes")
	spec.ptr("volumeMode").enum("Filesystem", "Block")
	spec.get("storageClassName").is(subdomain)
	spec.get("volumeAttributesClassName").since(34).is(subdomain)
}

func storageAmount(amount field) {
	amount.required().positiveQuantity()
	wholeBytes(amount)
}

func claimSpec(spec field) {
	accessModes(spec)
	labelSelector(spec.ptr("selector"))
	storageAmount(spec.get("resources").get("requests").ptr("storage"))
	dataSources(spec)
}

func claim(root field) {
	claimSpec(root.get("spec"))
	oldAnnotation(root.since(27), oldClassAnnotation, "use spec.storageClassName")
}

const oldClassAnnotation = "volume.beta.kubernetes.io/storage-class"

func dataSources(spec field) {
	source, ref := spec.ptr("dataSource"), spec.ptr("dataSourceRef").since(24)
	namespace := ref.get("namespace")
	if namespace.isSet() && !spec.isOn(gate.CrossNamespaceVolumeDataSource) {
		ref = ref.silent() // the server drops it
	}
	// Without a ref, a source of an unknown kind is dropped in silence.
	kind, group := source.get("kind").text(), source.get("apiGroup").text()
	isKnown := kind == "PersistentVolumeClaim" && group == "" || kind == "VolumeSnapshot" && group == "snapshot.storage.k8s.io"
	source.when(isKnown).needs("name")
	ref.needs("name", "kind").get("kind").when(ref.get("apiGroup").isUnset()).enum("PersistentVolumeClaim")
	ref.get("apiGroup").since(29).is(subdomain)
	ref.get("namespace").is(dnsLabel).forbiddenIf(source.isSet(), "together with dataSource")
	for _, key := range [...]string{"apiGroup", "kind", "name"} {
		source.conflictIf(ref.isSet() && source.get(key).text() != ref.get(key).text(), "must equal dataSourceRef")
	}
}

func persistentVolume(root field) {
	oldAnnotation(root.since(27), oldClassAnnotation, "use spec.storageClassName")
	persistentSpec(root.get("spec"))
}

func persistentSpec(spec field) {
	accessModes(spec)
	capacity := spec.dict("capacity").required().maxItems(1)
	storageAmount(capacity.ptr("storage"))
	policy := spec.get("persistentVolumeReclaimPolicy").enum("Retain", "Delete", "Recycle")
	isRecycled := policy.text() == "Recycle"
	policy.forbiddenIf(isRecycled && path.Clean(spec.at("hostPath", "path").text()) == "/", `for a hostPath of "/"`)
	policy.warnIf(isRecycled, deprecated, "is deprecated; use dynamic provisioning")
	class := spec.ptr("volumeAttributesClassName").since(34).forbiddenIf(spec.ptr("csi").isUnset(), "without csi")
	class.invalidIf(class.text() == "", "must not be empty")
	source := volume(spec)
	if source == "" && spec.isSet() {
		spec.fail(rule.Required, "needs a source, such as csi, nfs or hostPath")
	}
	spec.ptr("csi").needs("volumeHandle")
	for _, key := range [...]string{"controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef", "nodeExpandSecretRef"} {
		ref := spec.ptr("csi").ptr(key).when(key != "nodeExpandSecretRef" || spec.atLeast(27)).needs("name", "namespace")
		ref.get("name").is(subdomain)
		ref.get("namespace").is(dnsLabel)
	}
	affinity := spec.ptr("nodeAffinity").requiredIf(spec.ptr("local").isSet(), "for a local volume")
	affinity.needs("required").ptr("required").check(nodeSelector)
}

func storageClass(root field) {
	root.get("provisioner").required().is(provisioner)
	root.ptr("reclaimPolicy").when(root.ptr("reclaimPolicy").text() != "").enum("Delete", "Retain")
	root.ptr("volumeBindingMode").enum("Immediate", "WaitForFirstConsumer")
	classParameters(root.get("parameters"))
	var terms names
	for term := range root.get("allowedTopologies").items() {
		term.distinctBy(&terms, "expressions", string(term.node.AppendCanonical(nil)))
		for expression := range term.get("matchLabelExpressions").required().unique("key").items() {
			expression.get("key").required().is(qualifiedName).check(nodeLabel)
			expression.get("values").required().unique("")
		}
	}
}

var provisioner = &format{"a name such as example.com/driver", func(s string) bool { return isQualifiedName(strings.ToLower(s)) }}

func classParameters(parameters field) {
	size := 0
	for parameter := range parameters.maxItems(512).entries() {
		parameter.key().invalidIf(parameter.node.Name() == "", "must not be empty")
		size += len(parameter.node.Name()) + len(parameter.text())
	}
	parameters.invalidIf(size > 256<<10, "must have at most 262144 bytes in all")
}

func attributesClass(root field) {
	root.get("driverName").required().is(provisioner)
	classParameters(root.dict("parameters").required())
	for parameter := range root.get("parameters").entries() {
		parameter.invalidIf(parameter.text() == "", "must not be empty")
	}
}

func csiNode(root field) {
	for driver := range root.at("spec", "drivers").unique("name").items() {
		driver.get("name").required().is(anyCaseDomain)
		driver.get("nodeID").required().maxLength(256)
		driver.ptr("allocatable").ptr("count").notNegative()
		driver.get("topologyKeys").unique("").eachIs(qualifiedName)
	}
}

func storageCapacity(root field) {
	root.get("storageClassName").required().is(subdomain)
	root.ptr("capacity").notNegativeQuantity()
	labelSelector(root.ptr("nodeTopology"))
}

func volumeAttachment(root field) {
	spec := root.get("spec")
	spec.get("attacher").required().is(anyCaseDomain)
	spec.get("nodeName").required().is(subdomain)
	source := spec.get("source").required().exactlyOne("persistentVolumeName", "inlineVolumeSpec")
	source.ptr("persistentVolumeName").is(subdomain)
	inline := source.ptr("inlineVolumeSpec").needs("csi").check(accessModes)
	inline.ptr("csi").needs("driver", "volumeHandle")
	for _, key := range [...]string{"claimRef", "capacity", "nodeAffinity", "storageClassName"} {
		inline.get(key).forbiddenIf(true, "in an inline volume")
	}
	inline.get("persistentVolumeReclaimPolicy").enum("Retain")
	inline.ptr("volumeMode").enum("Filesystem")
}

func csiDriver(root field) {
	spec := root.get("spec")
	spec.ptr("fsGroupPolicy").enum("ReadWriteOnceWithFSType", "File", "None")
	spec.ptr("nodeAllocatableUpdatePeriodSeconds").since(35).between(10, math.MaxInt64)
	spec.get("volumeLifecycleModes").eachOf("Persistent", "Ephemeral")
	spec.get("tokenRequests").unique("audience").each(func(request field) { request.ptr("expirationSeconds").between(600, 1<<32) })
}
