package admission

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file follows the plugin ValidatingAdmissionPolicy.

// bound is a policy with one of its bindings.
type bound struct {
	policy  typed[v1.ValidatingAdmissionPolicy]
	binding typed[v1.ValidatingAdmissionPolicyBinding]
}

// bounds leaves out those that are doubtful, or only audit.
func (c controls) bounds() []bound {
	return readFor(c, schema.TypeName{}, "", func() (all []bound) {
		for _, binding := range listTyped[v1.ValidatingAdmissionPolicyBinding](c, bindingKind, "") {
			policy, isKnown := named(listTyped[v1.ValidatingAdmissionPolicy](c, policyKind, ""), binding.value.Spec.PolicyName)
			b := bound{policy, binding}
			if isKnown && b.standing() != rule.Doubtful && policy.value.Spec.MatchConstraints != nil && (b.does(v1.Deny) || b.does(v1.Warn)) {
				all = append(all, b)
			}
		}
		return all
	})
}

// boundsFor gives those that surely pick a namespace, and may be for a kind in it.
func (c controls) boundsFor(kind *schema.Resource, namespace string) []bound {
	if !slices.ContainsFunc(c.bounds(), func(b bound) bool { return b.mayBeFor(kind) }) {
		return nil
	}
	return readFor(c, typeOf(kind), namespace, func() []bound {
		labels := sync.OnceValue(func() labelSet { return c.namespaceNamed(namespace).labels() })
		isMissed := func(selector *metav1.LabelSelector) bool { return namespace != "" && labels().match(selector) != yes }
		return slices.DeleteFunc(slices.Clone(c.bounds()), func(b bound) bool { return !b.mayBeFor(kind) || slices.ContainsFunc(b.namespaceSelectors(), isMissed) })
	})
}

func (b bound) mayBeFor(kind *schema.Resource) bool {
	namesIt := func(r v1.NamedRuleWithOperations) bool {
		return isFor(r.RuleWithOperations, kind, admission.Create) || isFor(r.RuleWithOperations, kind, admission.Update)
	}
	return parallel.ReadValue(b.policy.Readings, kind, func() bool { return slices.ContainsFunc(b.policy.value.Spec.MatchConstraints.ResourceRules, namesIt) })
}

// namespaceSelectors leaves out those that take all.
func (b bound) namespaceSelectors() []*metav1.LabelSelector {
	selectors := []*metav1.LabelSelector{b.policy.value.Spec.MatchConstraints.NamespaceSelector}
	if m := b.binding.value.Spec.MatchResources; m != nil {
		selectors = append(selectors, m.NamespaceSelector)
	}
	return slices.DeleteFunc(selectors, selectsAll)
}

func (b bound) standing() rule.Standing { return max(b.policy.Standing, b.binding.Standing) }

func (b bound) does(action v1.ValidationAction) bool {
	return slices.Contains(b.binding.value.Spec.ValidationActions, action)
}

// compiled gives nil where the server refuses the policy, or a deployer has yet to fill in a variable.
func (b bound) compiled() *cel.Policy {
	return readOnce(b.policy.Control, func() *cel.Policy {
		spec := b.policy.Node.Get("spec")
		if text, _ := spec.AppendJSON(nil); strings.Contains(string(text), "${") {
			return nil
		}
		return cel.CompilePolicy(spec)
	})
}

func (j *judge) policies(r *request) {
	// No policy can lock itself in.
	if r.resource.Group == v1.GroupName && strings.Contains(r.resource.Kind, "Policy") {
		return
	}
	bounds := j.boundsFor(r.resource, j.namespace)
	if len(bounds) == 0 {
		return
	}
	changes := j.changesOf(r)
	for _, b := range bounds {
		for _, c := range changes {
			isMatched := min(j.matchResources(b.policy.value.Spec.MatchConstraints, r, c.operation), j.matchResources(b.binding.value.Spec.MatchResources, r, c.operation)) == yes
			if isMatched && b.compiled() != nil {
				j.validate(b, r, c)
			}
		}
	}
}

func (j *judge) validate(b bound, r *request, c change) {
	for _, params := range j.parametersOf(b) {
		request := cel.Request{OldObject: c.old, Params: params.Document, Attributes: j.attributesOf(r, c.operation)}
		if j.namespace != "" {
			request.Namespace = j.namespaceNamed(j.namespace).document()
		}
		for _, failure := range j.failuresOf(b, r, c, request) {
			because := cause{b.policy.Control, failure.Expression, "the policy"}
			because.Standing = max(j.standingOf(b), params.Standing)
			message := title(b.policy.Control) + " " + j.wordsOf(failure, params)
			j.keepGravest(refusal{rule: admissionPolicy, request: r, at: blamed(r, failure.Path), message: message, because: because, effect: b.effectOn(r, c)})
		}
	}
}

