package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func named(root field, name *format) {
	metadata := root.get("metadata")
	// The server makes up the name of a LimitRange.
	metadata.get("name").when(!metadata.get("generateName").isSet() && root.subject.Kind != "LimitRange").required()
	metadata.get("generation").check(generation)
	objectMeta(metadata, name)
}

// keepsGeneration has the kinds whose strategy leaves it as it was sent. That of any other sets it before it is validated.
var keepsGeneration = []string{
	"APIService", "CSIDriver", "CSINode", "CSIStorageCapacity", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding", "ConfigMap",
	"ControllerRevision", "Endpoints", "Event", "IPAddress", "Lease", "LimitRange", "Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim",
	"ResourceClaim", "ResourceClaimTemplate", "ResourceQuota", "Role", "RoleBinding", "RuntimeClass", "Secret", "Service", "ServiceAccount",
	"ServiceCIDR", "StorageClass", "VolumeAttachment", "VolumeAttributesClass",
}

func generation(f field) {
	switch s := f.subject; {
	case s.Resource.Type.Custom != nil:
	case s.Kind == "Pod":
		f.before(33).notNegative()
	case s.Kind == "HorizontalPodAutoscaler":
		f.before(35).notNegative() // no later server has confirmed it
	case slices.Contains(keepsGeneration, s.Kind):
		f.notNegative()
	}
}

func objectMeta(metadata field, name *format) {
	if !metadata.isSet() {
		return
	}
	r := metadata.subject.Resource
	metadata.get("name").when(r != nil).is(name)
	if prefix := metadata.get("generateName"); prefix.isString() && name != pathSegment {
		// The server cuts the prefix short, and adds five characters.
		text := prefix.text()
		prefix.invalidIf(len(text) > 253 || !name.matches(text[:min(len(text), 58)]+"x"), "must be the start of a name: "+name.wanted)
	}
	metadata.get("namespace").when(r != nil && r.Namespaced).is(dnsLabel)
	labels(metadata.get("labels"))
	annotations(metadata.get("annotations"))
	metadata.get("finalizers").check(finalizers)
	// The server drops an owner that is there twice.
	var controller *syntax.Node
	for owner := range metadata.get("ownerReferences").items() {
		version := owner.get("apiVersion")
		version.invalidIf(strings.HasSuffix(version.text(), "/") || strings.Count(version.text(), "/") > 1, "must be such as v1 or apps/v1")
		owner.get("kind").invalidIf(version.text() == "v1" && owner.get("kind").text() == "Event", "cannot be an owner")
		owner.needs("apiVersion", "kind", "name", "uid")
		if owner.get("controller").isTrue() {
			owner.get("controller").forbiddenIf(controller != nil && !syntax.Equal(controller, owner.node), "on more than one owner")
			controller = owner.node
		}
	}
}

// laxGroups take a finalizer without a domain.
var laxGroups = []string{
	"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "policy", "coordination.k8s.io", "node.k8s.io", "events.k8s.io",
}

func finalizers(list field) {
	list.eachIs(qualifiedName).appliesByKey("")
	list.conflictIf(list.has("orphan") && list.has("foregroundDeletion"), "cannot have both orphan and foregroundDeletion")
	r := list.subject.Resource
	isBuiltIn := r != nil && r.Type.Custom == nil && !r.Optional
	if !isBuiltIn {
		return
	}
	isLax := r.Kind == "Event" || r.Kind == "CSIDriver" || slices.Contains(laxGroups, r.Group)
	if !isLax {
		list.each(standardFinalizer)
	}
}

func standardFinalizer(f field) {
	name := f.text()
	isStandard := name == "kubernetes" || name == "orphan" || name == "foregroundDeletion"
	f.invalidIf(!isStandard && !strings.Contains(name, "/"), "must have a domain, such as example.com/cleanup")
}

// Embedded judges an object that a custom resource holds.
func Embedded(s *rule.Subject, n *syntax.Node) {
	object := field{subject: s, node: n}
	object.needs("apiVersion", "kind").get("kind").is(kindName)
	object.at("metadata", "generation").notNegative()
	objectMeta(object.get("metadata"), pathSegment)
}

func labels(f field) {
	for label := range f.entries() {
		label.key().is(qualifiedName)
		// The server writes a Namespace's name there.
		label.when(label.subject.Kind != "Namespace" || label.node.Name() != "kubernetes.io/metadata.name").is(labelValue)
	}
}

func annotations(f field) {
	size := 0
	for annotation := range f.entries() {
		annotation.key().is(annotationKey)
		size += len(annotation.node.Name()) + len(annotation.text())
	}
	f.invalidIf(size > maxAnnotations, "must have at most 262144 bytes in all")
}
