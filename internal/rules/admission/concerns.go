package admission

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Concerns is false where the pass would surely find nothing in some objects, which spares them a second reading. The cluster may be nil.
func Concerns(cluster rule.Cluster, release schema.Release, source *across.Source) bool {
	if cluster == nil {
		return false
	}
	c := controls{cluster, release}
	return source.IsPartial || slices.ContainsFunc(source.Objects, c.concern)
}

// outlineOf has as much of a subject as concern asks for.
func outlineOf(s *rule.Subject) across.Object {
	namespace := s.Node.At("metadata", "namespace").Str()
	return across.Object{APIVersion: s.APIVersion, Kind: s.Kind, Namespace: namespace, Wishes: across.WishesOf(s.Node, s.Kind)}
}

func (c controls) concern(o across.Object) bool {
	kind := schema.TypeName{APIVersion: o.APIVersion, Kind: o.Kind}
	if c.mayDeny(o.Wishes) || kind == bindingKind || slices.Contains(withRunningWorkloads, kind) && c.cluster.IsLive() {
		return true
	}
	return c.concernsAny(kind, o.Namespace)
}

// mayDeny is false for a priority class that is there, which many Pods name.
func (c controls) mayDeny(w across.Wishes) bool {
	return w.HasMore || w.PriorityClass != "" && !c.hasPriorityClass(w.PriorityClass)
}

func (c controls) hasPriorityClass(name string) bool {
	_, isKnown := c.priorityClassOf(name)
	return isKnown
}

func (c controls) concernsAny(kind schema.TypeName, namespace string) bool {
	return readFor(c, kind, namespace, func() bool {
		if resource := c.resource(kind); resource != nil {
			return c.concernsKind(resource, c.namespaceOf(resource, namespace))
		}
		return c.concernsCustom(kind, namespace)
	})
}

// concernsKind goes on to what a controller makes.
func (c controls) concernsKind(kind *schema.Resource, namespace string) bool {
	switch typeOf(kind) {
	case rule.PodKind:
		n := c.namespaceNamed(namespace)
		if n.agreedOn("labels", api.EnforceLevelLabel) != nil || n.agreedOn("labels", api.WarnLevelLabel) != nil {
			return true
		}
		fallthrough
	case rule.ClaimKind:
		if len(c.list(rangeKind, namespace)) > 0 {
			return true
		}
	}
	isMade := func(p rule.Product) bool { return c.concernsKind(c.resource(p.Kind), namespace) }
	return c.mayBeCounted(kind, namespace) || len(c.boundsFor(kind, namespace)) > 0 || slices.ContainsFunc(rule.Makes(typeOf(kind)), isMade)
}

// mayBeCounted reports whether a quota may limit a kind. Of most, only their number can be.
func (c controls) mayBeCounted(kind *schema.Resource, namespace string) bool {
	if namespace == "" {
		return false
	}
	hasAmounts := slices.Contains([]schema.TypeName{rule.PodKind, rule.ClaimKind, serviceKind}, typeOf(kind))
	limitsIt := func(name *syntax.Node) bool { return hasAmounts || counts(corev1.ResourceName(name.Name()), kind) }
	return slices.ContainsFunc(c.cluster.List(c.resource(quotaKind), namespace), func(q rule.Control) bool {
		return q.Node.At("spec", "hard").HasChild(limitsIt)
	})
}

// concernsCustom goes by the group, since the plural is in a CRD.
func (c controls) concernsCustom(kind schema.TypeName, namespace string) bool {
	group, _ := schema.SplitAPIVersion(kind.APIVersion)
	for _, q := range listTyped[corev1.ResourceQuota](c, quotaKind, c.namespaceOf(&schema.Resource{Namespaced: true}, namespace)) {
		for name := range q.value.Spec.Hard {
			if strings.HasSuffix(string(name), "."+group) {
				return true
			}
		}
	}
	for _, b := range c.bounds() {
		for _, r := range b.policy.value.Spec.MatchConstraints.ResourceRules {
			if slices.Contains(r.APIGroups, group) || slices.Contains(r.APIGroups, "*") {
				return true
			}
		}
	}
	return false
}
