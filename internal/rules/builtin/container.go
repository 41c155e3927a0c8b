package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func container(c field, scope *podScope, isInit bool) {
	c.get("name").required().is(dnsLabel).distinct(&scope.containers)
	c.get("image").required()
	runsOnce := isInit && (!c.atLeast(29) || !strings.EqualFold(c.ptr("restartPolicy").text(), "Always"))
	for entry := range c.entries() {
		if !entry.node.IsSet() {
			continue
		}
		switch key := entry.node.Name(); key {
		case "imagePullPolicy":
			c.get(key).enum("Always", "IfNotPresent", "Never")
		case "terminationMessagePolicy":
			c.get(key).enum("File", "FallbackToLogsOnError")
		case "restartPolicy":
			entry.since(29).before(34).forbiddenIf(!isInit, "outside an init container").enum("Always")
			entry.since(35).enum("Always", "OnFailure", "Never")
		case "ports":
			containerPorts(entry, scope)
		case "env":
			entry.each(envVar)
			repeatedEnv(entry)
		case "envFrom":
			entry.each(envSource)
		case "resources":
			resources(entry, scope)
		case "resizePolicy":
			for policy := range entry.since(33).unique("resourceName").items() {
				policy.get("resourceName").required().enum("cpu", "memory")
				policy.get("restartPolicy").enum("NotRequired", "RestartContainer")
			}
		case "volumeMounts":
			volumeMounts(entry, c, scope)
		case "volumeDevices":
			for device := range entry.unique("name").unique("devicePath").items() {
				volumeName(device, scope)
				if name := device.get("name"); name.isString() && !scope.blockVolumes.has(name.text()) {
					name.fail(reference, "must be a volume with a claim")
				}
				device.get("devicePath").required().is(noBackstep)
			}
		case "securityContext":
			containerSecurityContext(entry)
		case "livenessProbe", "readinessProbe", "startupProbe":
			probe(entry.forbiddenIf(runsOnce, "in an init container that is no sidecar"))
		case "lifecycle":
			entry.forbiddenIf(runsOnce, "in an init container that is no sidecar")
			entry.ptr("postStart").check(hook)
			entry.ptr("preStop").check(hook)
		}
	}
}

func protocol(f field) { f.enum("TCP", "UDP", "SCTP") }

func containerPorts(ports field, scope *podScope) {
	var seen names
	for port := range ports.items() {
		port.get("name").is(portName).distinct(&seen)
		protocol(port.get("protocol"))
		number, host := port.get("containerPort").required().port(), port.get("hostPort").port()
		if !host.isSet() {
			continue
		}
		host.distinctBy(&scope.hostPorts, "number and protocol", port.get("protocol").textOr("TCP"), port.get("hostIP").text(), host.text())
		if scope.hostNetwork && number.text() != host.text() && ports.node.Parent.Parent.Name() == "containers" {
			host.fail(conflict, "must equal containerPort when hostNetwork is true")
		}
	}
}

func envNameFormat(f field) *format {
	if f.atLeast(32) {
		return envName
	}
	return strictEnvName
}

