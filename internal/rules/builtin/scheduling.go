package builtin

import (
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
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
		expression.get("key").required().is(qualifiedName).check(nodeLabel)
		operator := expression.get("operator").required().enum("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
		for value := range operands(expression, operator).items() {
			value.when(checksValues).is(labelValue)
			value.since(33).warnIf(!checksValues && !labelValue.matches(value.text()), noEffect, "is no label's value, so it matches no node")
		}
	}
	for expression := range term.get("matchFields").items() {
		expression.get("key").required().enum("metadata.name")
		expression.get("operator").required().enum("In", "NotIn")
		expression.get("values").required().maxItems(1).eachIs(subdomain)
	}
}

func podAffinityTerm(term field) {
	labelSelector(term.ptr("labelSelector"))
	matchesNoPod(term)
	labelSelector(term.ptr("namespaceSelector"))
	term.get("namespaces").eachIs(dnsLabel)
	term.get("topologyKey").required().is(qualifiedName)
	for _, key := range [...]string{"matchLabelKeys", "mismatchLabelKeys"} {
		term.get(key).since(31).eachIs(qualifiedName).forbiddenIf(term.ptr("labelSelector").isUnset(), "without a labelSelector")
	}
	for key := range term.get("matchLabelKeys").since(31).items() {
		key.conflictIf(term.get("mismatchLabelKeys").has(key.text()), "is in mismatchLabelKeys too")
		key.conflictIf(isSelectedTwice(term, key.text()), "is in the labelSelector too")
	}
}

func matchesNoPod(term field) {
	term.get("topologyKey").warnIf(term.ptr("labelSelector").isUnset(), noEffect, "has no labelSelector beside it, so the term matches no Pod")
}

// usesOf counts how often a term's selector has a key.
func usesOf(term field, key string) (count int) {
	selector := term.ptr("labelSelector")
	if selector.get("matchLabels").value().Get(key) != nil {
		count++
	}
	for expression := range selector.get("matchExpressions").items() {
		if expression.get("key").text() == key {
			count++
		}
	}
	return count
}

// isSelectedTwice knows that the server first adds to the selector each of matchLabelKeys that a Pod has as a label.
func isSelectedTwice(term field, key string) bool {
	count := usesOf(term, key)
	if s := term.subject; s.Kind == "Pod" && s.Node.At("metadata", "labels", key) != nil {
		count++
	}
	return count > 1
}

var decimal = &format{`a whole number, with no "+" or 0 before it`, func(s string) bool {
	value, err := strconv.ParseInt(s, 10, 64)
	return err == nil && strconv.FormatInt(value, 10) == s
}}

func toleration(t field) {
	key := t.get("key").is(qualifiedName)
	operator := t.get("operator")
	if t.isOn(gate.TaintTolerationComparisonOperators) {
		operator.enum("Equal", "Exists", "Lt", "Gt")
		t.get("value").when(operator.text() == "Lt" || operator.text() == "Gt").required().is(decimal)
	} else {
		operator.enum("Equal", "Exists")
	}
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
		action.orAdd("whenUnsatisfiable", `"DoNotSchedule"`)
		topology := c.get("topologyKey").required()
		c.distinctBy(&seen, "topologyKey and whenUnsatisfiable", topology.text(), action.text())
		c.ptr("minDomains").since(27).positive().forbiddenIf(action.text() == "ScheduleAnyway", "with ScheduleAnyway")
		c.ptr("nodeAffinityPolicy").since(26).enum("Honor", "Ignore")
		c.ptr("nodeTaintsPolicy").since(26).enum("Honor", "Ignore")
		keys := c.get("matchLabelKeys").since(27).eachIs(qualifiedName)
		keys.forbiddenIf(c.ptr("labelSelector").isUnset(), "without a labelSelector")
		for key := range keys.items() {
			key.conflictIf(isSelectedTwice(c, key.text()) || !c.atLeast(34) && usesOf(c, key.text()) > 0, "is in the labelSelector too")
		}
		labelSelector(c.ptr("labelSelector").since(27))
		matchesNoPod(c)
		nodeLabel(topology)
	}
}

func priorityClass(root field) {
	root.ptr("preemptionPolicy").enum("PreemptLowerPriority", "Never")
	switch name := root.get("metadata").get("name"); {
	case name.text() == "system-node-critical":
		root.get("value").required().between(2_000_001_000, 2_000_001_000)
	case name.text() == "system-cluster-critical":
		root.get("value").required().between(2_000_000_000, 2_000_000_000)
	case strings.HasPrefix(name.text(), "system-"):
		name.fail(rule.InvalidValue, `must not start with "system-"`)
	default:
		root.get("value").between(-1<<31, 1_000_000_000)
	}
}

func runtimeClass(root field) {
	root.get("handler").required().is(dnsLabel)
	resourceList(root.ptr("overhead").get("podFixed"))
	pagesNeedMore(root.ptr("overhead").get("podFixed"))
	nodeLabels(root.ptr("scheduling").get("nodeSelector"))
	var seen names
	for t := range root.ptr("scheduling").get("tolerations").each(toleration).items() {
		t.distinctBy(&seen, "settings", t.get("key").text(), t.get("operator").text(), t.get("value").text(), t.get("effect").text())
	}
}
