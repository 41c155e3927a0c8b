package builtin

import (
	"math"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func autoscaler(root field) {
	spec := root.get("spec")
	target := spec.get("scaleTargetRef")
	objectReference(target)
	version := target.get("apiVersion").since(34).when(target.get("kind").text() != "ReplicationController").required()
	version.invalidIf(!strings.Contains(version.text(), "/"), "must have a group, as apps/v1 does")
	// Other groups have kinds of those names too.
	ofApps := version.when(slices.Contains([]string{"Deployment", "StatefulSet", "ReplicaSet"}, target.get("kind").text()))
	ofApps.orAdd("apiVersion", `"apps/v1"`).orWrite(rule.InvalidValue, rule.Unsafe, "apps/v1")
	version.invalidIf(strings.Count(version.text(), "/") > 1, "must be such as apps/v1")
	lowest, _ := spec.ptr("minReplicas").notNegative().check(scaleToZero).number()
	spec.get("maxReplicas").required().between(max(lowest, 1), math.MaxInt64)
	spec.ptr("targetCPUUtilizationPercentage").positive()
	if root.subject.Resource.Version == "v2beta1" {
		return
	}
	spec.get("metrics").each(metric)
	for _, key := range [...]string{"scaleUp", "scaleDown"} {
		rules := spec.ptr("behavior").ptr(key)
		rules.ptr("stabilizationWindowSeconds").between(0, 3600)
		rules.ptr("tolerance").behind(gate.HPAConfigurableTolerance).notNegativeQuantity()
		rules.ptr("selectPolicy").enum("Max", "Min", "Disabled")
		for policy := range rules.get("policies").items() {
			policy.get("type").required().enum("Pods", "Percent")
			policy.get("value").required().positive()
			policy.get("periodSeconds").required().between(1, 1800)
		}
	}
}

func scaleToZero(lowest field) {
	if lowest.numberOr(defaultNumber("HorizontalPodAutoscalerSpec", "minReplicas")) != 0 {
		return
	}
	lowest.invalidIf(!lowest.isOn(gate.HPAScaleToZero), "must be at least 1, unless --feature-gates has HPAScaleToZero=true")
	// Version 1 keeps such metrics in an annotation.
	needsPods := lowest.subject.Node.At("metadata", "annotations", "autoscaling.alpha.kubernetes.io/metrics") == nil
	for m := range lowest.with(lowest.node.Parent).get("metrics").items() {
		needsPods = needsPods && m.get("type").text() != "Object" && m.get("type").text() != "External"
	}
	lowest.forbiddenIf(needsPods, "without an Object or External metric")
}

func objectReference(ref field) {
	ref.get("kind").required().is(pathSegment)
	ref.get("name").required().is(pathSegment)
}

func metric(m field) {
	kind := m.get("type").required().enum("Resource", "ContainerResource", "Pods", "Object", "External").text()
	m.atMostOne("resource", "pods", "object", "external")
	m.since(27).atMostOne("resource", "containerResource", "pods", "object", "external")
	for _, key := range [...]string{"resource", "containerResource", "pods", "object", "external"} {
		source := m.ptr(key).requiredIf(strings.EqualFold(kind, key), "for this type")
		if !source.isSet() || key == "containerResource" && !m.atLeast(27) {
			continue
		}
		switch key {
		case "resource":
			metricTarget(source.needs("name"), "averageUtilization", "averageValue").atMostOne("averageUtilization", "averageValue")
		case "containerResource":
			source.needs("name", "container").get("container").is(dnsLabel)
			source.get("name").is(containerResource)
			metricTarget(source, "averageUtilization", "averageValue").atMostOne("averageUtilization", "averageValue")
		case "pods":
			metricTarget(metricName(source), "averageValue")
		case "object":
			objectReference(source.get("describedObject"))
			metricTarget(metricName(source), "value", "averageValue")
		case "external":
			metricTarget(metricName(source), "value", "averageValue").atMostOne("value", "averageValue")
		}
	}
}

func metricName(source field) field {
	source.get("metric").get("name").required().is(pathSegment)
	return source
}

func metricTarget(source field, amounts ...string) field {
	target := source.get("target").atLeastOne(amounts...)
	target.get("type").required().enum("Utilization", "Value", "AverageValue")
	target.ptr("averageUtilization").positive()
	for _, key := range [...]string{"value", "averageValue"} {
		target.ptr(key).positiveQuantity()
	}
	return target
}
