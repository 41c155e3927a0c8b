package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func envNameFormat(f field) *format {
	if f.isOn(gate.RelaxedEnvironmentVariables) {
		return envName
	}
	return strictEnvName
}

func envVar(env, spec field) {
	env.get("name").required().is(envNameFormat(env))
	from := env.ptr("valueFrom")
	if !from.isSet() {
		return
	}
	if from.isOn(gate.EnvFiles) {
		from.exactlyOne("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef")
		from.ptr("fileKeyRef").check(func(ref field) { fileKeyRef(ref, spec) })
	} else {
		from.exactlyOne("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef")
	}
	from.forbiddenIf(env.get("value").isSet(), "together with value")
	from.ptr("fieldRef").check(func(ref field) {
		fieldRef(ref, "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
			"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	})
	from.ptr("resourceFieldRef").check(resourceFieldRef)
	from.ptr("configMapKeyRef").check(keyRef)
	from.ptr("secretKeyRef").check(keyRef)
}

// repeatedEnv tells a name that replaces an earlier one from one that builds on it, as PATH=$(PATH):/opt does.
func repeatedEnv(env field) {
	var seen names
	for item := range env.items() {
		name := item.get("name")
		isNew := seen.add(name.text())
		switch {
		case name.text() == "" || isNew:
		case strings.Contains(item.get("value").text(), "$("+name.text()+")"), env.subject.Deployer.AppliesOnServer(env.subject.Node):
			name.repeatedIf(true)
		default:
			name.warn(rule.DuplicateItem, "is there twice: this one wins, and a later apply or upgrade may fail or lose both")
		}
	}
}

func fileKeyRef(ref, spec field) {
	ref.needs("key", "path", "volumeName").get("key").is(envName)
	ref.get("path").is(noBackstep)
	name := ref.get("volumeName").is(dnsLabel)
	for v := range spec.get("volumes").items() {
		if v.get("name").text() == name.text() {
			name.conflictIf(v.ptr("emptyDir").isUnset() && v.count() > 1, "must be an emptyDir")
			return
		}
	}
	name.when(name.isSet()).fail(rule.Reference, "is none of the Pod's volumes")
}

func keyRef(ref field) {
	ref.get("name").required().is(subdomain)
	ref.get("key").required().is(dataKey)
}

func fieldRef(ref field, paths ...string) {
	ref.get("apiVersion").enum("v1")
	path := ref.get("fieldPath").required()
	base, key, subscripted := strings.Cut(path.text(), "['")
	key, closed := strings.CutSuffix(key, "']")
	switch {
	case subscripted && closed && base == "metadata.labels":
		path.invalidIf(!isQualifiedName(key), "must name a valid label")
	case subscripted && closed && base == "metadata.annotations":
		path.invalidIf(!annotationKey.matches(key), "must name a valid annotation")
	case path.text() != "spec.host" || !slices.Contains(paths, "spec.nodeName"): // an old name for it
		path.enum(paths...)
	}
}

func resourceFieldRef(ref field) {
	resource := ref.get("resource").required()
	if _, name, _ := strings.Cut(resource.text(), "."); !strings.HasPrefix(name, "hugepages-") {
		resource.enum("limits.cpu", "limits.memory", "limits.ephemeral-storage", "requests.cpu", "requests.memory", "requests.ephemeral-storage")
	}
	divisors := []string{"0", "1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	if strings.HasSuffix(resource.text(), ".cpu") {
		divisors = []string{"0", "1", "1m"}
	}
	if divisor, ok := ref.ptr("divisor").quantity(); ok {
		ref.ptr("divisor").invalidIf(!slices.Contains(divisors, divisor.String()), "must be one unit, such as 1m for cpu or 1Mi for memory")
	}
}

func envSource(source field) {
	source.exactlyOne("configMapRef", "secretRef").get("prefix").is(envNameFormat(source))
	for _, key := range [...]string{"configMapRef", "secretRef"} {
		name := source.ptr(key).needs("name").get("name")
		// The server checks this one as a prefix, which may end in a dash.
		name.when(!strings.HasSuffix(name.text(), "-")).is(subdomain)
	}
}
