package builtin

import (
	"net/url"
	"slices"
	"strings"
)

var (
	webhookName = &format{"a lower-case DNS name with at least three parts", func(s string) bool {
		return isSubdomain(s) && strings.Count(s, ".") >= 2
	}}
	webhookURL = &format{"an https URL without user, query or fragment", func(s string) bool {
		u, err := url.Parse(s)
		if err != nil {
			return false
		}
		hasExtras := u.User != nil || u.Fragment != "" || u.RawQuery != ""
		return u.Scheme == "https" && u.Host != "" && !hasExtras
	}}
	webhookPath = &format{`"/" and lower-case DNS names between slashes`, func(s string) bool {
		for part := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(s, "/"), "/"), "/") {
			if !isSubdomain(part) {
				return s == "/" || s == ""
			}
		}
		return s[0] == '/'
	}}
)

func webhooks(root field) {
	for hook := range root.get("webhooks").unique("name").items() {
		hook.get("name").required().is(webhookName)
		clientConfig(hook.get("clientConfig").required())
		hook.get("rules").each(admissionRule)
		hook.ptr("sideEffects").required().enum("None", "NoneOnDryRun").orAdd("sideEffects", `"None"`)
		hook.ptr("failurePolicy").enum("Fail", "Ignore")
		hook.ptr("reinvocationPolicy").enum("Never", "IfNeeded")
		hook.ptr("timeoutSeconds").between(1, 30)
		reviewVersions(hook.get("admissionReviewVersions").required())
		matching(hook)
		matchConditions(hook.get("matchConditions").since(28))
	}
}

func matching(f field) {
	f.ptr("matchPolicy").enum("Exact", "Equivalent")
	labelSelector(f.ptr("namespaceSelector"))
	labelSelector(f.ptr("objectSelector"))
}

func matchConditions(conditions field) {
	for condition := range conditions.maxItems(64).unique("name").items() {
		condition.needs("name", "expression").get("name").is(qualifiedName)
	}
}

func reviewVersions(versions field) {
	versions.unique("").eachIs(dns1035Label)
	versions.invalidIf(!versions.has("v1") && !versions.has("v1beta1"), "must include v1 or v1beta1")
}

func clientConfig(config field) {
	config.exactlyOne("url", "service").ptr("url").is(webhookURL)
	service := config.ptr("service").needs("name", "namespace")
	service.ptr("port").port()
	service.ptr("path").is(webhookPath)
}

func admissionRule(r field) {
	r.needs("operations", "apiGroups", "apiVersions", "resources")
	r.get("operations").eachOf("CREATE", "UPDATE", "DELETE", "CONNECT", "*")
	r.ptr("scope").enum("Cluster", "Namespaced", "*")
	for _, key := range [...]string{"operations", "apiGroups", "apiVersions"} {
		r.get(key).starAlone()
	}
	resources := r.get("resources")
	resources.invalidIf(resources.has("*/*") && resources.count() > 1, `must have nothing else beside "*/*"`)
	overlappingResources(resources)
	r.get("resourceNames").unique("").eachIs(pathSegment)
	for _, list := range [...]field{r.get("apiVersions"), resources} {
		list.each(func(item field) { item.invalidIf(item.text() == "", "must not be empty") })
	}
}

// overlappingResources goes in the server's order, in which a wildcard counts only against what follows it.
func overlappingResources(resources field) {
	var seen names
	var lastWhole field
	for item := range resources.items() {
		name, sub, hasSub := strings.Cut(item.text(), "/")
		item.conflictIf(hasSub && (seen.has(name+"/*") || seen.has("*/"+sub)), "is covered by an earlier wildcard")
		seen.add(item.text())
		if !hasSub {
			lastWhole = item
		}
	}
	lastWhole.conflictIf(seen.has("*") && lastWhole.text() != "*", `is covered by "*"`)
}

var (
	celName  = &format{`letters, digits and "_", and no word that CEL reserves`, func(s string) bool { return isIdentifier(s) && !slices.Contains(celWords, s) }}
	celWords = []string{
		"true", "false", "null", "in", "as", "break", "const", "continue", "else", "for", "function", "if", "import", "let", "loop",
		"package", "namespace", "return", "var", "void", "while",
	}
	oneLine = &format{"one line that is not blank", func(s string) bool {
		return strings.TrimSpace(s) != "" && !strings.ContainsAny(strings.TrimSpace(s), "\r\n")
	}}
	groupVersion = &format{"such as v1 or example.com/v1", func(s string) bool {
		group, version, hasGroup := strings.Cut(s, "/")
		if !hasGroup {
			return dns1035Label.matches(s)
		}
		return (group == "" || isSubdomain(group)) && dns1035Label.matches(version)
	}}
)

func admissionPolicy(root field) {
	spec := root.get("spec")
	spec.ptr("failurePolicy").enum("Fail", "Ignore")
	params := spec.ptr("paramKind").needs("apiVersion", "kind")
	params.get("apiVersion").is(groupVersion)
	params.get("kind").is(kindName)
	matchResources(spec.ptr("matchConstraints").required().needs("resourceRules"))
	matchConditions(spec.get("matchConditions"))
	validations := spec.get("validations").requiredIf(spec.get("auditAnnotations").isUnset(), "without auditAnnotations")
	for validation := range validations.items() {
		validation.get("message").is(oneLine)
		validation.needs("expression").ptr("reason").enum("Unauthorized", "Forbidden", "Invalid", "RequestEntityTooLarge")
	}
	spec.get("variables").each(func(variable field) { variable.needs("name", "expression").get("name").is(celName) })
	for annotation := range spec.get("auditAnnotations").maxItems(20).unique("key").items() {
		key := annotation.needs("key", "valueExpression").get("key")
		key.invalidIf(!isNamePart(key.text()), "must be "+labelValue.wanted)
		annotation.get("valueExpression").maxLength(5 << 10)
	}
}

func matchResources(f field) {
	matching(f)
	f.get("resourceRules").each(admissionRule)
	f.get("excludeResourceRules").each(admissionRule)
}

func admissionPolicyBinding(root field) {
	spec := root.get("spec")
	spec.get("policyName").required().is(subdomain)
	actions := spec.get("validationActions").required().eachOf("Deny", "Warn", "Audit").unique("")
	actions.invalidIf(actions.has("Deny") && actions.has("Warn"), "cannot have both Deny and Warn")
	matchResources(spec.ptr("matchResources"))
	params := spec.ptr("paramRef").needs("parameterNotFoundAction")
	params.get("parameterNotFoundAction").enum("Allow", "Deny")
	name := params.get("name").is(pathSegment)
	params.ptr("selector").when(params.isSet()).onlyIf(name.isUnset(), "name is not set").check(labelSelector)
}

func apiService(root field) {
	spec := root.get("spec")
	group := spec.get("group").is(subdomain)
	version := spec.get("version").required().is(dns1035Label)
	group.requiredIf(version.text() != "v1", "unless version is v1")
	name := root.at("metadata", "name")
	if name.isString() && name.text() != version.text()+"."+group.text() {
		name.fail(conflict, `must be spec.version, "." and spec.group`)
	}
	spec.get("groupPriorityMinimum").required().between(1, 20000)
	spec.get("versionPriority").required().between(1, 1000)
	service := spec.ptr("service").needs("name", "namespace")
	service.ptr("port").port()
	bundle := spec.get("caBundle").forbiddenIf(service.isUnset(), "without a service")
	insecure := spec.get("insecureSkipTLSVerify").forbiddenIf(service.isUnset(), "without a service")
	insecure.forbiddenIf(bundle.isSet(), "with a caBundle")
}
