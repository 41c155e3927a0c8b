package admission

import (
	"slices"
	"strings"

	v1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// A mutator is a control that changes a request in a way that we do not follow. Even a doubtful one may cure any refusal.

// mutatorOf also asks for those of the controllers that make a request, whose templates they may change.
func (j *judge) mutatorOf(r *request) (mutator rule.Control, isThere bool) {
	for ; r != nil; r = r.maker {
		if all := slices.Concat(j.webhooksFor(r), j.mutatingPoliciesFor(r), j.enginesFor(r)); len(all) > 0 {
			return all[0], true
		}
	}
	return rule.Control{}, false
}

func (j *judge) webhooksFor(r *request) []rule.Control {
	resource := j.Release.Resource(registration, "MutatingWebhookConfiguration")
	isCalled := func(hook v1.MutatingWebhook) bool {
		isForKind := slices.ContainsFunc(hook.Rules, func(own v1.RuleWithOperations) bool { return isFor(own, r.resource, admission.Create) })
		return isForKind && j.matchSelectors(hook.NamespaceSelector, hook.ObjectSelector, r) != no
	}
	return slices.DeleteFunc(slices.Clone(j.Cluster.List(resource, "")), func(c rule.Control) bool {
		hooks := readOnce(c, func() []v1.MutatingWebhook { return webhooksIn(c.Node) })
		return !slices.ContainsFunc(hooks, isCalled)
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
	all := slices.Concat(j.Cluster.List(resource, ""), j.Cluster.List(unserved("policies.kyverno.io", "MutatingPolicy"), ""))
	return slices.DeleteFunc(all, func(c rule.Control) bool {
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

// enginesFor gives the policies of Kyverno and Gatekeeper that change its kind. Those engines make their webhooks as they run.
func (j *judge) enginesFor(r *request) (mutators []rule.Control) {
	inNamespace := &schema.Resource{Group: "kyverno.io", Kind: "Policy", Namespaced: true}
	for _, c := range slices.Concat(j.Cluster.List(unserved("kyverno.io", "ClusterPolicy"), ""), j.Cluster.List(inNamespace, j.namespace)) {
		for own := range c.Node.At("spec", "rules").Children() {
			if own.Get("mutate") != nil && namesKind(own.Get("match"), r.resource.Kind) {
				mutators = append(mutators, c)
			}
		}
	}
	for _, kind := range []string{"Assign", "AssignImage", "AssignMetadata", "ModifySet"} {
		for _, c := range j.Cluster.List(unserved("mutations.gatekeeper.sh", kind), "") {
			if spec := c.Node.Get("spec"); namesKind(spec, r.resource.Kind) || spec.Get("applyTo") == nil && spec.At("match", "kinds") == nil {
				mutators = append(mutators, c)
			}
		}
	}
	return mutators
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
