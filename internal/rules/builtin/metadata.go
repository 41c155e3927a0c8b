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
	objectMeta(metadata, name)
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
		if owner.needs("apiVersion", "kind", "name", "uid").get("controller").isTrue() {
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
	if isBuiltIn && r.Kind != "Event" && r.Kind != "CSIDriver" && !slices.Contains(laxGroups, r.Group) {
		list.each(standardFinalizer)
	}
}

func standardFinalizer(f field) {
	name := f.text()
	f.invalidIf(!strings.Contains(name, "/") && name != "kubernetes" && name != "orphan" && name != "foregroundDeletion", "must have a domain, such as example.com/cleanup")
}

// Embedded judges an object that a custom resource holds.
func Embedded(s *rule.Subject, n *syntax.Node) {
	object := field{subject: s, node: n}
	object.needs("apiVersion", "kind").get("kind").is(kindName)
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

func labelSelector(f field) { selectorWith(f, f.atLeast(27)) }

// selectorWith checks the values of expressions only if asked, as old servers do only where they run the selector.
func selectorWith(f field, checksValues bool) {
	if !f.isSet() {
		return
	}
	labels(f.get("matchLabels"))
	for expression := range f.get("matchExpressions").items() {
		expression.get("key").required().is(qualifiedName)
		operator := expression.get("operator").required().enum("In", "NotIn", "Exists", "DoesNotExist")
		operands(expression, operator).when(checksValues).eachIs(labelValue)
	}
}

// operands holds the values of a selector's expression against its operator.
func operands(expression, operator field) field {
	values := expression.get("values")
	switch name := operator.text(); name {
	case "In", "NotIn":
		values.requiredIf(true, "with "+name)
	case "Exists", "DoesNotExist":
		values.forbiddenIf(true, "with "+name)
	case "Gt", "Lt":
		values.required().maxItems(1)
	}
	return values
}

// selects reports each part of a selector that the labels of a template do not meet.
func selects(selector, labels field) {
	matchLabels(selector.get("matchLabels"), labels)
	find := labels.value().Finder()
	for expression := range selector.get("matchExpressions").items() {
		label := find.Get(expression.get("key").text())
		listed := label != nil && expression.get("values").has(label.Str())
		if met, known := map[string]bool{"In": listed, "NotIn": !listed, "Exists": label != nil, "DoesNotExist": label == nil}[expression.get("operator").text()]; known && !met {
			expression.fail(reference, "does not match the labels of the template")
		}
	}
}

func matchLabels(wanted, labels field) {
	find := labels.value().Finder()
	for label := range wanted.entries() {
		if found := find.Get(label.node.Name()); labels.node != nil && (found == nil || found.Str() != label.text()) {
			label.fail(reference, "is in the selector, but not among the labels of the template")
		}
	}
}
