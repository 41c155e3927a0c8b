package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
)

func podSecurityContext(context, spec field) {
	sharedSecurity(context)
	context.ptr("fsGroup").id()
	context.get("supplementalGroups").each(func(group field) { group.id() })
	context.ptr("fsGroupChangePolicy").enum("OnRootMismatch", "Always")
	context.ptr("supplementalGroupsPolicy").since(33).enum("Merge", "Strict")
	change := context.ptr("seLinuxChangePolicy").since(33).enum("Recursive", "MountOption")
	change.when(!context.isOn(gate.SELinuxMount)).enum("Recursive")
	for sysctl := range context.get("sysctls").unique("name").items() {
		name := sysctl.get("name").required().is(sysctlName)
		dotted := strings.ReplaceAll(name.text(), "/", ".")
		name.since(29).forbiddenIf(strings.HasPrefix(dotted, "net.") && spec.get("hostNetwork").isTrue(), "with hostNetwork")
		name.since(29).forbiddenIf(isIPCSysctl(dotted) && spec.get("hostIPC").isTrue(), "with hostIPC")
	}
}

func isIPCSysctl(name string) bool {
	return strings.HasPrefix(name, "fs.mqueue.") || slices.Contains([]string{
		"kernel.sem", "kernel.shm", "kernel.shmall", "kernel.shmmax", "kernel.shmmni", "kernel.shm_rmid_forced",
		"kernel.msg", "kernel.msgmax", "kernel.msgmnb", "kernel.msgmni",
	}, name)
}

var sysctlName = &format{"the name of a kernel parameter, such as net.core.somaxconn", func(s string) bool {
	for part := range strings.SplitSeq(strings.ReplaceAll(s, "/", "."), ".") {
		if !isWord(part, lower|digit, dash|punctuation) {
			return false
		}
	}
	return len(s) <= 253
}}

func containerSecurityContext(context, spec field) {
	sharedSecurity(context)
	mount := context.ptr("procMount").since(33).enum("Default", "Unmasked")
	mount.forbiddenIf(mount.text() == "Unmasked" && !spec.ptr("hostUsers").isFalse(), "unless hostUsers is false")
	if escalation := context.ptr("allowPrivilegeEscalation"); escalation.isFalse() {
		escalation.forbiddenIf(context.get("privileged").isTrue(), "with privileged")
		escalation.forbiddenIf(context.get("capabilities").get("add").has("CAP_SYS_ADMIN"), "with CAP_SYS_ADMIN")
	}
}

// sharedSecurity has the settings that both Pods and containers have.
func sharedSecurity(context field) {
	context.ptr("runAsUser").id()
	context.ptr("runAsGroup").id()
	context.ptr("seccompProfile").check(func(profile field) { securityProfile(profile).is(subPath) })
	context.ptr("appArmorProfile").since(30).check(func(profile field) {
		name := securityProfile(profile).maxLength(4095)
		name.invalidIf(name.text() == "" || strings.TrimSpace(name.text()) != name.text(), "must be a name with no space at its ends")
	})
	context.ptr("windowsOptions").check(windowsOptions)
}

func securityProfile(profile field) (localhostProfile field) {
	kind := profile.get("type").required().enum("Localhost", "RuntimeDefault", "Unconfined")
	return profile.ptr("localhostProfile").when(kind.isSet()).onlyIf(strings.EqualFold(kind.text(), "Localhost"), "type is Localhost")
}

func userNamespace(spec field) {
	if !spec.ptr("hostUsers").since(33).isFalse() {
		return
	}
	const reason = "when hostUsers is false"
	spec.get("hostNetwork").forbiddenIf(!spec.isOn(gate.UserNamespacesHostNetworkSupport), reason)
	spec.get("hostPID").forbiddenIf(true, reason)
	spec.get("hostIPC").forbiddenIf(true, reason)
	for c := range containersOf(spec) {
		c.get("volumeDevices").since(34).forbiddenIf(true, reason)
	}
}
