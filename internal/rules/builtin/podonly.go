package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// This file has what the server asks of a Pod, and not of its template.

func podOnly(spec field) {
	for container := range containersOf(spec) {
		trimmedImage(container.get("image"))
	}
	spec.dict("overhead").forbiddenIf(spec.ptr("runtimeClassName").isUnset(), "without a runtimeClassName")
	spec.get("nodeName").since(27).forbiddenIf(spec.get("schedulingGates").isSet(), "with schedulingGates")
	priorityWithoutClass(spec)
	portsOfHost(spec.when(spec.get("hostNetwork").isTrue()))

	// A request that is absent is then the limit of its container, or the sum of all containers' requests.
	own := spec.ptr("resources").behind(gate.PodLevelResources)
	for request := range own.get("requests").entries() {
		atLeastTheContainers(request, spec, true)
	}
	for limit := range own.get("limits").entries() {
		if own.get("requests").ptr(limit.node.Name()).isUnset() {
			atLeastTheContainers(limit, spec, true)
		}
	}
}

func trimmedImage(image field) {
	trimmed := strings.TrimSpace(image.text())
	if trimmed == image.text() {
		return
	}
	fault := image.report(rule.InvalidValue, image.shown()+" must have no space at its ends")
	if trimmed != "" {
		fault.ReplaceString(rule.Unsafe, trimmed)
	}
}

// portsOfHost is for a Pod on its node's network, in which each containerPort is a hostPort too.
func portsOfHost(spec field) {
	var taken names
	for c := range spec.get("containers").items() {
		for port := range c.get("ports").items() {
			number, protocol := port.get("containerPort"), port.get("protocol").textOr(defaultText("ContainerPort", "protocol"))
			isTaken := !taken.add(protocol + "/" + port.get("hostIP").text() + "/" + number.text())
			number.when(port.get("hostPort").isUnset()).conflictIf(isTaken, "is there twice, and with hostNetwork each is a port of the node")
		}
	}
}

// priorityWithoutClass leaves a Pod to package admission if its cluster has a default class.
func priorityWithoutClass(spec field) {
	priority, preemption := spec.get("priority"), spec.ptr("preemptionPolicy")
	neverPreempts := preemption.text() == "Never"
	if !priority.isSet() && !neverPreempts || !spec.get("priorityClassName").isUnset() {
		return
	}
	s := spec.subject
	isDefault := func(class rule.Control) bool { return class.Node.Get("globalDefault").True() }
	if s.Cluster != nil && slices.ContainsFunc(s.Cluster.List(s.Release.Resource("scheduling.k8s.io/v1", "PriorityClass"), ""), isDefault) {
		return
	}
	preemption.forbiddenIf(neverPreempts, "without a priorityClassName")
	priority.forbiddenIf(true, "without a priorityClassName")
}

// revisionLabel takes the name of a StatefulSet. Its Pods get a label with that and a hash, which mostly has ten characters, and seldom fewer than eight.
func revisionLabel(name field) {
	const longest, surelyTooLong = 52, 55
	switch length := len(name.text()); {
	case length > 63:
	case length >= surelyTooLong:
		name.fail(rule.PodRefused, "must have at most 52 characters, since it goes into a label; the workload is stored, and its Pods are refused")
	case length > longest:
		name.warn(rule.PodRefused, "should have at most 52 characters, since it goes into a label; most revisions of its Pods are refused")
	}
}
