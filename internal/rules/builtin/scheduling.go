package builtin

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func affinity(a field) {
	node := a.ptr("nodeAffinity")
	node.ptr(requiredTerms).check(nodeSelector)
	for term := range node.get(preferredTerms).items() {
		term.get("weight").required().between(1, 100)
		nodeSelectorTerm(term.get("preference"), false)
	}
	for _, key := range [...]string{"podAffinity", "podAntiAffinity"} {
		a.ptr(key).get(requiredTerms).each(podAffinityTerm)
		for term := range a.ptr(key).get(preferredTerms).items() {
			term.get("weight").required().between(1, 100)
			podAffinityTerm(term.get("podAffinityTerm"))
		}
	}
}

func nodeSelector(selector field) {
	for term := range selector.get("nodeSelectorTerms").required().items() {
		nodeSelectorTerm(term, term.atLeast(33))
	}
}

func nodeSelectorTerm(term field, checksValues bool) {
	for expression := range term.get("matchExpressions").items() {
		expression.get("key").required().is(qualifiedName)
		operator := expression.get("operator").required().enum("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
		operands(expression, operator).when(checksValues).eachIs(labelValue)
	}
	for expression := range term.get("matchFields").items() {
		expression.get("key").required().enum("metadata.name")
		expression.get("operator").required().enum("In", "NotIn")
		expression.get("values").required().maxItems(1).eachIs(subdomain)
	}
}

func podAffinityTerm(term field) {
	labelSelector(term.ptr("labelSelector"))
	labelSelector(term.ptr("namespaceSelector"))
	term.get("namespaces").eachIs(dnsLabel)
	term.get("topologyKey").required().is(qualifiedName)
	for _, key := range [...]string{"matchLabelKeys", "mismatchLabelKeys"} {
		term.get(key).since(31).eachIs(qualifiedName).forbiddenIf(term.ptr("labelSelector").isUnset(), "without a labelSelector")
	}
}

func toleration(t field) {
	key := t.get("key").is(qualifiedName)
	operator := t.get("operator")
	operator.before(35).enum("Equal", "Exists")
	operator.since(35).enum("Equal", "Exists", "Lt", "Gt")
	if strings.EqualFold(operator.text(), "Exists") {
		t.get("value").forbiddenIf(true, "when operator is Exists")
	} else {
		key.requiredIf(true, "unless operator is Exists")
		t.get("value").when(operator.textOr("Equal") == "Equal").is(labelValue)
	}
	effect := t.get("effect").enum("NoSchedule", "PreferNoSchedule", "NoExecute")
	t.ptr("tolerationSeconds").forbiddenIf(!strings.EqualFold(effect.text(), "NoExecute"), "unless effect is NoExecute")
}

func spreadConstraints(constraints field) {
	var seen names
	for c := range constraints.items() {
		c.get("maxSkew").required().positive()
		action := c.get("whenUnsatisfiable").required().enum("DoNotSchedule", "ScheduleAnyway")
		c.distinctBy(&seen, "topologyKey and whenUnsatisfiable", c.get("topologyKey").required().text(), action.text())
		c.ptr("minDomains").since(27).positive().forbiddenIf(action.text() == "ScheduleAnyway", "with ScheduleAnyway")
		c.ptr("nodeAffinityPolicy").since(26).enum("Honor", "Ignore")
		c.ptr("nodeTaintsPolicy").since(26).enum("Honor", "Ignore")
		c.get("matchLabelKeys").since(27).eachIs(qualifiedName).forbiddenIf(c.ptr("labelSelector").isUnset(), "without a labelSelector")
		labelSelector(c.ptr("labelSelector").since(27))
	}
}

func priorityClass(root field) {
	root.ptr("preemptionPolicy").enum("PreemptLowerPriority", "Never")
	switch name := root.get("metadata").get("name"); {
	case name.text() == "system-node-critical" || name.text() == "system-cluster-critical":
	case strings.HasPrefix(name.text(), "system-"):
		name.fail(rule.InvalidValue, `must not start with "system-"`)
	default:
		root.get("value").between(-1<<31, 1_000_000_000)
	}
}

func runtimeClass(root field) {
	root.get("handler").required().is(dnsLabel)
	resourceList(root.ptr("overhead").get("podFixed"))
	labels(root.ptr("scheduling").get("nodeSelector"))
	var seen names
	for t := range root.ptr("scheduling").get("tolerations").each(toleration).items() {
		t.distinctBy(&seen, "settings", t.get("key").text(), t.get("operator").text(), t.get("value").text(), t.get("effect").text())
	}
}
