package stored

import (
	"math"

	"github.com/kubetrue/kubetrue/internal/gate"
)

func rollingUpdate(strategy part) {
	if strategy.is("type", "RollingUpdate") {
		strategy.fill("rollingUpdate", emptyMap())
	}
}

func statefulSetSpec(p part) {
	if p.release >= 27 {
		p.fill("persistentVolumeClaimRetentionPolicy", emptyMap())
	}
	for _, template := range p.items("volumeClaimTemplates") {
		template.replace("apiVersion", text("v1"))
		template.replace("kind", text("PersistentVolumeClaim"))
	}
}

// statefulSetStrategy gives no rollingUpdate to a type that is written out.
func statefulSetStrategy(p part) {
	if p.fill("type", text("RollingUpdate")) != nil {
		p.fill("rollingUpdate", emptyMap())
	}
	if !p.is("type", "RollingUpdate") {
		return
	}
	rolling := p.at("rollingUpdate")
	rolling.fill("partition", number(0))
	if gate.Set(nil).IsOn(gate.MaxUnavailableStatefulSet, p.release) {
		rolling.fill("maxUnavailable", number(1))
	}
}

func replicationController(p part) {
	p.at("spec").mirror("selector", p.at("spec", "template", "metadata", "labels").node)
	labelsOfTemplate(p)
}

func labelsOfTemplate(p part) {
	p.at("metadata").mirror("labels", p.at("spec", "template", "metadata", "labels").node)
}

// job has defaults that the template in a CronJob does not get.
func job(p part) {
	labelsOfTemplate(p)
	spec := p.at("spec")
	if !spec.has("parallelism") {
		spec.fill("completions", number(1))
	}
	spec.fill("parallelism", number(1))
	if limit := spec.get("backoffLimitPerIndex"); limit != nil {
		spec.derive("backoffLimit", number(math.MaxInt32), limit)
	}
	spec.fill("backoffLimit", number(6))
	spec.fill("completionMode", text("NonIndexed"))
	spec.fill("suspend", boolean(false))

	policy := spec.at("podFailurePolicy")
	for _, rule := range policy.items("rules") {
		for _, condition := range rule.items("onPodConditions") {
			condition.fill("status", text("True"))
		}
	}
	if p.release < 29 {
		return
	}
	spec.fill("manualSelector", boolean(false))
	if policy.node != nil {
		spec.derive("podReplacementPolicy", text("Failed"), policy.node)
	}
	spec.fill("podReplacementPolicy", text("TerminatingOrFailed"))
}

func autoscalerSpec(p part) {
	p.fill("targetCPUUtilizationPercentage", number(80))
	p.fill("metrics", Constant("autoscaler", "metrics"))
	behavior := p.at("behavior")
	for _, direction := range []string{"scaleUp", "scaleDown"} {
		behavior.fill(direction, emptyMap())
		for constant := range Constant("autoscaler", direction).Children() {
			behavior.at(direction).fill(constant.Name(), constant)
		}
	}
}
