package builtin

import (
	"math"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for a machine without zones

	"github.com/robfig/cron/v3"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func job(root field) {
	spec := root.get("spec")
	jobSpec(spec)
	hostName(root)
	indexedHostName(root)
	selector := spec.ptr("selector")
	labelSelector(selector)
	if spec.get("manualSelector").isTrue() {
		selects(selector.required(), spec.get("template").get("metadata").get("labels"))
		return
	}
	// The name becomes a label of the Pods.
	root.get("metadata").get("name").maxLength(63)
	generatedLabels(root)
	for expression := range selector.get("matchExpressions").items() {
		isGenerated := isGeneratedLabel(expression.get("key").text())
		needsLabel := expression.get("operator").text() == "In" || expression.get("operator").text() == "Exists"
		expression.forbiddenIf(needsLabel && !isGenerated, "unless manualSelector is true")
	}
	for label := range selector.get("matchLabels").entries() {
		label.forbiddenIf(!isGeneratedLabel(label.node.Name()), "unless manualSelector is true")
	}
}

func isGeneratedLabel(key string) bool {
	return strings.HasSuffix(key, "controller-uid") || strings.HasSuffix(key, "job-name")
}

// generatedLabels finds those that the server sets, as an exported Job has them.
func generatedLabels(root field) {
	labels, name := root.at("spec", "template", "metadata", "labels"), root.at("metadata", "name").text()
	for _, prefix := range [...]string{"", "batch.kubernetes.io/"} {
		own := labels.when(prefix == "" || labels.atLeast(27))
		own.ptr(prefix+"controller-uid").forbiddenIf(true, "unless manualSelector is true")
		jobName := own.ptr(prefix + "job-name")
		jobName.conflictIf(jobName.text() != name, "must be the Job's name")
	}
}

func indexedHostName(root field) {
	name, completions := root.at("metadata", "name"), root.at("spec", "completions").numberOr(1)
	isIndexed := root.at("spec", "completionMode").text() == "Indexed"
	last := name.text() + "-" + strconv.FormatInt(completions-1, 10)
	name.invalidIf(isIndexed && completions > 0 && !isLabel(last), "must be a DNS label even with an index after it, since that is a Pod's host name")
}

// manyIndexes is the count from which a Job with backoffLimitPerIndex has to keep its status small.
const manyIndexes = 100_000

func indexLimits(spec, perIndex field) {
	completions := spec.ptr("completions").numberOr(1)
	failed := spec.ptr("maxFailedIndexes").since(29).between(0, manyIndexes)
	failed.forbiddenIf(perIndex.isUnset(), "without backoffLimitPerIndex")
	failed.conflictIf(failed.numberOr(0) > completions, "is above completions")
	if perIndex.isSet() && completions > manyIndexes {
		failed.requiredIf(true, "with so many completions").between(0, manyIndexes/10)
		spec.ptr("parallelism").between(0, manyIndexes/10)
	}
}

func successRule(r field, completions int64) {
	r.atLeastOne("succeededIndexes", "succeededCount")
	indexes, most := r.ptr("succeededIndexes").maxLength(64<<10), completions
	if indexes.isString() {
		count, isValid := countIndexes(indexes.text(), completions)
		indexes.invalidIf(!isValid, "must be rising numbers or ranges below completions, such as 0,2-4")
		most = count
	}
	r.ptr("succeededCount").when(indexes.isUnset() || most > 0).between(0, most)
}

func countIndexes(text string, completions int64) (count int64, isValid bool) {
	previous := int64(-1)
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		first, err := strconv.ParseInt(from, 10, 32)
		last := first
		if isRange && err == nil {
			last, err = strconv.ParseInt(to, 10, 32)
		}
		isRising := first > previous && (!isRange || last > first)
		if err != nil || !isRising || last >= completions {
			return 0, text == ""
		}
		count, previous = count+last-first+1, last
	}
	return count, true
}

