package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var kindName = &format{`letters, digits and "-", starting with a letter`, func(s string) bool { return dns1035Label.matches(strings.ToLower(s)) }}

func definition(root field) {
	spec := root.get("spec")
	group := spec.get("group").required().is(subdomain)
	group.invalidIf(!strings.Contains(group.text(), "."), "must be a domain with at least one dot")
	spec.get("scope").required().enum("Namespaced", "Cluster")
	spec.get("preserveUnknownFields").forbiddenIf(true, "in v1; use x-kubernetes-preserve-unknown-fields in the schema")
	plural := definitionNames(spec.get("names"))
	metadata := root.get("metadata")
	name := metadata.get("name")
	hasAllParts := name.isString() && group.isSet() && plural.isSet()
	if hasAllParts && name.text() != plural.text()+"."+group.text() {
		name.fail(conflict, `must be spec.names.plural, "." and spec.group`)
		// The name is the likeliest of the three to be wrong.
		if wanted := plural.text() + "." + group.text(); isSubdomain(wanted) {
			name.orWrite(conflict, rule.Unsafe, wanted)
		}
	}
	if isKubernetesDomain(group.text()) {
		metadata.get("annotations").get("api-approved.kubernetes.io").requiredIf(true, "in a group of the Kubernetes project")
	}
	stored := 0
	versions := spec.get("versions").required().unique("name").each(definitionVersion)
	for version := range versions.items() {
		if version.get("storage").isSet() {
			stored++
		}
	}
	versions.invalidIf(stored != 1, "must have exactly one version with storage: true")
	if fault := versions.fault(rule.InvalidValue); fault != nil && versions.count() == 1 {
		storeIn(fault, versions.node.First)
	}
	spec.ptr("conversion").check(func(conversion field) {
		strategy := conversion.get("strategy").required().enum("None", "Webhook")
		hooked := strings.EqualFold(strategy.text(), "Webhook")
		webhook := conversion.ptr("webhook")
		webhook.ptr("clientConfig").onlyIf(hooked, "strategy is Webhook").check(clientConfig)
		reviewVersions(webhook.get("conversionReviewVersions").onlyIf(hooked, "strategy is Webhook"))
	})
}

// storeIn takes a CRD's only version, which has to be the stored one.
func storeIn(fault *rule.Fault, version *syntax.Node) {
	const description = "write storage: true"
	switch flag := version.Get("storage"); {
	case flag.Type() == syntax.Bool:
		fault.Repair(rule.Unsafe, description, edit.Set(flag, "true"))
	case flag == nil && version.Kind == syntax.Map:
		// Without served, the CRD would be taken, and of no use.
		fault.Repair(rule.SafeIf(version.Get("served").True()), description, edit.Insert(version, "true", "storage"))
	}
}

func definitionNames(names field) (plural field) {
	kind := names.get("kind").required().is(kindName)
	listKind := names.get("listKind").is(kindName)
	listKind.invalidIf(listKind.text() == kind.text(), "must differ from kind")
	names.get("singular").is(dns1035Label)
	names.get("shortNames").eachIs(dns1035Label)
	names.get("categories").eachIs(dns1035Label)
	return names.get("plural").required().is(dns1035Label)
}

var notAtRootWithStatus = []string{
	"allOf", "anyOf", "oneOf", "not", "enum", "default", "minProperties", "maxProperties", "x-kubernetes-embedded-resource", "x-kubernetes-int-or-string",
}

func definitionVersion(version field) {
	version.get("name").required().is(dns1035Label)
	version.ptr("deprecationWarning").forbiddenIf(version.get("deprecated").isUnset(), "unless deprecated is true")
	for column := range version.get("additionalPrinterColumns").items() {
		column.needs("name", "type", "jsonPath").get("type").enum("integer", "number", "string", "boolean", "date")
		column.get("format").enum("int32", "int64", "float", "double", "byte", "date", "date-time", "password")
		startsWith(column.get("jsonPath"), ".")
	}
	version.get("selectableFields").since(31).each(func(selectable field) { selectable.needs("jsonPath") })
	scale := version.ptr("subresources").ptr("scale").needs("specReplicasPath", "statusReplicasPath")
	startsWith(scale.get("specReplicasPath"), ".spec.")
	startsWith(scale.get("statusReplicasPath"), ".status.")
	startsWith(scale.get("labelSelectorPath"), ".s")
	version.ptr("schema").ptr("openAPIV3Schema").required().check(func(root field) {
		root.get("type").enum("object")
		root.get("nullable").forbiddenIf(true, "at the root")
		root.ptr("additionalProperties").forbiddenIf(true, "at the root")
		for entry := range root.when(version.get("subresources").ptr("status").isSet()).entries() {
			if key := entry.node.Name(); slices.Contains(notAtRootWithStatus, key) {
				root.get(key).forbiddenIf(true, "at the root of a schema with the status subresource")
			}
		}
		objectSchema(root, true)
		structuralSchema(root)
	})
}

func startsWith(f field, prefix string) {
	f.invalidIf(f.isString() && !strings.HasPrefix(f.text(), prefix), "must start with "+prefix)
}
