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
	return containerResource.matches(strings.TrimPrefix(s, "requests.")) || s == "requests.storage" || slices.Contains(quotaCounts, s)
}}

func resourceQuota(root field) {
	spec := root.get("spec")
	for amount := range spec.get("hard").entries() {
		amount.key().is(quotaResource)
		amount.notNegativeQuantity()
		if slices.Contains(quotaCounts, amount.node.Name()) || strings.HasPrefix(amount.node.Name(), "count/") {
			wholeQuantity(amount)
		}
	}
	scopes := spec.get("scopes").each(func(scope field) { quotaScope(scope, spec) })
	scopes.invalidIf(scopes.has("BestEffort") && scopes.has("NotBestEffort") || scopes.has("Terminating") && scopes.has("NotTerminating"), "has two that rule each other out")
	for expression := range spec.ptr("scopeSelector").get("matchExpressions").items() {
		scope := expression.get("scopeName").required()
		quotaScope(scope, spec)
		operator := expression.get("operator").required().enum("In", "NotIn", "Exists", "DoesNotExist")
		operator.when(!strings.HasSuffix(scope.text(), "Class")).enum("Exists")
		operands(expression, operator)
	}
}

func quotaScope(scope, spec field) {
	scope.enum("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "CrossNamespacePodAffinity", "VolumeAttributesClass")
	for amount := range spec.get("hard").when(scope.text() != "VolumeAttributesClass").entries() {
		name := amount.node.Name()
		computes := strings.HasSuffix(name, "cpu") || strings.HasSuffix(name, "memory")
		if !strings.Contains(name, "/") && name != "pods" && (!computes || scope.text() == "BestEffort") {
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
		if kind.text() == "PersistentVolumeClaim" && limit.get("min").value().Get("storage") == nil && limit.get("max").value().Get("storage") == nil {
			limit.fail(rule.Required, "needs a min or max for storage")
		}
		order := [...]string{"min", "defaultRequest", "default", "max"}
		for i, key := range order {
			for amount := range limit.get(key).entries() {
				amount.key().is(qualifiedName).when(forPod || kind.text() == "Container").is(containerResource)
				for _, higher := range order[i+1:] {
					amount.notAbove(limit.with(limit.get(higher).value().Get(amount.node.Name())), higher)
				}
			}
		}
		for ratio := range limit.get("maxLimitRequestRatio").entries() {
			q, ok := ratio.quantity()
			ratio.invalidIf(ok && q.CmpInt64(1) < 0, "must be at least 1")
		}
	}
}
