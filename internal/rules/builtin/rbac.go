package builtin

import "strings"

const rbacGroup = "rbac.authorization.k8s.io"

func role(root field) {
	for r := range root.get("rules").items() {
		r.needs("verbs")
		if urls := r.get("nonResourceURLs"); urls.isSet() {
			urls.forbiddenIf(root.subject.Kind == "Role", "in a Role")
			isForResources := r.get("apiGroups").isSet() || r.get("resources").isSet() || r.get("resourceNames").isSet()
			urls.forbiddenIf(isForResources, "in a rule for resources")
		} else {
			r.needs("apiGroups", "resources")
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
	ref.get("apiGroup").enum(rbacGroup)
	ref.get("kind").required().enum("Role", "ClusterRole").when(!namespaced).enum("ClusterRole")
	ref.get("name").required().is(pathSegment)
	for subject := range root.get("subjects").items() {
		name := subject.get("name").required()
		kind := subject.get("kind").required().enum("ServiceAccount", "User", "Group")
		if strings.EqualFold(kind.text(), "ServiceAccount") {
			name.is(subdomain)
			subject.get("apiGroup").forbiddenIf(true, "for a ServiceAccount")
			subject.get("namespace").requiredIf(!namespaced, "for a ServiceAccount")
		} else {
			subject.get("apiGroup").enum(rbacGroup)
		}
	}
}
