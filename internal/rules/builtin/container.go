package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func container(c field, scope *podScope, isInit bool) {
	c.get("name").required().is(dnsLabel).distinct(&scope.containers)
	c.get("image").required()
	runsOnce := isInit && !isSidecar(c)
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
			restartPolicy(entry, scope.spec, isInit)
		case "restartPolicyRules":
			restartRules(c.get(key).behind(gate.ContainerRestartRules), c)
		case "ports":
			containerPorts(entry, scope)
		case "env":
			entry.each(func(env field) { envVar(env, scope.spec) })
			repeatedEnv(entry)
		case "envFrom":
			entry.each(envSource)
		case "resources":
			resources(entry, scope)
		case "resizePolicy":
			for policy := range entry.since(33).unique("resourceName").items() {
				policy.get("resourceName").required().enum("cpu", "memory")
				restart := policy.get("restartPolicy").required().enum("NotRequired", "RestartContainer")
				restart.forbiddenIf(restart.text() == "RestartContainer" && scope.spec.get("restartPolicy").text() == "Never", "in a Pod that never restarts")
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
			containerSecurityContext(entry, scope.spec)
			scope.hasWindowsOptions = scope.hasWindowsOptions || entry.ptr("windowsOptions").isSet()
		case "livenessProbe", "readinessProbe", "startupProbe":
			probe(entry.forbiddenIf(runsOnce, "in an init container that is no sidecar"), c)
		case "lifecycle":
			entry.forbiddenIf(runsOnce, "in an init container that is no sidecar")
			hook(entry.ptr("postStart"), c, scope.spec)
			hook(entry.ptr("preStop"), c, scope.spec)
			stopSignal(entry.ptr("stopSignal").behind(gate.ContainerStopSignals), scope.spec)
		}
	}
}

func isSidecar(c field) bool {
	return c.isOn(gate.SidecarContainers) && strings.EqualFold(c.ptr("restartPolicy").text(), "Always")
}

func restartPolicy(policy, spec field, isInit bool) {
	kind := policy.subject.Kind
	isNeededByPod := (kind == "Job" || kind == "CronJob") && spec.get("restartPolicy").isUnset()
	switch {
	case !isInit && (isNeededByPod || !policy.isOn(gate.ContainerRestartRules)):
		misplacedRestartPolicy(policy, spec, isNeededByPod)
	case policy.isOn(gate.ContainerRestartRules):
		policy.enum("Always", "OnFailure", "Never")
	case policy.isOn(gate.SidecarContainers):
		// 1.34 takes any, though the gate is off.
		policy.before(34).enum("Always")
	}
}

func misplacedRestartPolicy(policy, spec field, isNeededByPod bool) {
	f := policy.report(conflict, policy.shown()+" stands in a container; it belongs under the Pod's spec")
	isRefused := policy.isOn(gate.SidecarContainers) && policy.subject.Release < 34
	if !isRefused && !isNeededByPod {
		f.Rule, f.Severity = noEffect, rule.Warning
	}
	if spec.node.Get("restartPolicy") != nil {
		f.Remove(rule.Unsafe)
		return
	}

	// It would hold for the other containers too, and a workload that keeps its Pods running takes only Always.
	mayEnd := isNeededByPod || policy.subject.Kind == "Pod"
	f.Home = spec.node
	if mayEnd || policy.text() == "Always" {
		isAlone := spec.get("containers").count() == 1
		f.Repair(rule.SafeIf(isAlone && f.Severity == rule.Error), "move it under the Pod's spec", edit.Move(policy.node, spec.node, "restartPolicy"))
	}
}

func restartRules(rules, c field) {
	c.ptr("restartPolicy").requiredIf(rules.isSet(), "with restartPolicyRules")
	for r := range rules.maxItems(20).items() {
		action := r.get("action").required().enum("Restart", "RestartAllContainers")
		action.when(!c.isOn(gate.RestartAllContainers)).enum("Restart")
		codes := r.ptr("exitCodes").required().needs("operator")
		codes.get("operator").enum("In", "NotIn")
		codes.get("values").maxItems(255)
	}
}

func stopSignal(signal, spec field) {
	system := spec.at("os", "name")
	signal.forbiddenIf(system.isUnset(), "without os.name")
	signal.when(system.text() == "windows").enum("SIGKILL", "SIGTERM")
	signal.invalidIf(!strings.HasPrefix(signal.text(), "SIG"), "must be a signal, such as SIGTERM")
}

func protocol(f field) { f.enum("TCP", "UDP", "SCTP") }

