package builtin

import (
	"math"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func flowSchema(root field) {
	spec := root.get("spec")
	precedence := spec.get("matchingPrecedence").between(1, 10_000)
	precedence.forbiddenIf(precedence.numberOr(0) == 1 && root.at("metadata", "name").text() != "exempt", "but for the schema named exempt")
	spec.ptr("distinguisherMethod").needs("type").get("type").enum("ByUser", "ByNamespace")
	spec.at("priorityLevelConfiguration", "name").required().is(subdomain)
	for r := range spec.get("rules").items() {
		r.get("subjects").required().each(flowSubject)
		resources, others := r.get("resourceRules").each(flowResources), r.get("nonResourceRules")
		resources.requiredIf(others.isUnset(), "without nonResourceRules")
		for other := range others.items() {
			flowVerbs(other)
			other.get("nonResourceURLs").required().starAlone().eachIs(flowURL)
		}
	}
}

// starAlone wants nothing beside a "*".
func (f field) starAlone() field {
	return f.invalidIf(f.has("*") && f.count() > 1, `must have nothing else beside "*"`)
}

var flowURL = &format{`"*", or a path without spaces or "//", which may end in "/*"`, func(s string) bool {
	isPath := strings.HasPrefix(s, "/") && !strings.Contains(s, "//")
	hasSpaceOrStar := strings.ContainsAny(strings.TrimSuffix(s, "/*"), " *")
	return s == "*" || isPath && !hasSpaceOrStar
}}

func flowSubject(subject field) {
	kind := subject.get("kind").required().enum("User", "Group", "ServiceAccount")
	for _, key := range [...]string{"user", "group", "serviceAccount"} {
		subject.ptr(key).when(kind.isSet()).onlyIf(strings.EqualFold(kind.text(), key), "kind names it").needs("name")
	}
	account := subject.ptr("serviceAccount").needs("namespace")
	account.get("name").when(account.get("name").text() != "*").is(subdomain)
	account.get("namespace").is(dnsLabel)
}

func flowVerbs(r field) {
	r.get("verbs").required().starAlone().eachOf("*", "get", "list", "create", "update", "delete", "deletecollection", "patch", "watch", "proxy")
}

func flowResources(r field) {
	flowVerbs(r)
	r.get("apiGroups").required().starAlone()
	r.get("resources").required().starAlone()
	namespaces := r.get("namespaces").requiredIf(r.get("clusterScope").isUnset(), "unless clusterScope is true")
	for namespace := range namespaces.starAlone().items() {
		namespace.when(namespace.text() != "*").is(dnsLabel)
	}
}

func priorityLevel(root field) {
	spec := root.get("spec")
	kind := spec.get("type").required().enum("Limited", "Exempt")
	isExempt := kind.text() == "Exempt"
	kind.conflictIf(isExempt != (root.at("metadata", "name").text() == "exempt"), "must be Exempt for the level named exempt, and for no other")
	limited := spec.ptr("limited").when(kind.isSet()).onlyIf(!isExempt, "type is Limited")
	exempt := spec.ptr("exempt").forbiddenIf(!isExempt, "unless type is Exempt")
	for _, level := range [...]field{limited, exempt} {
		level.ptr("nominalConcurrencyShares").notNegative()
		level.ptr("lendablePercent").between(0, 100)
	}
	limited.ptr("borrowingLimitPercent").notNegative()
	response := limited.needs("limitResponse").get("limitResponse").needs("type")
	isQueued := response.get("type").enum("Queue", "Reject").text() == "Queue"
	response.ptr("queuing").when(response.get("type").isSet()).onlyIf(isQueued, "type is Queue").check(queuing)
}

func queuing(q field) {
	q.get("queueLengthLimit").positive()
	queues := q.get("queues").between(1, 10_000_000).numberOr(defaultNumber("QueuingConfiguration", "queues"))
	hand := q.get("handSize").positive().numberOr(defaultNumber("QueuingConfiguration", "handSize"))
	// The server deals a hand from 60 bits of a hash.
	const hashBits = 60
	if hand > queues {
		q.fail(conflict, "needs a handSize, which is 8 by default, of at most queues, which is 64 by default")
	} else if math.Ceil(math.Log2(float64(queues))*float64(hand)) > hashBits {
		q.fail(rule.InvalidValue, "has too large a handSize for so many queues")
	}
}
