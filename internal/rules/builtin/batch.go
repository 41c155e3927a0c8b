package builtin

import (
	"math"
	"strings"

	"github.com/robfig/cron/v3"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func job(root field) {
	spec := root.get("spec")
	jobSpec(spec)
	selector := spec.ptr("selector")
	labelSelector(selector)
	if spec.get("manualSelector").isTrue() {
		selects(selector.required(), spec.get("template").get("metadata").get("labels"))
		return
	}
	// The name becomes a label of the Pods.
	root.get("metadata").get("name").maxLength(63)
	for label := range selector.get("matchLabels").entries() {
		label.forbiddenIf(!strings.HasSuffix(label.node.Name(), "controller-uid") && !strings.HasSuffix(label.node.Name(), "job-name"), "unless manualSelector is true")
	}
}

func jobSpec(spec field) {
	for _, key := range [...]string{"parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"} {
		spec.ptr(key).notNegative()
	}
	indexed := strings.EqualFold(spec.ptr("completionMode").enum("NonIndexed", "Indexed").text(), "Indexed")
	// With neither of the two, a Job's completions default to 1.
	spec.ptr("completions").requiredIf(indexed && (spec.ptr("parallelism").isSet() || spec.subject.Kind == "CronJob"), "when completionMode is Indexed")
	spec.ptr("parallelism").when(indexed).between(0, 100_000)
	perIndex := spec.ptr("backoffLimitPerIndex").since(29).notNegative().forbiddenIf(!indexed, "unless completionMode is Indexed")
	spec.ptr("maxFailedIndexes").since(29).notNegative().forbiddenIf(perIndex.isUnset(), "without backoffLimitPerIndex")
	spec.ptr("successPolicy").since(31).forbiddenIf(!indexed, "unless completionMode is Indexed").needs("rules")
	spec.ptr("managedBy").since(32).maxLength(63).is(domainPath)

	template := spec.get("template")
	restart := template.get("spec").get("restartPolicy").requiredIf(true, "in a Job: OnFailure or Never").enum("OnFailure", "Never")
	policy := spec.ptr("podFailurePolicy").since(26).forbiddenIf(restart.text() == "OnFailure", "unless restartPolicy is Never")
	policy.get("rules").maxItems(20).each(func(r field) { failureRule(r, template.get("spec")) })
	spec.ptr("podReplacementPolicy").since(29).enum("TerminatingOrFailed", "Failed").when(policy.isSet()).enum("Failed")
	podTemplate(template, field{})
}

func failureRule(r, pod field) {
	r.get("action").required().enum("FailJob", "FailIndex", "Ignore", "Count")
	conditions := r.get("onPodConditions")
	codes := r.ptr("onExitCodes").onlyIf(conditions.isUnset(), "onPodConditions is not set")
	for condition := range conditions.items() {
		condition.get("type").required().is(qualifiedName)
		condition.get("status").enum("True", "False", "Unknown")
	}
	operator := codes.needs("operator", "values").get("operator").enum("In", "NotIn")
	last := int64(math.MinInt64)
	for value := range codes.get("values").items() {
		if code, ok := value.number(); ok {
			value.invalidIf(code <= last, "must be above the value before it").invalidIf(code == 0 && operator.text() == "In", "must not be 0 with In")
			last = code
		}
	}
	name, found := codes.ptr("containerName"), false
	for _, list := range [...]string{"containers", "initContainers"} {
		pod.get(list).each(func(c field) { found = found || c.get("name").text() == name.text() })
	}
	if name.isString() && !found {
		name.fail(reference, "is none of the Pod's containers")
	}
}

func cronJob(root field) {
	spec := root.get("spec")
	root.get("metadata").get("name").maxLength(52)
	schedule(spec.get("schedule").required())
	spec.ptr("timeZone").since(25).is(timeZone)
	spec.get("concurrencyPolicy").enum("Allow", "Forbid", "Replace")
	for _, key := range [...]string{"startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"} {
		spec.ptr(key).notNegative()
	}
	template := spec.get("jobTemplate").get("spec")
	template.ptr("selector").forbiddenIf(true, "in a CronJob")
	template.get("manualSelector").forbiddenIf(true, "in a CronJob")
	jobSpec(template)
}

func schedule(f field) {
	text := f.text()
	if !f.isString() {
		return
	}
	if strings.HasPrefix(text, "TZ=") || strings.HasPrefix(text, "CRON_TZ=") {
		f.since(29).invalidIf(true, "must not name a time zone; use timeZone")
		_, text, _ = strings.Cut(text, " ")
	}
	if _, err := cron.ParseStandard(strings.ReplaceAll(text, "TZ=", "")); err != nil {
		f.fail(rule.InvalidValue, "is no cron schedule: "+rule.Reveal(f.node, err.Error()))
	}
}

// timeZone goes by form, since the server's list of zones is not ours.
var timeZone = &format{"the name of a time zone, such as Etc/UTC", func(s string) bool {
	for part := range strings.SplitSeq(s, "/") {
		if part == "" || len(part) > 14 || classOf[part[0]] != upper && part != "posix" && part != "right" ||
			!consistsOf(strings.ReplaceAll(part, "+", ""), lower|upper|digit|dash|punctuation) {
			return false
		}
	}
	return s != "Local"
}}