func envVar(env field) {
	env.get("name").required().is(envNameFormat(env))
	from := env.ptr("valueFrom")
	if !from.isSet() {
		return
	}
	from.atLeastOne("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef")
	from.atMostOne("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef")
	from.forbiddenIf(env.get("value").isSet(), "together with value")
	from.ptr("fieldRef").check(func(ref field) {
		fieldRef(ref, "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
			"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	})
	from.ptr("resourceFieldRef").check(resourceFieldRef)
	from.ptr("configMapKeyRef").check(keyRef)
	from.ptr("secretKeyRef").check(keyRef)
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

func volumeName(use field, scope *podScope) {
	if name := use.get("name").required(); name.isString() && !scope.volumes.has(name.text()) {
		name.fail(reference, "is none of the Pod's volumes")
	}
}

func volumeMounts(mounts, c field, scope *podScope) {
	var paths names
	for mount := range mounts.items() {
		volumeName(mount, scope)
		mount.get("mountPath").required().distinct(&paths)
		sub := mount.get("subPath").is(subPath)
		mount.get("subPathExpr").is(subPath).forbiddenIf(sub.isSet(), "together with subPath")
		if propagation := mount.ptr("mountPropagation").enum("None", "HostToContainer", "Bidirectional"); propagation.text() == "Bidirectional" {
			propagation.forbiddenIf(c.get("securityContext").get("privileged").isUnset(), "unless the container is privileged")
		}
		recursive := mount.ptr("recursiveReadOnly").since(31).enum("Disabled", "IfPossible", "Enabled")
		recursive.forbiddenIf(recursive.text() != "Disabled" && mount.get("readOnly").isUnset(), "unless readOnly is true")
	}
}

func containerSecurityContext(context field) {
	sharedSecurity(context)
	context.ptr("procMount").since(33).enum("Default", "Unmasked")
	if escalation := context.ptr("allowPrivilegeEscalation"); escalation.isFalse() {
		escalation.forbiddenIf(context.get("privileged").isTrue(), "with privileged")
		escalation.forbiddenIf(context.get("capabilities").get("add").has("CAP_SYS_ADMIN"), "with CAP_SYS_ADMIN")
	}
}

func probe(p field) {
	handler(p.exactlyOne("exec", "httpGet", "tcpSocket", "grpc"))
	p.ptr("grpc").since(24).needs("port").get("port").port()
	for _, key := range [...]string{"initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"} {
		p.get(key).notNegative()
	}
	readiness := p.node.Name() == "readinessProbe"
	p.get("successThreshold").when(!readiness).between(1, 1)
	p.ptr("terminationGracePeriodSeconds").since(25).positive().forbiddenIf(readiness, "in a readiness probe")
}

func hook(h field) {
	handler(h.atLeastOne("exec", "httpGet", "tcpSocket", "sleep").atMostOne("exec", "httpGet", "tcpSocket"))
	h.since(30).atMostOne("exec", "httpGet", "tcpSocket", "sleep").ptr("sleep").get("seconds").notNegative()
}

func handler(h field) {
	h.ptr("exec").needs("command")
	h.ptr("tcpSocket").needs("port").get("port").portOrName()
	if get := h.ptr("httpGet"); get.isSet() {
		get.get("port").required().portOrName()
		get.get("scheme").enum("HTTP", "HTTPS")
		get.get("httpHeaders").each(func(header field) { header.get("name").required().is(headerName) })
	}
}

func resources(r field, scope *podScope) {
	limits, requests := r.get("limits"), r.get("requests")
	resourceList(limits)
	resourceList(requests)
	findLimit := limits.value().Finder()
	for request := range requests.entries() {
		name := request.node.Name()
		limit := r.with(findLimit.Get(name))
		request.notAbove(limit, "its limit")
		if isExtendedResource(name) || strings.HasPrefix(name, "hugepages-") {
			request.forbiddenIf(!limit.isSet(), "without an equal limit")
			limit.notAbove(request, "the request, which it must equal:")
		}
	}
	for claim := range r.get("claims").since(34).items() {
		if name := claim.get("name").required(); name.isString() && !scope.claims.has(name.text()) {
			name.fail(reference, "is none of the Pod's resourceClaims")
		}
	}
}

func isExtendedResource(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
}

var containerResource = &format{"cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain", func(s string) bool {
	return s == "cpu" || s == "memory" || s == "ephemeral-storage" || isQualifiedName(s) && (strings.HasPrefix(s, "hugepages-") || strings.Contains(s, "/"))
}}

func resourceList(list field) {
	for amount := range list.entries() {
		amount.key().is(containerResource)
		amount.notNegativeQuantity()
		if isExtendedResource(amount.node.Name()) {
			wholeQuantity(amount)
		}
	}
}

func wholeQuantity(f field) {
	q, _ := f.quantity()
	f.invalidIf(q.MilliValue()%1000 != 0, "must be a whole number")
}

// repeatedEnv warns of a name that replaces an earlier one, unless it builds on that, as PATH=$(PATH):/opt does.
func repeatedEnv(env field) {
	var seen names
	for item := range env.items() {
		name := item.get("name")
		isRepeated := name.text() != "" && !seen.add(name.text())
		if isRepeated && !strings.Contains(item.get("value").text(), "$("+name.text()+")") {
			env.subject.AsWarnings(func() {
				name.fail(rule.DuplicateItem, "is there twice: this one wins, and a later apply or upgrade may fail or lose both")
			})
		}
	}
}
