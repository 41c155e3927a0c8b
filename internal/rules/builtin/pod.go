package builtin

import (
	"math"
	"strings"
)

func pod(root field) {
	spec := root.get("spec")
	podSpec(spec, field{})
	for _, list := range [...]string{"containers", "initContainers"} {
		for container := range spec.get(list).items() {
			image := container.get("image")
			image.invalidIf(strings.TrimSpace(image.text()) != image.text(), "must have no space at its ends")
		}
	}
	spec.dict("overhead").forbiddenIf(spec.ptr("runtimeClassName").isUnset(), "without a runtimeClassName")
	spec.get("priority").forbiddenIf(spec.get("priorityClassName").isUnset(), "without a priorityClassName")
	spec.get("nodeName").since(27).forbiddenIf(spec.get("schedulingGates").isSet(), "with schedulingGates")
}

// podTemplate takes the claims of a StatefulSet, which become volumes.
func podTemplate(template, claims field) {
	metadata := template.get("metadata")
	labels(metadata.get("labels"))
	annotations(metadata.get("annotations"))
	podSpec(template.get("spec"), claims)
}

// podScope is what the containers of a Pod refer to, or share.
type podScope struct {
	volumes, blockVolumes, claims, containers, hostPorts names
	hostNetwork                                          bool
}

func podSpec(spec, claims field) {
	var scope podScope
	scope.hostNetwork = spec.get("hostNetwork").isTrue()
	var claimed names
	for claim := range claims.items() {
		name := claim.get("metadata").get("name").text()
		claimed.add(name)
		scope.volumes.add(name)
		scope.blockVolumes.add(name)
	}
	for v := range spec.get("volumes").items() {
		// A claim replaces the volume of its name.
		if name := v.get("name").required(); !claimed.has(name.text()) {
			name.is(dnsLabel).distinct(&scope.volumes)
			if source := volume(v); source == "persistentVolumeClaim" || source == "ephemeral" {
				scope.blockVolumes.add(name.text())
			}
		}
	}
	for claim := range spec.get("resourceClaims").items() {
		claim.get("name").since(34).required().is(dnsLabel).distinct(&scope.claims)
		claim.since(34).exactlyOne("resourceClaimName", "resourceClaimTemplateName")
	}
	for c := range spec.get("containers").required().items() {
		container(c, &scope, false)
	}
	for c := range spec.get("initContainers").items() {
		scope.hostPorts = names{} // they run one at a time
		container(c, &scope, true)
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
		labels(spec.get(key))
	case "serviceAccountName", "nodeName", "priorityClassName":
		spec.get(key).is(subdomain)
	case "serviceAccount":
		spec.get(key).when(spec.get("serviceAccountName").isUnset()).is(subdomain)
	case "runtimeClassName":
		spec.ptr(key).is(subdomain)
	case "hostname", "subdomain":
		spec.get(key).when(spec.subject.Kind != "StatefulSet").is(dnsLabel)
	case "activeDeadlineSeconds":
		spec.ptr(key).between(1, math.MaxInt32)
	case "preemptionPolicy":
		spec.ptr(key).enum("PreemptLowerPriority", "Never")
	case "securityContext":
		podSecurityContext(spec.ptr(key))
	case "shareProcessNamespace":
		spec.get(key).forbiddenIf(spec.get("hostPID").isTrue(), "with hostPID")
	case "hostUsers":
		for _, shared := range [...]string{"hostNetwork", "hostPID", "hostIPC"} {
			spec.get(shared).since(33).forbiddenIf(spec.ptr(key).isFalse(), "when hostUsers is false")
		}
	case "affinity":
		affinity(spec.ptr(key))
	case "tolerations":
		spec.get(key).each(toleration)
	case "topologySpreadConstraints":
		spreadConstraints(spec.get(key))
	case "hostAliases":
		for alias := range spec.get(key).items() {
			alias.get("ip").required().is(ipAddress)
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
		resources(spec.ptr(key).since(34), &podScope{})
	case "overhead":
		resourceList(spec.get(key))
	case "ephemeralContainers":
		spec.get(key).forbiddenIf(true, "when a Pod is created")
	}
}

func dnsConfig(config field) {
	config.get("nameservers").maxItems(3).eachIs(ipAddress)
	for search := range config.get("searches").maxItems(32).items() {
		// Since 1.33 a domain may have underscores, or be a lone dot.
		domain := strings.ReplaceAll(strings.TrimSuffix(search.text(), "."), "_", "x")
		search.invalidIf(search.text() != "." && !isSubdomain(domain), "must be a DNS name")
	}
	config.get("options").each(func(option field) { option.needs("name") })
}

func operatingSystem(spec field) {
	podKeys, containerKeys := []string{"windowsOptions"}, []string{"windowsOptions"}
	switch spec.get("os").get("name").text() {
	case "linux":
	case "windows":
		podKeys = []string{"seLinuxOptions", "seccompProfile", "fsGroup", "fsGroupChangePolicy", "runAsUser", "runAsGroup", "supplementalGroups"}
		containerKeys = []string{"seLinuxOptions", "seccompProfile", "capabilities", "readOnlyRootFilesystem", "privileged", "allowPrivilegeEscalation", "runAsUser", "runAsGroup"}
	default:
		return
	}
	forbid := func(holder field, keys []string) {
		for _, key := range keys {
			holder.ptr("securityContext").ptr(key).forbiddenIf(true, "on this operating system")
		}
	}
	forbid(spec, podKeys)
	spec.get("containers").each(func(c field) { forbid(c, containerKeys) })
	spec.get("initContainers").each(func(c field) { forbid(c, containerKeys) })
}

func podSecurityContext(context field) {
	sharedSecurity(context)
	context.ptr("fsGroup").id()
	context.get("supplementalGroups").each(func(group field) { group.id() })
	context.ptr("fsGroupChangePolicy").enum("OnRootMismatch", "Always")
	context.ptr("supplementalGroupsPolicy").since(33).enum("Merge", "Strict")
	context.ptr("seLinuxChangePolicy").since(33).enum("Recursive", "MountOption")
	context.get("sysctls").unique("name").each(func(sysctl field) { sysctl.get("name").required().is(sysctlName) })
}

var sysctlName = &format{"the name of a kernel parameter, such as net.core.somaxconn", func(s string) bool {
	for part := range strings.SplitSeq(strings.ReplaceAll(s, "/", "."), ".") {
		if !isWord(part, lower|digit, dash|punctuation) {
			return false
		}
	}
	return len(s) <= 253
}}

// sharedSecurity has the settings that both Pods and containers have.
func sharedSecurity(context field) {
	context.ptr("runAsUser").id()
	context.ptr("runAsGroup").id()
	context.ptr("seccompProfile").check(func(profile field) { securityProfile(profile).is(subPath) })
	context.ptr("appArmorProfile").since(30).check(func(profile field) {
		name := securityProfile(profile)
		name.invalidIf(name.text() == "" || strings.TrimSpace(name.text()) != name.text(), "must be a name with no space at its ends")
	})
}

func securityProfile(profile field) (localhostProfile field) {
	kind := profile.get("type").required().enum("Localhost", "RuntimeDefault", "Unconfined")
	return profile.ptr("localhostProfile").when(kind.isSet()).onlyIf(strings.EqualFold(kind.text(), "Localhost"), "type is Localhost")
}
