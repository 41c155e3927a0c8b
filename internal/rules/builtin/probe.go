package builtin

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func probe(p, c field) {
	handler(p.exactlyOne("exec", "httpGet", "tcpSocket", "grpc"), c)
	p.ptr("grpc").since(24).needs("port").get("port").port()
	for _, key := range [...]string{"initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"} {
		p.get(key).notNegative()
	}
	readiness := p.node.Name() == "readinessProbe"
	if fault := p.get("successThreshold").when(!readiness).between(1, 1).fault(rule.InvalidValue); fault != nil {
		fault.Replace(rule.Unsafe, "1")
	}
	p.ptr("terminationGracePeriodSeconds").since(25).positive().forbiddenIf(readiness, "in a readiness probe")
}

func hook(h, c, spec field) {
	if !h.isSet() {
		return
	}
	h.atLeastOne("exec", "httpGet", "tcpSocket", "sleep").atMostOne("exec", "httpGet", "tcpSocket")
	handler(h, c)
	sleep := h.since(30).atMostOne("exec", "httpGet", "tcpSocket", "sleep").ptr("sleep")
	sleep.when(sleep.isSet()).get("seconds").before(33).required()
	grace := spec.ptr("terminationGracePeriodSeconds").numberOr(defaultNumber("PodSpec", "terminationGracePeriodSeconds"))
	seconds := sleep.get("seconds").notNegative()
	seconds.conflictIf(seconds.numberOr(0) > max(grace, 1) || grace == 0, "is longer than terminationGracePeriodSeconds, which is 30 by default")
}

func stopSignal(signal, spec field) {
	system := spec.at("os", "name")
	signal.forbiddenIf(system.isUnset(), "without os.name")
	signal.when(system.text() == "windows").enum("SIGKILL", "SIGTERM")
	signal.invalidIf(!strings.HasPrefix(signal.text(), "SIG"), "must be a signal, such as SIGTERM")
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
	ports := c.get("ports")
	for declared := range ports.items() {
		if declared.get("name").text() == port.text() {
			return
		}
	}
	port.warn(rule.DeadName, "is the name of none of this container's ports")
	for only := range ports.when(ports.count() == 1).items() {
		if name := only.get("name").text(); portName.matches(name) {
			port.orWrite(rule.DeadName, rule.Unsafe, name)
		}
	}
}
