package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func disruptionBudget(root field) {
	spec := root.get("spec").atMostOne("minAvailable", "maxUnavailable")
	spec.ptr("minAvailable").share(0, true)
	spec.ptr("maxUnavailable").share(0, true)
	labelSelector(spec.ptr("selector"))
	spec.ptr("unhealthyPodEvictionPolicy").since(27).enum("IfHealthyBudget", "AlwaysAllow")
}

var quotaCounts = []string{"pods", "services", "services.nodeports", "services.loadbalancers", "replicationcontrollers", "resourcequotas", "secrets", "configmaps", "persistentvolumeclaims"}

var quotaResource = &format{"a standard resource, such as requests.cpu or pods, or a name with a domain", func(s string) bool {
	if name, found := strings.CutPrefix(s, "limits."); found && !strings.Contains(s, "/") {
		return name == "cpu" || name == "memory" || name == "ephemeral-storage"
	}
	isRequest := s == "requests.storage" || containerResource.matches(strings.TrimPrefix(s, "requests."))
	hasDomain := strings.Contains(s, "/") && isQualifiedName(s)
	return isRequest || hasDomain || slices.Contains(quotaCounts, s)
}}

func resourceQuota(root field) {
	spec := root.get("spec")
	for amount := range spec.get("hard").entries() {
		amount.key().is(quotaResource)
		amount.notNegativeQuantity()
		name := amount.node.Name()
		isExtendedCount := isExtendedResource(name) && !strings.HasPrefix(name, "requests.")
		if isExtendedCount || slices.Contains(quotaCounts, name) {
			wholeQuantity(amount)
		}
	}
	scopes := spec.get("scopes").each(func(scope field) { quotaScope(scope, spec) })
	hasWithOpposite := func(scope string) bool { return scopes.has(scope) && scopes.has("Not"+scope) }
	scopes.invalidIf(hasWithOpposite("BestEffort") || hasWithOpposite("Terminating"), "has two that rule each other out")
	for _, name := range [...]string{"cpu", "memory", "ephemeral-storage", "storage"} {
		root.subject.AsWarnings(func() {
			spec.at("hard", "requests."+name).notAbove(spec.at("hard", "limits."+name), "the quota on limits")
		})
	}
	var selected names
	for expression := range spec.ptr("scopeSelector").get("matchExpressions").items() {
		scope := expression.get("scopeName").required()
		opposite, isNegated := strings.CutPrefix(scope.text(), "Not")
		if !isNegated {
			opposite = "Not" + opposite
		}
		scope.conflictIf(selected.has(opposite), "rules out an earlier scope")
		selected.add(scope.text())
		quotaScope(scope, spec)
		operator := expression.get("operator").required().enum("In", "NotIn", "Exists", "DoesNotExist")
		operator.when(!strings.HasSuffix(scope.text(), "Class")).enum("Exists")
		operands(expression, operator)
	}
}

func quotaScope(scope, spec field) {
	scope.enum("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "CrossNamespacePodAffinity", "VolumeAttributesClass")
	for amount := range spec.get("hard").entries() {
		name := amount.node.Name()
		if scope.text() == "VolumeAttributesClass" {
			isStorage := name == "persistentvolumeclaims" || name == "requests.storage"
			scope.since(33).forbiddenIf(!strings.Contains(name, "/") && !isStorage, "with a quota on "+rule.Label(amount.node))
			continue
		}
		computes := strings.HasSuffix(name, "cpu") || strings.HasSuffix(name, "memory")
		isInScope := name == "pods" || computes && scope.text() != "BestEffort"
		if !strings.Contains(name, "/") && !isInScope {
			scope.forbiddenIf(true, "with a quota on "+rule.Label(amount.node))
		}
	}
}

func limitRange(root field) {
	for limit := range root.get("spec").get("limits").unique("type").items() {
		kind := limit.get("type").required()
		kind.is(qualifiedName).when(!strings.Contains(kind.text(), "/")).enum("Pod", "Container", "PersistentVolumeClaim")
		forPod := kind.text() == "Pod"
		limit.dict("default").forbiddenIf(forPod, "when type is Pod")
		limit.dict("defaultRequest").forbiddenIf(forPod, "when type is Pod")
		boundsStorage := limit.get("min").value().Get("storage") != nil || limit.get("max").value().Get("storage") != nil
		if kind.text() == "PersistentVolumeClaim" && !boundsStorage {
			limit.fail(rule.Required, "needs a min or max for storage")
		}
		order := [...]string{"min", "defaultRequest", "default", "max"}
		for i, key := range order {
			for amount := range limit.get(key).entries() {
				amount.key().is(qualifiedName).when(forPod || kind.text() == "Container").is(containerResource)
				for _, higher := range order[i+1:] {
					bound := limit.get(higher).value().Get(amount.node.Name())
					amount.notAbove(limit.with(bound), higher)
				}
			}
		}
		for ratio := range limit.get("maxLimitRequestRatio").entries() {
			limitRatio(ratio, limit)
		}
		for request := range limit.get("defaultRequest").entries() {
			if name := request.node.Name(); cannotOvercommit(name) {
				limit.get("default").ptr(name).notAbove(request, "defaultRequest, which it must equal:")
			}
		}
	}
}

func limitRatio(ratio, limit field) {
	q, isQuantity := ratio.quantity()
	ratio.invalidIf(isQuantity && q.MilliValue() < 1000, "must be at least 1")
	lowest, hasLowest := limit.get("min").ptr(ratio.node.Name()).quantity()
	highest, hasHighest := limit.get("max").ptr(ratio.node.Name()).quantity()
	hasRange := hasLowest && hasHighest && lowest.Sign() > 0
	if isQuantity && hasRange {
		widest := float64(highest.MilliValue()) / float64(lowest.MilliValue())
		ratio.conflictIf(float64(q.MilliValue()) > widest*1000, "is above max divided by min")
	}
}
