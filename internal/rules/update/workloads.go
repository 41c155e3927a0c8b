package update

import (
	"cmp"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func statefulSet(root pair) {
	spec := root.get("spec")
	spec.eachFixed("selector", "serviceName", "volumeClaimTemplates", "podManagementPolicy")
	if root.subject.Release < 32 {
		spec.get("revisionHistoryLimit").fixed()
	}
}

func job(root pair) {
	spec := root.get("spec")
	rules := func() {
		// An empty selector stands for the one that the server generates.
		if selector := spec.get("selector"); !selector.after.IsEmpty() {
			selector.fixed()
		}
		spec.eachFixed("completionMode", "podFailurePolicy", "successPolicy", "backoffLimitPerIndex", "managedBy")
		completions(spec)
		jobTemplate(spec)
	}
	mayBeGone := !root.isStored && spec.before.Get("ttlSecondsAfterFinished").IsSet()
	if mayBeGone {
		root.subject.AsWarnings(rules)
	} else {
		rules()
	}
}

// completions has a default only beside an unset parallelism, which a stored Job no longer has.
func completions(spec pair) {
	count, parallelism := spec.get("completions"), spec.get("parallelism")
	one := &syntax.Node{Kind: syntax.Int, Text: "1"}
	if count.before == nil && parallelism.before == nil && count.after != nil {
		count.before = one
	}
	if count.after == nil && parallelism.isRemoved() {
		count.after = one
	}

	isElastic := spec.get("completionMode").after.Str() == "Indexed" && spec.subject.Release >= 27
	switch {
	case !isElastic:
		count.fixed()
	case count.difference() != nil && valueOf(count.after, count.t) != valueOf(cmp.Or(parallelism.after, one), count.t):
		count.refuse("that may change only to the value of parallelism")
	}
}

func jobTemplate(spec pair) {
	template := spec.get("template")
	if !spec.before.Get("suspend").True() {
		template.fixed()
		return
	}

	// Where its Pods will go may still change.
	exceptions := []string{"metadata.labels", "metadata.annotations", "spec.nodeSelector", "spec.tolerations", "spec.schedulingGates", "spec.affinity"}
	if !spec.isOff(gate.MutableJobResources) {
		exceptions = append(exceptions, "spec.containers.resources", "spec.initContainers.resources")
	}
	template.fixed(exceptions...)
	template.at("spec", "affinity").eachFixed("podAffinity", "podAntiAffinity")
}

func pod(root pair) {
	spec := root.get("spec")
	exceptions := []string{"containers.image", "initContainers.image", "activeDeadlineSeconds", "tolerations", "schedulingGates"}
	if spec.before.Get("schedulingGates").Len() > 0 {
		exceptions = append(exceptions, "nodeSelector", "affinity")
		onlyAdditions(spec.get("nodeSelector"))
		spec.get("affinity").eachFixed("podAffinity", "podAntiAffinity")
	}
	spec.fixed(exceptions...)

	deadline(spec.get("activeDeadlineSeconds"))
	tolerations(spec.get("tolerations"))
	for gate := range spec.get("schedulingGates").itemsBy("name") {
		if gate.before == nil {
			gate.refuse("gates can only be removed")
		}
	}
}

func onlyAdditions(labels pair) {
	for label := range labels.entries() {
		label.fixedOnceSet()
	}
}

func deadline(seconds pair) {
	before, wasSet := seconds.before.Int()
	after, _ := seconds.after.Int()
	if wasSet && (seconds.after == nil || after > before) {
		seconds.refuse("its deadline can only get shorter")
	}
}

// tolerations goes by those that were written, since admission adds its own each time.
func tolerations(list pair) {
	identify := func(toleration *syntax.Node) (id [4]string) {
		for i, key := range []string{"key", "operator", "value", "effect"} {
			id[i] = toleration.Get(key).Str()
		}
		return id
	}
	kept := map[[4]string]bool{}
	for toleration := range list.after.Children() {
		kept[identify(toleration)] = true
	}
	for toleration := range list.applied.Children() {
		if !kept[identify(toleration)] {
			list.refuse("tolerations can only be added")
			return
		}
	}
}