// effectOn minds that each deployer sends its CRDs first.
func (b bound) effectOn(r *request, c change) effect {
	switch {
	case !b.does(v1.Deny):
		return warns
	case c.isAnew:
		return refusesAnew
	case r.resource.Kind == "CustomResourceDefinition" && c.operation == admission.Create && b.binding.Place != nil:
		return refusesLater
	}
	return refuses
}

// keepGravest leaves one refusal for each expression, however many bindings, operations and requests it fails for.
func (j *judge) keepGravest(r refusal) {
	isError := func(r refusal) bool { return r.effect == refuses && r.because.Standing == rule.Sure }
	switch i := slices.IndexFunc(j.refusals, func(other refusal) bool { return other.because.node == r.because.node }); {
	case i < 0:
		j.refusals = append(j.refusals, r)
	case !isError(j.refusals[i]) && (isError(r) || j.refusals[i].because.Standing == rule.Doubtful):
		j.refusals[i] = r
	}
}

// failuresOf gives those that each form of a request has.
func (j *judge) failuresOf(b bound, r *request, c change, request cel.Request) (certain []cel.Failure) {
	ignoresErrors := b.policy.value.Spec.FailurePolicy != nil && *b.policy.value.Spec.FailurePolicy == v1.Ignore
	for i, form := range c.forms {
		request.Object = cel.Document{Fields: form(), IsPartial: r.resource.MayBeOutdated()}
		failures, isCutShort := b.compiled().Evaluate(request)
		if isCutShort {
			j.TimeOut()
		}
		if i == 0 {
			certain = slices.DeleteFunc(failures, func(f cel.Failure) bool { return f.Err != nil && ignoresErrors })
		} else {
			certain = slices.DeleteFunc(certain, func(f cel.Failure) bool {
				return !slices.ContainsFunc(failures, func(other cel.Failure) bool {
					return other.Expression == f.Expression && (other.Err == nil || !ignoresErrors)
				})
			})
		}
		if len(certain) == 0 {
			break
		}
	}
	return certain
}

// standingOf counts a policy from elsewhere as sure where it picks a Namespace that is, by its name or a label.
func (j *judge) standingOf(b bound) rule.Standing {
	selectors := b.namespaceSelectors()
	if j.namespace == "" || len(selectors) == 0 {
		return b.standing()
	}
	n := j.namespaceNamed(j.namespace)
	isPicked := slices.ContainsFunc(selectors, func(s *metav1.LabelSelector) bool {
		return labelSet{mayHave: func(string) bool { return false }}.match(s) == no
	})
	switch {
	case n.standing() == rule.Likely:
		return rule.Likely
	case n.standing() == rule.Sure && isPicked:
		return rule.Sure
	}
	return b.standing()
}

// blamed falls back on the name, where no field is to blame.
func blamed(r *request, path []string) place {
	if len(path) == 0 {
		path = []string{"metadata", "name"}
	}
	at := placeOf(r.written, path...)
	// One missing key says enough, and the rest may be indexes.
	if i := slices.IndexFunc(at.missing, syntax.IsDigits); i > 0 {
		at.missing = at.missing[:i]
	}
	return at
}

// wordsOf keeps to the policy's fixed texts where another may quote a secret.
func (j *judge) wordsOf(f cel.Failure, params parameters) string {
	const longest = 400
	mayQuote := !j.Node.IsSecret() && j.Kind != "Secret" && params.Kind != "Secret" && secret.Carried(j.Node) == nil
	made, verb := "", "says: "
	if mayQuote {
		made = f.Message
	}
	text := cmp.Or(strings.TrimSpace(made), f.Expression.Parent.Get("message").Str())
	switch {
	case f.Err != nil && mayQuote:
		text, verb = f.Err.Error(), "cannot work out an expression, which counts as false: "
	case f.Err != nil:
		text, verb = f.Expression.Text, "cannot work out an expression, which counts as false: "
	case text == "":
		text, verb = f.Expression.Text, "wants "
	}
	return verb + syntax.Clip(strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "."), longest)
}

// attributesOf gives the variable request.
func (j *judge) attributesOf(r *request, operation admission.Operation) cel.Document {
	kind := map[string]any{"group": r.resource.Group, "version": r.resource.Version, "kind": r.resource.Kind}
	resource := map[string]any{"group": r.resource.Group, "version": r.resource.Version, "resource": r.resource.Plural}
	attributes := fields{"kind": kind, "requestKind": kind, "resource": resource, "requestResource": resource, "operation": string(operation), "dryRun": false}
	attributes.hide("userInfo", "options", "uid", "name", "namespace", "subResource", "requestSubResource")
	if name := r.name().Str(); name != "" {
		attributes["name"] = name
	}
	if j.namespace != "" {
		attributes["namespace"] = j.namespace
	}
	return cel.Document{Fields: attributes}
}
