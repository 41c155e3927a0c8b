package builtin

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const rbacGroup = "rbac.authorization.k8s.io"

func role(root field) {
	for r := range root.get("rules").items() {
		r.needs("verbs")
		if urls := r.get("nonResourceURLs"); urls.isSet() {
			urls.forbiddenIf(root.subject.Kind == "Role", "in a Role")
			isForResources := r.get("apiGroups").isSet() || r.get("resources").isSet() || r.get("resourceNames").isSet()
			urls.forbiddenIf(isForResources, "in a rule for resources")
		} else {
			needsGroups(r)
			r.needs("resources")
		}
	}
	aggregation := root.ptr("aggregationRule").needs("clusterRoleSelectors")
	for selector := range aggregation.get("clusterRoleSelectors").items() {
		selectorWith(selector, true)
	}
}

func roleBinding(root field) {
	namespaced := root.subject.Kind == "RoleBinding"
	ref := root.get("roleRef")
	inRBACGroup(ref)
	kind := ref.get("kind").required().enum("Role", "ClusterRole")
	kind.when(!namespaced).enum("ClusterRole").orAdd("kind", `"ClusterRole"`)
	ref.get("name").required().is(pathSegment)
	for subject := range root.get("subjects").items() {
		bindingSubject(subject, root)
	}
}

// bindingSubject has repairs that grant what was refused. Those that could pick the wrong subject are unsafe.
func bindingSubject(subject, binding field) {
	name := subject.get("name").required()
	hasNamespace := subject.get("namespace").isSet()
	kind := subject.get("kind").required().enum("ServiceAccount", "User", "Group")
	kind.when(hasNamespace).orAdd("kind", `"ServiceAccount"`)
	if !strings.EqualFold(kind.text(), "ServiceAccount") {
		inRBACGroup(subject)
		return
	}
	name.is(subdomain)
	subject.get("apiGroup").forbiddenIf(true, "for a ServiceAccount").orRemove(rule.SafeIf(hasNamespace))
	namespace := subject.get("namespace").requiredIf(binding.subject.Kind != "RoleBinding", "for a ServiceAccount")
	// A deployer may have put the binding's own there.
	own := binding.at("metadata", "namespace").when(!binding.subject.Deployed)
	if fault := namespace.absence("namespace"); fault != nil && own.isString() {
		fault.Repair(rule.Unsafe, "give it the namespace of the binding", edit.Insert(subject.node, syntax.Quote(own.text()), "namespace"))
	}
}

// inRBACGroup is sure of its repair where an API version stands for its group.
func inRBACGroup(ref field) {
	group := ref.get("apiGroup").enum(rbacGroup)
	group.orWrite(rule.Enum, rule.SafeIf(strings.HasPrefix(group.text(), rbacGroup+"/")), rbacGroup)
}

// needsGroups offers the one group that has all the resources of a rule. It grants what was refused, and so is unsafe.
func needsGroups(r field) {
	groups := r.get("apiGroups")
	if !r.isSet() || !groups.isUnset() {
		return
	}
	f := groups.report(rule.Required, "apiGroups is required")
	if group, isKnown := groupOf(r.node.Get("resources"), r.subject.Release); isKnown && f.Missing != nil {
		value := "[" + syntax.Quote(group) + "]"
		f.Repair(rule.Unsafe, "add apiGroups: "+value, edit.Insert(r.node, value, "apiGroups"))
	}
}

func groupOf(names *syntax.Node, release schema.Release) (group string, isKnown bool) {
	counts := map[string]int{}
	for name := range names.Children() {
		plural, _, _ := strings.Cut(name.Str(), "/")
		for _, group := range release.GroupsOf(plural) {
			counts[group]++
		}
	}
	// Events are in the core group too, which comes first.
	for _, group := range slices.Sorted(maps.Keys(counts)) {
		if counts[group] == names.Len() {
			return group, true
		}
	}
	return "", false
}
