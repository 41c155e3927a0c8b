package builtin

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

const hugePages = "hugepages-"

func resources(r field, scope *podScope) {
	limits, requests := r.get("limits"), r.get("requests")
	resourceList(limits)
	resourceList(requests)
	findLimit := limits.value().Finder()
	for request := range requests.entries() {
		name := request.node.Name()
		limit := r.with(findLimit.Get(name))
		request.notAbove(limit, "its limit")
		if cannotOvercommit(name) {
			request.forbiddenIf(!limit.isSet(), "without an equal limit")
			limit.notAbove(request, "the request, which it must equal:")
		}
	}
	pagesNeedMore(limits, requests)
	var seen names
	for claim := range r.get("claims").since(34).items() {
		name := claim.get("name").required()
		if name.isString() && !scope.claims.has(name.text()) {
			name.fail(rule.Reference, "is none of the Pod's resourceClaims")
		}
		request := claim.get("request").is(dnsLabel)
		wasUsed, wasUsedWhole := seen.has(name.text()), seen.has(name.text()+"/")
		claim.conflictIf(wasUsedWhole || request.isUnset() && wasUsed, "overlaps with an earlier use of that claim")
		claim.conflictIf(request.isSet() && seen.has(name.text()+"/"+request.text()), "is there twice")
		seen.add(name.text())
		seen.add(name.text() + "/" + request.text())
	}
}

func cannotOvercommit(name string) bool {
	return isExtendedResource(name) || strings.HasPrefix(name, hugePages)
}

func isExtendedResource(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
}

var containerResource = &format{"cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain", func(s string) bool {
	if s == "cpu" || s == "memory" || s == "ephemeral-storage" {
		return true
	}
	isQuota := isExtendedResource(s) && strings.HasPrefix(s, "requests.")
	return isQualifiedName(s) && (strings.HasPrefix(s, hugePages) || strings.Contains(s, "/")) && !isQuota
}}

func resourceList(list field) {
	for amount := range list.entries() {
		name := amount.node.Name()
		amount.key().is(containerResource)
		amount.notNegativeQuantity()
		if isExtendedResource(name) {
			wholeQuantity(amount)
		}
		if name == "memory" || name == "ephemeral-storage" {
			wholeBytes(amount)
		}
		if size, isPages := strings.CutPrefix(name, hugePages); isPages {
			wholePages(amount, size)
		}
	}
}

func wholeQuantity(f field) {
	q, _ := f.quantity()
	f.invalidIf(q.MilliValue()%1000 != 0, "must be a whole number")
}

func wholeBytes(amount field) {
	if !strings.ContainsAny(amount.text(), ".m") {
		return
	}
	q, _ := amount.quantity()
	amount.warnIf(q.MilliValue()%1000 != 0, rule.InvalidValue, "is no whole number of bytes; write it in a smaller unit")
}

func wholePages(amount field, size string) {
	page, isSize := schema.ParseQuantity(size)
	if !isSize || page.Sign() <= 0 || page.MilliValue()%1000 != 0 {
		amount.key().fail(rule.InvalidValue, "must end in the size of a page, such as 2Mi")
		return
	}
	q, _ := amount.quantity()
	amount.invalidIf(q.Value()%page.Value() != 0, "must be a multiple of the size of a page")
}

func pagesNeedMore(lists ...field) {
	var pages field
	for _, list := range lists {
		for amount := range list.entries() {
			switch name := amount.node.Name(); {
			case name == "cpu" || name == "memory":
				return
			case strings.HasPrefix(name, hugePages):
				pages = amount
			}
		}
	}
	pages.forbiddenIf(true, "without cpu or memory")
}

// podResources holds what a Pod has as a whole against its containers.
func podResources(r, spec field) {
	r.get("claims").forbiddenIf(true, "for a whole Pod")
	limits, requests := r.get("limits"), r.get("requests")
	for _, list := range [...]field{limits, requests} {
		resourceList(list)
		for amount := range list.entries() {
			name := amount.node.Name()
			amount.key().invalidIf(name != "cpu" && name != "memory" && !strings.HasPrefix(name, hugePages), "cannot be set for a whole Pod")
		}
	}
	for request := range requests.entries() {
		request.notAbove(limits.ptr(request.node.Name()), "its limit")
		atLeastTheContainers(request, spec, false)
	}
	for limit := range limits.entries() {
		name := limit.node.Name()
		for c := range spec.get("containers").items() {
			c.at("resources", "limits").ptr(name).notAbove(limit, "the Pod's limit")
		}
		if strings.HasPrefix(name, hugePages) {
			atLeastTheContainers(limit, spec, false)
		}
	}
}

// atLeastTheContainers adds up those that run together. An init container runs beside the sidecars before it.
// In a Pod, and not in a template, a limit fills a request that is absent.
func atLeastTheContainers(amount, spec field, isInPod bool) {
	name := amount.node.Name()
	requestOf := func(c field) resource.Quantity {
		request := c.at("resources", "requests").ptr(name)
		if request.isUnset() && isInPod {
			request = c.at("resources", "limits").ptr(name)
		}
		q, _ := request.quantity()
		return q
	}
	var running, peak resource.Quantity
	for c := range spec.get("initContainers").items() {
		together := requestOf(c)
		together.Add(running)
		if isSidecar(c) {
			running = together.DeepCopy()
		}
		if together.Cmp(peak) > 0 {
			peak = together
		}
	}
	for c := range spec.get("containers").items() {
		running.Add(requestOf(c))
	}
	own, isQuantity := amount.quantity()
	amount.conflictIf(isQuantity && (own.Cmp(running) < 0 || own.Cmp(peak) < 0), "is below what the Pod's containers request together")
}
