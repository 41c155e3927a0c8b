package admission

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	amounts "k8s.io/component-helpers/resource"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file follows the plugin ResourceQuota, for a quota of which nothing is used.

type quota = typed[corev1.ResourceQuota]

func (j *judge) quotas(r *request) {
	if j.namespace == "" {
		return
	}
	for _, q := range listTyped[corev1.ResourceQuota](j.controls, quotaKind, j.namespace) {
		if q.Standing == rule.Doubtful || !r.isInScope(q.value.Spec) {
			continue
		}
		if r.pod != nil {
			j.needsAmounts(r, q)
		}
		for _, name := range hardNames(q) {
			j.holdUnder(q, name, r)
		}
	}
}

func hardNames(q quota) []corev1.ResourceName {
	return readOnce(q.Control, func() []corev1.ResourceName { return namesIn(q.value.Spec.Hard) })
}

// counted says which amount of a Pod or a claim a name in a quota stands for, if any.
func counted(name corev1.ResourceName) (side, corev1.ResourceName) {
	if rest, isLimit := strings.CutPrefix(string(name), "limits."); isLimit {
		return limits, corev1.ResourceName(rest)
	}
	return requests, corev1.ResourceName(strings.TrimPrefix(string(name), "requests."))
}

// needsAmounts gives one refusal for all that a container lacks.
func (j *judge) needsAmounts(r *request, q quota) {
	if amounts.IsPodLevelResourcesSet(r.pod.Pod) || r.pod.hasDoubtfulRange() {
		return
	}
	for _, c := range r.pod.containers {
		var lacking []string
		var first corev1.ResourceName
		for _, hard := range hardNames(q) {
			s, name := counted(hard)
			_, isSet := (*s.of(&c.Resources))[name]
			field := string(s) + "." + string(name)
			if isSet || name != corev1.ResourceCPU && name != corev1.ResourceMemory || slices.Contains(lacking, field) {
				continue
			}
			if lacking == nil {
				first = hard
			}
			lacking = append(lacking, field)
		}
		if lacking != nil {
			at := placeOf(c.written, append([]string{"resources"}, strings.Split(lacking[0], ".")...)...)
			j.refuse(resourceQuota, r, at, hardOf(q, first), "%s needs %s, which %s counts", c, strings.Join(lacking, ", "), title(q.Control))
		}
	}
}

func hardOf(q quota, name corev1.ResourceName) cause {
	return partOf(q.Control, "the quota", "spec", "hard", string(name))
}

// use is what one request takes of a quota.
type use struct {
	amount resource.Quantity
	at     place
	title  string
}

func (j *judge) holdUnder(q quota, name corev1.ResourceName, r *request) {
	u, hard := j.useOf(r, name), q.value.Spec.Hard[name]
	if u.amount.IsZero() {
		return
	}
	together := u.amount.DeepCopy()
	together.Mul(r.count)
	switch {
	case u.amount.Cmp(hard) > 0:
		j.refuse(resourceQuota, r, u.at, hardOf(q, name), "%s takes %s of %s, and %s allows %s in all",
			u.title, rule.Reveal(u.at.node, u.amount.String()), name, title(q.Control), hard.String()).effect = j.effectOfUse(r, name, u)
	case together.Cmp(hard) > 0:
		at := placeOf(r.controller().written, "spec", "replicas")
		j.refuse(resourceQuota, r, at, hardOf(q, name), "%s take %s of %s, and %s allows %s in all",
			rule.Plural(int(r.count), r.resource.Kind), rule.Reveal(u.at.node, together.String()), name, title(q.Control), hard.String()).effect = refusesSome
	}
}

// effectOfUse minds that only what an update adds is counted.
func (j *judge) effectOfUse(r *request, hard corev1.ResourceName, u use) effect {
	if stored := j.storedSelf(r); stored != nil && u.amount.Cmp(j.useOf(stored, hard).amount) <= 0 {
		return refusesAnew
	}
	return refuses
}