func containerPorts(ports field, scope *podScope) {
	var seen, numbers names
	for port := range ports.items() {
		name := port.get("name").is(portName)
		name.warnIf(!seen.has(name.text()) && !scope.portNames.add(name.text()), rule.DuplicateItem, "is another container's too, and a Service uses only the first")
		name.distinct(&seen)
		protocol(port.get("protocol"))
		number, host := port.get("containerPort").required().port(), port.get("hostPort").port()
		identity := number.text() + "/" + port.get("protocol").textOr("TCP")
		isRepeated := !numbers.add(identity)
		number.warnIf(isRepeated, rule.DuplicateItem, twice)
		if !host.isSet() && scope.hostNetwork {
			host = number.when(port.subject.Kind == "Pod" || !port.atLeast(28))
		}
		number.warnIf(!scope.portNumbers.add(identity) && !isRepeated && !host.isSet(), rule.DuplicateItem, "is another container's too, and only one can listen on it")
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
	name.when(name.isSet()).fail(reference, "is none of the Pod's volumes")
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
		for device := range c.get("volumeDevices").items() {
			mount.get("name").conflictIf(device.get("name").text() == mount.get("name").text(), "is in volumeDevices too")
			mount.get("mountPath").conflictIf(device.get("devicePath").text() == mount.get("mountPath").text(), "is a devicePath too")
		}
		sub := mount.get("subPath").is(subPath)
		mount.get("subPathExpr").is(subPath).forbiddenIf(sub.isSet(), "together with subPath")
		if propagation := mount.ptr("mountPropagation").enum("None", "HostToContainer", "Bidirectional"); propagation.text() == "Bidirectional" {
			propagation.forbiddenIf(c.get("securityContext").get("privileged").isUnset(), "unless the container is privileged")
		}
		recursive := mount.ptr("recursiveReadOnly").since(31).enum("Disabled", "IfPossible", "Enabled")
		recursive.forbiddenIf(recursive.text() != "Disabled" && mount.get("readOnly").isUnset(), "unless readOnly is true")
		recursive.forbiddenIf(recursive.text() != "Disabled" && mount.ptr("mountPropagation").textOr("None") != "None", "with a mountPropagation")
	}
}

func probe(p, c field) {
	handler(p.exactlyOne("exec", "httpGet", "tcpSocket", "grpc"), c)
	p.ptr("grpc").since(24).needs("port").get("port").port()
	for _, key := range [...]string{"initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"} {
		p.get(key).notNegative()
	}
	readiness := p.node.Name() == "readinessProbe"
	p.get("successThreshold").when(!readiness).between(1, 1)
	p.ptr("terminationGracePeriodSeconds").since(25).positive().forbiddenIf(readiness, "in a readiness probe")
}

func hook(h, c, spec field) {
	if !h.isSet() {
		return
	}
	handler(h.atLeastOne("exec", "httpGet", "tcpSocket", "sleep").atMostOne("exec", "httpGet", "tcpSocket"), c)
	sleep := h.since(30).atMostOne("exec", "httpGet", "tcpSocket", "sleep").ptr("sleep")
	sleep.when(sleep.isSet()).get("seconds").before(33).required()
	const defaultGrace = 30
	grace := spec.ptr("terminationGracePeriodSeconds").numberOr(defaultGrace)
	seconds := sleep.get("seconds").notNegative()
	seconds.conflictIf(seconds.numberOr(0) > max(grace, 1) || grace == 0, "is longer than terminationGracePeriodSeconds, which is 30 by default")
}

func handler(h, c field) {
	h.ptr("exec").needs("command")
	ownPort(h.ptr("tcpSocket").needs("port").get("port").portOrName(), c)
	if get := h.ptr("httpGet"); get.isSet() {
		ownPort(get.get("port").required().portOrName(), c)
		get.get("scheme").enum("HTTP", "HTTPS")
		get.get("httpHeaders").each(func(header field) { header.get("name").required().is(headerName) })
	}
}

// ownPort warns of a name that the kubelet will not find, since it looks in that one container.
func ownPort(port, c field) {
	if !port.isString() || !portName.matches(port.text()) {
		return
	}
	for declared := range c.get("ports").items() {
		if declared.get("name").text() == port.text() {
			return
		}
	}
	port.warn(rule.DeadName, "is the name of none of this container's ports")
}

// repeatedEnv tells a name that replaces an earlier one from one that builds on it, as PATH=$(PATH):/opt does.
func repeatedEnv(env field) {
	var seen names
	for item := range env.items() {
		name := item.get("name")
		switch {
		case name.text() == "" || seen.add(name.text()):
		case strings.Contains(item.get("value").text(), "$("+name.text()+")"):
			name.warn(rule.DuplicateItem, twice)
		default:
			name.warn(rule.DuplicateItem, "is there twice: this one wins, and a later apply or upgrade may fail or lose both")
		}
	}
}