func jobSpec(spec field) {
	for _, key := range [...]string{"parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"} {
		spec.ptr(key).notNegative()
	}
	mode := spec.ptr("completionMode").enum("NonIndexed", "Indexed")
	indexed := strings.EqualFold(mode.text(), "Indexed")
	// A Job's completions default to 1 if parallelism is unset too.
	hasNoDefault := spec.ptr("parallelism").isSet() || spec.subject.Kind == "CronJob"
	spec.ptr("completions").requiredIf(indexed && hasNoDefault, "when completionMode is Indexed")
	spec.ptr("parallelism").when(indexed).between(0, 100_000)
	perIndex := spec.ptr("backoffLimitPerIndex").since(29).notNegative().forbiddenIf(!indexed, "unless completionMode is Indexed")
	indexLimits(spec, perIndex)
	success := spec.ptr("successPolicy").since(31).forbiddenIf(!indexed, "unless completionMode is Indexed").needs("rules")
	success.get("rules").maxItems(20).each(func(r field) { successRule(r, spec.ptr("completions").numberOr(1)) })
	spec.ptr("managedBy").since(32).maxLength(63).is(domainPath)

	template := spec.get("template")
	restart := template.get("spec").get("restartPolicy").requiredIf(true, "in a Job: OnFailure or Never")
	restart.orAdd("restartPolicy", `"Never"`)
	restart.enum("OnFailure", "Never").when(restart.text() == "Always").orWrite(rule.Enum, rule.Unsafe, "OnFailure")
	policy := spec.ptr("podFailurePolicy").since(26).forbiddenIf(restart.text() == "OnFailure", "unless restartPolicy is Never")
	policy.get("rules").maxItems(20).each(func(r field) { failureRule(r, spec) })
	replacement := spec.ptr("podReplacementPolicy").since(29).enum("TerminatingOrFailed", "Failed")
	replacement.when(policy.isSet()).enum("Failed")
	podTemplate(template, field{})
}

func failureRule(r, spec field) {
	action := r.get("action").required().enum("FailJob", "FailIndex", "Ignore", "Count")
	action.since(29).forbiddenIf(action.text() == "FailIndex" && spec.ptr("backoffLimitPerIndex").isUnset(), "without backoffLimitPerIndex")
	conditions := r.get("onPodConditions").maxItems(20)
	codes := r.ptr("onExitCodes").onlyIf(conditions.isUnset(), "onPodConditions is not set")
	for condition := range conditions.items() {
		condition.get("type").required().is(qualifiedName)
		condition.get("status").enum("True", "False", "Unknown")
	}
	operator := codes.needs("operator", "values").get("operator").enum("In", "NotIn")
	last := int64(math.MinInt64)
	for value := range codes.get("values").maxItems(255).items() {
		if code, ok := value.number(); ok {
			value.invalidIf(code <= last, "must be above the value before it")
			value.invalidIf(code == 0 && operator.text() == "In", "must not be 0 with In")
			last = code
		}
	}
	name := codes.ptr("containerName")
	if name.isString() && !containerNamed(spec.at("template", "spec"), name.text()).isSet() {
		name.fail(rule.Reference, "is none of the Pod's containers")
	}
}

func cronJob(root field) {
	spec := root.get("spec")
	root.get("metadata").get("name").maxLength(52)
	hostName(root)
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

// timeZone checks the spelling too, since some systems ignore case when they look for a zone.
var timeZone = &format{"the name of a time zone, such as Etc/UTC", func(s string) bool {
	for part := range strings.SplitSeq(s, "/") {
		if !isZonePart(part) {
			return false
		}
	}
	_, err := time.LoadLocation(s)
	return s != "Local" && err == nil
}}

func isZonePart(part string) bool {
	if part == "" || len(part) > 14 {
		return false
	}
	startsWell := classOf[part[0]] == upper || part == "posix" || part == "right"
	return startsWell && consistsOf(strings.ReplaceAll(part, "+", ""), nameBytes)
}
