package admission

import (
	"slices"

	v1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/kubetrue/kubetrue/internal/rules/decode"
	kinds "github.com/kubetrue/kubetrue/internal/schema"
)

// This file tells which requests a policy, a binding or a webhook is for.

// match is the answer to that. Of two conditions, the lesser counts.
type match uint8

const (
	no match = iota
	maybe
	yes
)

func matchIf(holds bool) match {
	if holds {
		return yes
	}
	return no
}

// labelSet has a text for each label that is known, and another value for one that is not.
type labelSet struct {
	entries map[string]any
	// mayHave is asked about a key that it lacks.
	mayHave func(key string) bool
}

// labelsOf spares a Pod the rest of its form.
func (j *judge) labelsOf(r *request) labelSet {
	if r.pod == nil {
		return labelsIn(j.formsOf(r)[0]())
	}
	object := fields{"metadata": map[string]any(unstructured(&metav1.ObjectMeta{Labels: r.pod.Labels}))}
	hideInPod(r, object)
	j.completeMetadata(r, object.at("metadata"))
	return labelsIn(object)
}

func labelsIn(object fields) labelSet {
	value := object.at("metadata")["labels"]
	entries, areKnown := value.(map[string]any)
	return labelSet{entries, func(string) bool { return value != nil && !areKnown }}
}

// match takes nil for a selector of all.
func (set labelSet) match(written *metav1.LabelSelector) match {
	if written == nil {
		return yes
	}
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return maybe
	}
	requirements, _ := selector.Requirements()
	result := yes
	for _, requirement := range requirements {
		result = min(result, set.meets(requirement))
	}
	return result
}

func (set labelSet) meets(requirement labels.Requirement) match {
	value, isThere := set.entries[requirement.Key()]
	text, isText := value.(string)
	switch {
	case isText && !decode.IsFilledInLater(text):
		return matchIf(requirement.Matches(labels.Set{requirement.Key(): text}))
	case isThere || set.mayHave(requirement.Key()):
		return maybe
	}
	return matchIf(requirement.Matches(labels.Set{}))
}

// isFor reports whether a rule names an operation on a kind.
func isFor(r v1.RuleWithOperations, kind *kinds.Resource, operation admission.Operation) bool {
	namespace := ""
	if kind.Namespaced {
		namespace = "any"
	}
	resource := schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: kind.Plural}
	attributes := admission.NewAttributesRecord(nil, nil, schema.GroupVersionKind{}, namespace, "", resource, "", operation, nil, false, nil)
	return (&rules.Matcher{Rule: r, Attr: attributes}).Matches()
}

func matchRules(all []v1.NamedRuleWithOperations, r *request, operation admission.Operation) (result match) {
	for _, own := range all {
		byName := yes
		switch {
		case len(own.ResourceNames) > 0 && r.name().Str() == "":
			byName = maybe
		case len(own.ResourceNames) > 0:
			byName = matchIf(slices.Contains(own.ResourceNames, r.name().Text))
		}
		result = max(result, min(byName, matchIf(isFor(own.RuleWithOperations, r.resource, operation))))
	}
	return result
}

// matchResources takes nil for all.
func (j *judge) matchResources(m *v1.MatchResources, r *request, operation admission.Operation) match {
	if m == nil {
		return yes
	}
	result := yes - matchRules(m.ExcludeResourceRules, r, operation)
	if len(m.ResourceRules) > 0 {
		result = min(result, matchRules(m.ResourceRules, r, operation))
	}
	if result == no {
		return no
	}
	return min(result, j.matchSelectors(m.NamespaceSelector, m.ObjectSelector, r))
}

func (j *judge) matchSelectors(ofNamespace, ofObject *metav1.LabelSelector, r *request) match {
	matchOwn := func(selector *metav1.LabelSelector) match {
		if selectsAll(selector) {
			return yes
		}
		return j.labelsOf(r).match(selector)
	}
	switch {
	case typeOf(r.resource) == namespaceKind:
		return min(matchOwn(ofObject), matchOwn(ofNamespace))
	case j.namespace == "" || selectsAll(ofNamespace):
		return matchOwn(ofObject)
	}
	byNamespace := j.namespaceNamed(j.namespace).labels().match(ofNamespace)
	if byNamespace == no {
		return no
	}
	return min(byNamespace, matchOwn(ofObject))
}

func selectsAll(selector *metav1.LabelSelector) bool {
	return selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}
