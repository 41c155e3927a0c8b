package builtin

import (
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/gate"
)

func operatingSystem(spec field) {
	const reason = "on this operating system"
	podKeys, containerKeys := []string{"windowsOptions"}, []string{"windowsOptions"}
	switch spec.get("os").get("name").text() {
	case "linux":
	case "windows":
		shared := []string{"seLinuxOptions", "seccompProfile", "runAsUser", "runAsGroup"}
		podKeys = append([]string{"fsGroup", "fsGroupChangePolicy", "supplementalGroups"}, shared...)
		containerKeys = append([]string{"capabilities", "readOnlyRootFilesystem", "privileged", "allowPrivilegeEscalation"}, shared...)
		if spec.atLeast(33) {
			podKeys = append(podKeys, "appArmorProfile", "supplementalGroupsPolicy", "seLinuxChangePolicy")
			containerKeys = append(containerKeys, "appArmorProfile", "procMount")
		}
		spec.at("securityContext", "sysctls").forbiddenIf(true, reason)
		spec.get("hostPID").forbiddenIf(true, reason)
		spec.get("hostIPC").forbiddenIf(true, reason)
		spec.ptr("shareProcessNamespace").forbiddenIf(true, reason)
		spec.ptr("hostUsers").since(33).forbiddenIf(true, reason)
		spec.ptr("resources").behind(gate.PodLevelResources).forbiddenIf(true, reason)
	default:
		return
	}
	forbid := func(holder field, keys []string) {
		for _, key := range keys {
			holder.ptr("securityContext").ptr(key).forbiddenIf(true, reason)
		}
	}
	forbid(spec, podKeys)
	for c := range containersOf(spec) {
		forbid(c, containerKeys)
	}
}

func windowsOptions(options field) {
	options.ptr("gmsaCredentialSpecName").is(subdomain)
	credentials := options.ptr("gmsaCredentialSpec").maxLength(64 << 10)
	credentials.invalidIf(credentials.text() == "", "must not be empty")
	options.ptr("runAsUserName").is(windowsUser)
}

var windowsUser = &format{`a Windows user, such as ContainerUser or DOMAIN\user`, func(s string) bool {
	domain, user, hasDomain := strings.Cut(s, `\`)
	if !hasDomain {
		domain, user = "", s
	}
	isUser := strings.Trim(user, ". ") != "" && len(user) <= 104 && !strings.ContainsAny(user, `"/\:;|=,+*?<>@[]`)
	return isUser && !strings.ContainsFunc(s, unicode.IsControl) && (!hasDomain || isWindowsDomain(domain))
}}

func isWindowsDomain(domain string) bool {
	isNetBIOS := domain != "" && len(domain) <= 15 && domain[0] != '.' && !strings.ContainsAny(domain, `\/:*?"<>|`)
	isDNSName := len(domain) < 256 && allParts(strings.ToLower(domain), isLabel)
	return isNetBIOS || isDNSName
}

// hostProcesses is for a Pod that has windowsOptions somewhere. All of its containers are such processes, or none.
func hostProcesses(spec field) {
	setting := func(holder field) field {
		return holder.ptr("securityContext").ptr("windowsOptions").ptr("hostProcess")
	}
	ofPod := setting(spec)
	var first field
	hasOthers := false
	for c := range containersOf(spec) {
		own := setting(c)
		own.conflictIf(ofPod.isSet() && own.isTrue() != ofPod.isTrue(), "must equal that of the Pod")
		if !own.isSet() {
			own = ofPod
		}
		if !own.isTrue() {
			hasOthers = true
		} else if !first.isSet() {
			first = own
		}
	}
	if first.isSet() {
		first.conflictIf(hasOthers, "must hold for all containers of the Pod, or for none")
		first.forbiddenIf(!spec.get("hostNetwork").isTrue(), "without hostNetwork")
	}
}
