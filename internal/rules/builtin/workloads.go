package builtin

import (
	"math"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// controller has what all controllers of long-running Pods share.
func controller(root field) (spec field) {
	spec = root.get("spec")
	hostName(root.when(root.subject.Kind == "Deployment" || root.subject.Kind == "ReplicaSet"))
	spec.ptr("replicas").notNegative()
	spec.get("minReadySeconds").notNegative()
	selector := spec.ptr("selector").required()
	selectorWith(selector, true)
	if selector.isSet() && selector.dict("matchLabels").isUnset() && selector.get("matchExpressions").isUnset() {
		selector.fail(rule.InvalidValue, "must not be empty")
	}
	selects(selector, spec.get("template").get("metadata").get("labels"))
	alwaysRestarts(spec.get("template").get("spec"))
	return spec
}

func alwaysRestarts(pod field) {
	pod.get("restartPolicy").enum("Always").orWrite(rule.Enum, rule.Unsafe, "Always")
	pod.ptr("activeDeadlineSeconds").forbiddenIf(true, "in Pods that always restart")
}

func replicaSet(root field) { podTemplate(controller(root).get("template"), field{}) }

func replicationController(root field) {
	hostName(root)
	spec := root.get("spec")
	spec.ptr("replicas").notNegative()
	spec.get("minReadySeconds").notNegative()
	template := spec.ptr("template").required()
	labels := template.get("metadata").dict("labels")
	selector := spec.dict("selector").requiredIf(labels.isUnset(), "unless the template has labels")
	matchLabels(selector, labels)
	alwaysRestarts(template.get("spec"))
	podTemplate(template, field{})
}

// share judges a count or a percentage, and gives its number. Unset, that is the fallback.
func (f field) share(fallback int64, atMost100 bool) int64 {
	if !f.isString() {
		return f.notNegative().numberOr(fallback)
	}
	digits, isPercentage := strings.CutSuffix(f.text(), "%")
	value, _ := strconv.ParseInt(digits, 10, 64)
	if !isPercentage || !syntax.IsDigits(digits) {
		f.fail(rule.InvalidValue, "must be a number or a percentage, such as 1 or 25%")
		return -1
	}
	f.invalidIf(atMost100 && value > 100, "must be at most 100%")
	return value
}

func deployment(root field) {
	spec := controller(root)
	podTemplate(spec.get("template"), field{})
	spec.ptr("revisionHistoryLimit").notNegative()
	ready, _ := spec.get("minReadySeconds").number()
	if deadline := spec.ptr("progressDeadlineSeconds"); deadline.isSet() {
		deadline.between(max(ready, 0)+1, math.MaxInt64)
	} else {
		isLate := ready >= defaultNumber("DeploymentSpec", "progressDeadlineSeconds")
		spec.get("minReadySeconds").invalidIf(isLate, "must be below progressDeadlineSeconds, which is 600 by default")
	}
	strategy := spec.get("strategy")
	kind := strategy.get("type").enum("RollingUpdate", "Recreate")
	update := strategy.ptr("rollingUpdate").forbiddenIf(kind.text() == "Recreate", "when type is Recreate").orRemove(rule.Unsafe)
	unavailable := update.ptr("maxUnavailable").share(1, true)
	surge := update.ptr("maxSurge").share(1, false)
	update.ptr("maxUnavailable").forbiddenIf(unavailable == 0 && surge == 0, "when maxSurge is 0 too")
}

func daemonSet(root field) {
	spec := controller(root)
	podTemplate(spec.get("template"), field{})
	spec.ptr("revisionHistoryLimit").notNegative()
	strategy := spec.get("updateStrategy")
	kind := strategy.get("type").enum("RollingUpdate", "OnDelete")
	update := strategy.ptr("rollingUpdate").when(!strings.EqualFold(kind.text(), "OnDelete"))
	unavailable := update.ptr("maxUnavailable").share(defaultNumber("RollingUpdateDaemonSet", "maxUnavailable"), true)
	surge := update.ptr("maxSurge").share(defaultNumber("RollingUpdateDaemonSet", "maxSurge"), true)
	if unavailable >= 0 && surge >= 0 && (unavailable == 0) == (surge == 0) {
		update.fail(conflict, "must have exactly one of maxUnavailable (1 by default) and maxSurge (0 by default) above zero")
	}
}

func statefulSet(root field) {
	spec, s := controller(root), root.subject
	root.get("metadata").get("name").since(27).is(dnsLabel)
	revisionLabel(root.at("metadata", "name"))
	spec.get("serviceName").since(33).is(dnsLabel)
	spec.get("podManagementPolicy").enum("OrderedReady", "Parallel")
	strategy := spec.get("updateStrategy")
	kind := strategy.get("type").enum("RollingUpdate", "OnDelete", "Recreate")
	kind.when(!root.isOn(gate.StatefulSetRecreateStrategy)).enum("RollingUpdate", "OnDelete")
	update := strategy.ptr("rollingUpdate").forbiddenIf(kind.text() == "OnDelete" || kind.text() == "Recreate", "unless type is RollingUpdate")
	update.orRemove(rule.Unsafe)
	update.ptr("partition").notNegative()
	unavailable := update.ptr("maxUnavailable").behind(gate.MaxUnavailableStatefulSet)
	unavailable.invalidIf(unavailable.share(1, true) == 0, "must be above zero")
	history := spec.ptr("revisionHistoryLimit")
	history.warnIf(history.numberOr(0) < 0, rule.InvalidValue, "is negative, which keeps all revisions")
	retention := spec.ptr("persistentVolumeClaimRetentionPolicy").since(27)
	retention.get("whenDeleted").enum("Retain", "Delete")
	retention.get("whenScaled").enum("Retain", "Delete")
	spec.ptr("ordinals").since(27).get("start").notNegative()

	templates := func() {
		claims := spec.get("volumeClaimTemplates")
		podTemplate(spec.get("template"), claims)
		for claim := range claims.items() {
			claim.get("metadata").get("name").required().is(dnsLabel)
			claimSpec(claim.get("spec"))
		}
	}
	// An older server takes the StatefulSet, and later refuses its Pods and claims.
	if s.Release < rule.StatefulSetPodsValidated {
		s.AsWarnings(templates)
	} else {
		templates()
	}
}
