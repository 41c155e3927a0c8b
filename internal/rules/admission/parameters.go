package admission

import (
	"cmp"
	"slices"
	"strings"

	v1 "k8s.io/api/admissionregistration/v1"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
)

// parameters is one object that a binding hands to its policy. The zero value is none.
type parameters struct {
	rule.Control
	cel.Document
}

// kindOfParameters gives one without a Type where there is no schema.
func (j *judge) kindOfParameters(kind *v1.ParamKind) *schema.Resource {
	if builtin := j.Release.Resource(kind.APIVersion, kind.Kind); builtin != nil {
		return builtin
	}
	// A CRD that cannot be had fails the check of the object itself.
	if custom, _ := j.Catalog.Find(j.Release, kind.APIVersion, kind.Kind); custom.Resource != nil {
		return custom.Resource
	}
	group, version := schema.SplitAPIVersion(kind.APIVersion)
	return &schema.Resource{Group: group, Version: version, Kind: kind.Kind, ScopeUnknown: true}
}

// parametersOf gives each that the policy runs with. Those that we do not see may be made elsewhere, so then it does not run.
func (j *judge) parametersOf(b bound) (all []parameters) {
	kind, reference := b.policy.value.Spec.ParamKind, b.binding.value.Spec.ParamRef
	if kind == nil || reference == nil {
		return []parameters{{}}
	}
	resource := j.kindOfParameters(kind)
	namespace := reference.Namespace
	if resource.Namespaced && !resource.ScopeUnknown {
		namespace = cmp.Or(namespace, j.namespace)
	}

	for _, c := range j.listOf(resource, namespace) {
		isOthers := resource.ScopeUnknown && namespace == "" && c.Node.At("metadata", "namespace").Str() != "" && c.Namespace != j.namespace
		if isOthers || reference.Name != "" && c.Name != reference.Name {
			continue
		}
		document := readOnce(c, func() cel.Document { return j.documentOf(c, resource) })
		if labelsIn(document.Fields).match(reference.Selector) == yes {
			all = append(all, parameters{c, document})
		}
	}
	return all
}

func (j *judge) documentOf(c rule.Control, resource *schema.Resource) cel.Document {
	isPartial := resource.Type == nil || resource.MayBeOutdated()
	if resource.Type == nil {
		resource = nil
	}
	object := fields(stored.Seen(c.Node, resource, j.Release))
	object.hideIfAbsent("status")
	object.at("metadata").hide("uid", "creationTimestamp", "generation", "resourceVersion", "managedFields")
	object.at("metadata").hideIfAbsent("namespace")
	return cel.Document{Fields: object, IsPartial: isPartial}
}

// lostParameters takes a subject that is a binding. It warns where the parameters that were meant are there under another name.
func (j *judge) lostParameters() {
	if typeOf(j.Resource) != bindingKind {
		return
	}
	spec := j.Node.Get("spec")
	reference := spec.Get("paramRef")
	name, namespace := reference.Get("name"), reference.Get("namespace").Str()
	policy, isKnown := named(listTyped[v1.ValidatingAdmissionPolicy](j.controls, policyKind, ""), spec.Get("policyName").Str())
	if !isKnown || policy.value.Spec.ParamKind == nil || name.Str() == "" {
		return
	}

	resource := j.kindOfParameters(policy.value.Spec.ParamKind)
	all := j.Cluster.List(resource, namespace)
	if slices.ContainsFunc(all, func(c rule.Control) bool { return c.Name == name.Text }) {
		return
	}
	i := slices.IndexFunc(all, func(c rule.Control) bool {
		return c.Standing == rule.Sure && (strings.HasSuffix(finding.WithoutHash(c.Name), name.Text) || schema.IsSlipFor(name.Text, c.Name))
	})
	if i < 0 {
		return
	}

	outcome := "the policy then does nothing"
	if reference.Get("parameterNotFoundAction").Str() == "Deny" && policy.Node.At("spec", "failurePolicy").Str() != "Ignore" {
		outcome = "the server then refuses all that the policy matches"
	}
	f := j.Warnf(admissionPolicy, name, "there is no %s %s here, but there is %s; %s", resource.Kind, rule.Show(name), title(all[i]), outcome)
	f.Elsewhere = partOf(all[i], "the parameters", "metadata", "name").elsewhere()
}
