package admission

import (
	"slices"
	"strings"

	v1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// A mutator is a control that changes a request in a way that we do not follow. Even a doubtful one may cure any refusal.

// mutatorOf also asks for those of the controllers that make a request, whose templates they may change.
func (j *judge) mutatorOf(r *request) (mutator rule.Control, isThere bool) {
	var all []rule.Control
	// Kyverno puts what it does to a Pod into the template too.
	if pod := j.requests[len(j.requests)-1]; pod.pod != nil && len(rule.Makes(typeOf(r.resource))) > 0 {
		all = j.kyvernoFor(pod)
	}
	for ; r != nil && len(all) == 0; r = r.maker {
		all = slices.Concat(j.webhooksFor(r), j.mutatingPoliciesFor(r), j.kyvernoFor(r), j.gatekeeperFor(r))
	}
	if len(all) == 0 {
		return rule.Control{}, false
	}
	return all[0], true
}

// webhooksFor stops at the first.
func (j *judge) webhooksFor(r *request) []rule.Control {
	resource := j.Release.Resource(registration, "MutatingWebhookConfiguration")
	isCalled := func(hook v1.MutatingWebhook) bool {
		return j.matchSelectors(hook.NamespaceSelector, hook.ObjectSelector, r) != no
	}
	for _, c := range j.Cluster.List(resource, "") {
		if slices.ContainsFunc(webhooksOf(c, r.resource), isCalled) {
			return []rule.Control{c}
		}
	}
	return nil
}

// webhooksOf gives those of a configuration that are for a kind.
func webhooksOf(c rule.Control, kind *schema.Resource) []v1.MutatingWebhook {
	return parallel.ReadValue(c.Readings, kind, func() []v1.MutatingWebhook {
		hooks := readOnce(c, func() []v1.MutatingWebhook { return webhooksIn(c.Node) })
		return slices.DeleteFunc(slices.Clone(hooks), func(hook v1.MutatingWebhook) bool {
			return !slices.ContainsFunc(hook.Rules, func(own v1.RuleWithOperations) bool { return isFor(own, kind, admission.Create) })
		})
	})
}

// webhooksIn reads only what says when each is called, since a chart may leave the rest to be filled in.
func webhooksIn(configuration *syntax.Node) (hooks []v1.MutatingWebhook) {
	for written := range configuration.Get("webhooks").Children() {
		var hook v1.MutatingWebhook
		read(written.Get("rules"), &hook.Rules)
		read(written.Get("namespaceSelector"), &hook.NamespaceSelector)
		read(written.Get("objectSelector"), &hook.ObjectSelector)
		hooks = append(hooks, hook)
	}
	return hooks
}

// mutatingPoliciesFor takes each for bound. A repository that has one has switched their API on, in whatever release.
func (j *judge) mutatingPoliciesFor(r *request) []rule.Control {
	resource := j.Release.Resource(registration, "MutatingAdmissionPolicy")
	if resource == nil {
		resource = unserved(v1.GroupName, "MutatingAdmissionPolicy")
	}
	return j.constrainedTo(r, j.Cluster.List(resource, ""))
}

// constrainedTo gives the policies whose matchConstraints may take a request.
func (j *judge) constrainedTo(r *request, policies []rule.Control) []rule.Control {
	return slices.DeleteFunc(slices.Clone(policies), func(c rule.Control) bool {
		constraints := readOnce(c, func() (m *v1.MatchResources) {
			read(c.Node.At("spec", "matchConstraints"), &m)
			return m
		})
		return j.matchResources(constraints, r, admission.Create) == no
	})
}

// unserved is a kind that is only looked for in the repository.
func unserved(group, kind string) *schema.Resource {
	return &schema.Resource{Group: group, Kind: kind}
}

// inReach takes a kind for the whole cluster, and its like for one namespace.
func (j *judge) inReach(group, kind, namespacedKind string) []rule.Control {
	inNamespace := &schema.Resource{Group: group, Kind: namespacedKind, Namespaced: true}
	return slices.Concat(j.Cluster.List(unserved(group, kind), ""), j.Cluster.List(inNamespace, j.namespace))
}

// kyvernoFor goes by its policies, since Kyverno makes its webhooks as it runs. So does Gatekeeper.
func (j *judge) kyvernoFor(r *request) []rule.Control {
	mutators := j.constrainedTo(r, j.inReach("policies.kyverno.io", "MutatingPolicy", "NamespacedMutatingPolicy"))
	for _, c := range j.inReach("kyverno.io", "ClusterPolicy", "Policy") {
		for own := range c.Node.At("spec", "rules").Children() {
			if own.Get("mutate") != nil && namesKind(own.Get("match"), r.resource.Kind) {
				mutators = append(mutators, c)
			}
		}
	}
	return mutators
}

func (j *judge) gatekeeperFor(r *request) (mutators []rule.Control) {
	for _, kind := range []string{"Assign", "AssignImage", "AssignMetadata", "ModifySet"} {
		for _, c := range j.Cluster.List(unserved("mutations.gatekeeper.sh", kind), "") {
			if spec := c.Node.Get("spec"); namesKind(spec, r.resource.Kind) || spec.Get("applyTo") == nil && spec.At("match", "kinds") == nil {
				mutators = append(mutators, c)
			}
		}
	}
	return mutators
}

// mayGetRange reports whether an operator may give the namespace a LimitRange that we do not see.
func (j *judge) mayGetRange() bool {
	makers := slices.Concat(
		j.inReach("kyverno.io", "ClusterPolicy", "Policy"),
		j.inReach("policies.kyverno.io", "GeneratingPolicy", "NamespacedGeneratingPolicy"),
		j.Cluster.List(unserved("capsule.clastix.io", "Tenant"), ""),
		j.Cluster.List(unserved("redhatcop.redhat.io", "NamespaceConfig"), ""),
	)
	return slices.ContainsFunc(makers, func(c rule.Control) bool {
		return readOnce(c, func() bool {
			return strings.Contains(strings.ToLower(c.Node.Get("spec").JSON()), "limitrange")
		})
	})
}

// namesKind looks into each list of kinds below a value. An item may have its group and version before it.
func namesKind(n *syntax.Node, kind string) bool {
	for item := range n.All() {
		if item.Parent.Name() == "kinds" && (item.Text == "*" || item.Text == kind || strings.HasSuffix(item.Text, "/"+kind)) {
			return true
		}
	}
	return false
}
