package builtin

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func namespace(root field) {
	podSecurityLabels(root.at("metadata", "labels"))
	root.at("spec", "finalizers").eachIs(qualifiedName).each(standardFinalizer)
}

func lease(root field) {
	root.get("spec").ptr("leaseDurationSeconds").positive()
	root.get("spec").ptr("leaseTransitions").notNegative()
}

func serviceAccount(root field) {
	root.get("secrets").appliesByKey("name")
	oldAnnotation(root.since(32), "kubernetes.io/enforce-mountable-secrets", "use separate namespaces")
}

func binding(root field) {
	root.get("target").get("name").required()
	root.at("target", "kind").enum("Node")
}

func node(root field) {
	spec := root.get("spec")
	var seen names
	for taint := range spec.get("taints").items() {
		key := taint.get("key").required().is(qualifiedName)
		taint.get("value").is(labelValue)
		effect := taint.get("effect").required().enum("NoSchedule", "PreferNoSchedule", "NoExecute")
		taint.distinctBy(&seen, "key and effect", key.text(), effect.text())
	}
	// The single one wins where the two differ.
	single, list := spec.get("podCIDR").check(subnet), spec.get("podCIDRs")
	if single.isUnset() || list.count() > 0 && list.node.First.Str() == single.text() {
		onePerFamily(list.each(subnet))
	}
	spec.ptr("configSource").isDeprecated("it has no effect")
	spec.get("externalID").isDeprecated("it has no effect")
	for _, key := range [...]string{"scheduler.alpha.kubernetes.io/taints", "scheduler.alpha.kubernetes.io/preferAvoidPods"} {
		annotation := root.at("metadata", "annotations", key)
		annotation.invalidIf(!json.Valid([]byte(annotation.text())), "must be JSON")
	}
	for _, key := range [...]string{"capacity", "allocatable"} {
		for amount := range root.at("status", key).entries() {
			amount.notNegativeQuantity()
			if name := amount.node.Name(); name == "pods" || isExtendedResource(name) {
				wholeQuantity(amount)
			}
		}
	}
}

func event(root field) {
	if root.subject.Resource.Group == "" {
		coreEvent(root)
		return
	}
	root.at("metadata", "name").is(subdomain)
	root.needs("eventTime", "type").get("type").enum("Normal", "Warning")
	eventReport(root, "reportingController", "note")
	for _, key := range [...]string{"deprecatedFirstTimestamp", "deprecatedLastTimestamp", "deprecatedCount"} {
		root.get(key).forbiddenIf(true, "in a new Event")
	}
	root.dict("deprecatedSource").forbiddenIf(true, "in a new Event")
	root.ptr("series").needs("count", "lastObservedTime").get("count").between(2, math.MaxInt64)
}

func coreEvent(root field) {
	if root.get("eventTime").isSet() {
		eventReport(root, "reportingComponent", "message")
		return
	}
	own, subjects := root.at("metadata", "namespace"), root.at("involvedObject", "namespace")
	own.conflictIf(own.text() != subjects.textOr("default"), "must be that of involvedObject")
}

func eventReport(root field, reporter, message string) {
	root.get(reporter).required().is(qualifiedName)
	for _, key := range [...]string{"reportingInstance", "action", "reason"} {
		root.get(key).required().maxLength(128)
	}
	root.get(message).maxLength(1024)
}

// review is for the questions that are asked with a create, and that have no name.
func review(root field) {
	spec, kind := root.get("spec"), root.subject.Kind
	switch {
	case kind == "TokenReview":
		spec.get("token").required()
	case kind == "SelfSubjectRulesReview":
		spec.get("namespace").required()
	case strings.HasSuffix(kind, "AccessReview"):
		spec.required().exactlyOne("resourceAttributes", "nonResourceAttributes")
		spec.get("user").requiredIf(kind != "SelfSubjectAccessReview" && spec.get("groups").isUnset(), "without groups")
		spec.ptr("nonResourceAttributes").forbiddenIf(kind == "LocalSubjectAccessReview", "in a namespace")
		root.at("metadata", "name").forbiddenIf(true, "in a review")
	}
}

func controllerRevision(root field) {
	root.ptr("data").required()
	root.get("revision").notNegative()
}

// hostName warns of a workload's name that would give its Pods bad host names.
func hostName(root field) {
	name := root.at("metadata", "name").since(27)
	name.warnIf(!isLabel(name.text()) && isSubdomain(name.text()), rule.InvalidValue, "goes into the host names of Pods, and should have no dot and at most 63 characters")
}
