package builtin

import (
	"iter"
	"math"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func pod(root field) {
	spec := root.get("spec")
	podSpec(spec, field{})
	podAnnotations(root.at("metadata", "annotations"), spec)
	hostName(root)
	generatedClaims(spec.get("volumes"), root.at("metadata", "name").text())
	podOnly(spec)
}

// generatedClaims is about the claims that a Pod's ephemeral volumes get, which are named after both.
func generatedClaims(volumes field, pod string) {
	var generated names
	for v := range volumes.when(pod != "").items() {
		if name := v.get("name"); v.ptr("ephemeral").isSet() {
			generated.add(pod + "-" + name.text())
			name.invalidIf(len(pod+"-"+name.text()) > 253, "makes too long a name for its claim")
		}
	}
	for v := range volumes.items() {
		claim := v.at("persistentVolumeClaim", "claimName")
		claim.conflictIf(generated.has(claim.text()), "is the claim of one of the Pod's ephemeral volumes")
	}
}

func containersOf(spec field) iter.Seq[field] {
	return func(yield func(field) bool) {
		for _, list := range [...]string{"containers", "initContainers"} {
			for c := range spec.get(list).items() {
				if !yield(c) {
					return
				}
			}
		}
	}
}

// podTemplate takes the claims of a StatefulSet, which become volumes.
func podTemplate(template, claims field) {
	metadata := template.get("metadata")
	labels(metadata.get("labels"))
	annotations(metadata.get("annotations"))
	podAnnotations(metadata.get("annotations"), template.get("spec"))
	podSpec(template.get("spec"), claims)
	if s := template.subject; s.Kind != "PodTemplate" {
		s.AsPodRefused(func() { podOnly(template.get("spec")) })
	}
}

// podScope is what the containers of a Pod refer to, or share.
type podScope struct {
	spec                                      field
	volumes, blockVolumes, claims, containers names
	hostPorts, portNames, portNumbers         names
	hostNetwork, hasWindowsOptions            bool
}

func podSpec(spec, claims field) {
	scope := podScope{spec: spec, hostNetwork: spec.get("hostNetwork").isTrue()}
	var claimed names
	for claim := range claims.items() {
		name := claim.get("metadata").get("name").text()
		claimed.add(name)
		scope.volumes.add(name)
		scope.blockVolumes.add(name)
	}
	for v := range spec.get("volumes").items() {
		name := v.get("name").required()
		if claimed.has(name.text()) {
			continue // a claim replaces the volume of its name
		}
		name.is(dnsLabel).distinct(&scope.volumes)
		source := volume(v)
		if source == "persistentVolumeClaim" || source == "ephemeral" {
			scope.blockVolumes.add(name.text())
		}
	}
	for claim := range spec.get("resourceClaims").items() {
		claim.get("name").since(34).required().is(dnsLabel).distinct(&scope.claims)
		claim.since(34).exactlyOne("resourceClaimName", "resourceClaimTemplateName")
		claim.ptr("resourceClaimName").since(34).is(subdomain)
		claim.ptr("resourceClaimTemplateName").since(34).is(subdomain)
	}
	for c := range spec.get("containers").required().items() {
		container(c, &scope, false)
	}
	for c := range spec.get("initContainers").items() {
		scope.hostPorts, scope.portNames, scope.portNumbers = names{}, names{}, names{} // they run one at a time
		container(c, &scope, true)
	}
	if scope.hasWindowsOptions || spec.at("securityContext", "windowsOptions").isSet() {
		hostProcesses(spec)
	}
	for entry := range spec.entries() {
		podSetting(spec, entry.node.Name())
	}
}

// podSetting goes by the keys that are there, since most of these are not.
func podSetting(spec field, key string) {
	switch key {
	case "restartPolicy":
		spec.get(key).enum("Always", "OnFailure", "Never")
	case "dnsPolicy":
		none := spec.get(key).enum("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None").text() == "None"
		spec.ptr("dnsConfig").get("nameservers").requiredIf(none, "when dnsPolicy is None")
	case "dnsConfig":
		dnsConfig(spec.ptr(key))
	case "nodeSelector":
		nodeLabels(spec.get(key))
	case "serviceAccountName", "nodeName", "priorityClassName":
		spec.get(key).is(subdomain)
	case "serviceAccount":
		spec.get(key).when(spec.get("serviceAccountName").isUnset()).is(subdomain)
	case "runtimeClassName":
		spec.ptr(key).is(subdomain)
	case "hostname", "subdomain":
		spec.get(key).when(spec.subject.Kind != "StatefulSet").is(dnsLabel)
	case "hostnameOverride":
		name := spec.ptr(key).behind(gate.HostnameOverride).maxLength(64).is(subdomain)
		name.forbiddenIf(spec.get("hostNetwork").isTrue() || spec.get("setHostnameAsFQDN").isTrue(), "with hostNetwork or setHostnameAsFQDN")
	case "terminationGracePeriodSeconds":
		spec.ptr(key).warnIf(spec.ptr(key).numberOr(0) < 0, rule.InvalidValue, "is negative, and is taken as 1")
	case "imagePullSecrets":
		for secret := range spec.get(key).appliesByKey("name").items() {
			secret.warnIf(secret.get("name").isUnset(), noEffect, "has no name")
		}
	case "activeDeadlineSeconds":
		spec.ptr(key).between(1, math.MaxInt32)
	case "preemptionPolicy":
		spec.ptr(key).enum("PreemptLowerPriority", "Never")
	case "securityContext":
		podSecurityContext(spec.ptr(key), spec)
	case "shareProcessNamespace":
		spec.get(key).forbiddenIf(spec.get("hostPID").isTrue(), "with hostPID")
	case "hostUsers":
		userNamespace(spec)
	case "affinity":
		affinity(spec.ptr(key))
	case "tolerations":
		spec.get(key).each(toleration)
	case "topologySpreadConstraints":
		spreadConstraints(spec.get(key))
	case "hostAliases":
		for alias := range spec.get(key).appliesByKey("ip").items() {
			alias.get("ip").required().check(address)
			alias.get("hostnames").eachIs(subdomain)
		}
	case "readinessGates":
		spec.get(key).each(func(gate field) { gate.get("conditionType").required().is(qualifiedName) })
	case "schedulingGates":
		spec.get(key).since(27).unique("name").each(func(gate field) { gate.get("name").required().is(qualifiedName) })
	case "os":
		spec.ptr(key).since(24).needs("name").get("name").enum("linux", "windows")
		operatingSystem(spec.since(24))
	case "resources":
		podResources(spec.ptr(key).behind(gate.PodLevelResources), spec)
	case "overhead":
		resourceList(spec.get(key))
		pagesNeedMore(spec.get(key))
	case "ephemeralContainers":
		spec.get(key).forbiddenIf(true, "when a Pod is created")
	}
}

func dnsConfig(config field) {
	config.get("nameservers").maxItems(3).each(address)
	searches, size := config.get("searches").maxItems(32), -1
	for search := range searches.items() {
		size += len(search.text()) + len(" ")
		// Since 1.33 a domain may have underscores, or be a lone dot.
		domain := strings.ReplaceAll(strings.TrimSuffix(search.text(), "."), "_", "x")
		search.invalidIf(search.text() != "." && !isSubdomain(domain), "must be a DNS name")
	}
	searches.invalidIf(size > 2048, "must have at most 2048 characters in all")
	config.get("options").each(func(option field) { option.needs("name") })
}