// useOf gives a zero amount where it takes nothing, or we cannot know.
func (j *judge) useOf(r *request, hard corev1.ResourceName) use {
	one := func() use {
		return use{*resource.NewQuantity(1, resource.DecimalSI), placeOf(j.Node, "kind"), "a " + r.resource.Kind}
	}
	s, name := counted(hard)
	switch {
	case counts(hard, r.resource):
		return one()
	case r.claim != nil:
		return useOfClaim(r, string(hard), one())
	case typeOf(r.resource) == serviceKind:
		return useOfService(r, string(hard), one())
	case r.pod == nil || !isOfPods(hard) || !r.pod.isKnown(name):
		return use{}
	}
	h := r.pod.sums()
	return use{(*s.of(&h.ResourceRequirements))[name], h.placeOf(s, name), "a Pod"}
}

// isOfPods minds that the server counts no limits of huge pages or of an extended resource, and the latter only with their prefix.
func isOfPods(hard corev1.ResourceName) bool {
	s, name := counted(hard)
	switch name {
	case corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage:
		return true
	}
	return s == requests && (name != hard || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix))
}

// counts reports whether a name in a quota is the number of objects of a kind.
func counts(hard corev1.ResourceName, kind *schema.Resource) bool {
	name, isCount := strings.CutPrefix(string(hard), "count/")
	plural, group, hasGroup := strings.Cut(name, ".")
	hasShortName := []string{"pods", "services", "secrets", "configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas"}
	isOfKind := plural == kind.Plural && group == kind.Group && hasGroup == (group != "")
	return isOfKind && (isCount || slices.Contains(hasShortName, name))
}

func useOfClaim(r *request, hard string, one use) use {
	if class := r.claim.Spec.StorageClassName; class != nil {
		hard = strings.TrimPrefix(hard, *class+".storageclass.storage.k8s.io/")
	}
	switch hard {
	case "persistentvolumeclaims":
		one.at = placeOf(r.written, "spec", "storageClassName")
		return one
	case "requests.storage":
		h := r.claimed()
		return use{h.Requests[corev1.ResourceStorage], h.placeOf(requests, corev1.ResourceStorage), one.title}
	}
	return use{}
}

func useOfService(r *request, hard string, one use) use {
	spec := r.written.Get("spec")
	kind, allocates := spec.Get("type").Str(), spec.Get("allocateLoadBalancerNodePorts")
	one.at = placeOf(r.written, "spec", "type")
	switch {
	case hard == "services.loadbalancers" && kind == "LoadBalancer":
		return one
	case hard == "services.nodeports" && (kind == "NodePort" || kind == "LoadBalancer" && (!allocates.IsSet() || allocates.True())):
		one.amount.Set(int64(spec.Get("ports").Len()))
		return one
	}
	return use{}
}

// isInScope is false where we cannot know.
func (r *request) isInScope(spec corev1.ResourceQuotaSpec) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	for _, scope := range spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if spec.ScopeSelector != nil {
		scopes = append(scopes, spec.ScopeSelector.MatchExpressions...)
	}
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool { return r.pod == nil || !r.pod.isIn(scope) })
}

func (p *pod) isIn(scope corev1.ScopedResourceSelectorRequirement) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return p.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return p.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return p.isBestEffort() && !p.hasDoubtfulRange()
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !p.isBestEffort()
	case corev1.ResourceQuotaScopePriorityClass:
		return !slices.Contains(p.unknown, "priorityClassName") && selectsClass(scope, p.Spec.PriorityClassName)
	}
	return false
}

func selectsClass(scope corev1.ScopedResourceSelectorRequirement, class string) bool {
	switch scope.Operator {
	case corev1.ScopeSelectorOpIn:
		return slices.Contains(scope.Values, class)
	case corev1.ScopeSelectorOpNotIn:
		return !slices.Contains(scope.Values, class)
	}
	return (class != "") == (scope.Operator == corev1.ScopeSelectorOpExists)
}

func (p *pod) isBestEffort() bool {
	options := amounts.PodResourcesOptions{ExcludeOverhead: true}
	for _, list := range []corev1.ResourceList{amounts.PodRequests(p.Pod, options), amounts.PodLimits(p.Pod, options)} {
		if !list.Cpu().IsZero() || !list.Memory().IsZero() {
			return false
		}
	}
	return true
}
