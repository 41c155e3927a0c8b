package builtin

import (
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
			resizePolicies(entry.since(33), scope.spec)
		case "volumeMounts":
			volumeMounts(entry, c, scope)
		case "volumeDevices":
			volumeDevices(entry, scope)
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

func resizePolicies(policies, spec field) {
	for policy := range policies.unique("resourceName").items() {
		policy.get("resourceName").required().enum("cpu", "memory")
		restart := policy.get("restartPolicy").required().enum("NotRequired", "RestartContainer")
		neverRestarts := spec.get("restartPolicy").text() == "Never"
		restart.forbiddenIf(restart.text() == "RestartContainer" && neverRestarts, "in a Pod that never restarts")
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

func protocol(f field) { f.enum("TCP", "UDP", "SCTP") }

func containerPorts(ports field, scope *podScope) {
	var seen, numbers names
	for port := range ports.items() {
		name := port.get("name").is(portName)
		if !seen.has(name.text()) {
			isNewInPod := scope.portNames.add(name.text())
			name.warnIf(!isNewInPod, rule.DuplicateItem, "is another container's too, and a Service uses only the first")
		}
		name.distinct(&seen)
		protocol(port.get("protocol"))
		number := port.get("containerPort").required().port()
		host := port.get("hostPort").port()
		identity := number.text() + "/" + port.get("protocol").textOr(defaultText("ContainerPort", "protocol"))
		isRepeated := !numbers.add(identity)
		number.repeatedIf(isRepeated)
		if !host.isSet() && scope.hostNetwork {
			host = number.when(port.subject.Kind == "Pod" || !port.atLeast(28))
		}
		isNewInPod := scope.portNumbers.add(identity)
		if !host.isSet() {
			number.warnIf(!isNewInPod && !isRepeated, rule.DuplicateItem, "is another container's too, and only one can listen on it")
			continue
		}
		host.distinctBy(&scope.hostPorts, "number and protocol", port.get("protocol").textOr(defaultText("ContainerPort", "protocol")), port.get("hostIP").text(), host.text())
		if scope.hostNetwork && number.text() != host.text() && ports.node.Parent.Parent.Name() == "containers" {
			host.fail(conflict, "must equal containerPort when hostNetwork is true")
		}
	}
}
