package builtin

import (
	"math"
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func ingress(root field) {
	spec := root.get("spec")
	spec.get("rules").requiredIf(!spec.ptr("defaultBackend").isSet(), "without a defaultBackend")
	spec.ptr("defaultBackend").check(ingressBackend)
	class := spec.ptr("ingressClassName").is(subdomain)
	annotation := root.at("metadata", "annotations").ptr("kubernetes.io/ingress.class")
	annotation.forbiddenIf(class.isSet() && annotation.text() != class.text(), "together with another ingressClassName")
	oldAnnotation(root.since(27).when(class.isUnset()), "kubernetes.io/ingress.class", "use spec.ingressClassName")
	for tls := range spec.get("tls").items() {
		tls.get("hosts").eachIs(wildcardHost)
		tls.get("secretName").is(subdomain)
	}
	for r := range spec.get("rules").items() {
		host := r.get("host").is(wildcardHost)
		host.invalidIf(ipAddress.matches(host.text()), "must be a DNS name, not an IP address")
		r.ptr("http").needs("paths").get("paths").each(ingressPath)
	}
}

func ingressPath(p field) {
	path := p.get("path")
	kind := p.ptr("pathType").required().enum("Exact", "Prefix", "ImplementationSpecific")
	if kind.text() == "Exact" || kind.text() == "Prefix" {
		text := path.required().orAdd("path", `"/"`).text()
		for _, part := range [...]string{"//", "/./", "/../", "%2f", "%2F"} {
			path.invalidIf(strings.Contains(text, part), "must not hold "+part)
		}
		path.invalidIf(strings.HasSuffix(text, "/.") || strings.HasSuffix(text, "/.."), "must not end in /. or /..")
	}
	if fault := path.is(absolutePath).fault(rule.InvalidValue); fault != nil && isPlainPath(path.text()) {
		fault.ReplaceString(rule.Unsafe, "/"+path.text())
	}
	ingressBackend(p.get("backend").required())
}

// isPlainPath tells one that only lacks its first slash from a pattern or a URL.
func isPlainPath(text string) bool {
	return text != "" && text[0] != '/' && consistsOf(strings.ReplaceAll(text, "/", ""), lower|upper|digit|dash)
}

func ingressBackend(backend field) {
	backend.exactlyOne("service", "resource")
	backend.ptr("resource").check(typedReference)
	service := backend.ptr("service").needs("name", "port")
	service.get("name").is(dnsLabel).when(!backend.isOn(gate.RelaxedServiceNames)).is(dns1035Label)
	port := service.get("port")
	name, number := port.get("name").is(portName), port.get("number").port()
	name.forbiddenIf(number.isSet(), "together with number")
	if port.isSet() && name.isUnset() && number.isUnset() {
		port.fail(rule.Required, "needs name or number")
	}
}

func typedReference(ref field) {
	ref.ptr("apiGroup").is(subdomain)
	ref.get("kind").required().is(pathSegment)
	ref.get("name").required().is(pathSegment)
}

func ingressClass(root field) {
	spec := root.get("spec")
	spec.get("controller").required().maxLength(250).is(domainPath)
	spec.ptr("parameters").check(func(parameters field) {
		typedReference(parameters)
		scope := parameters.ptr("scope").enum("Cluster", "Namespace")
		parameters.ptr("namespace").is(dnsLabel).onlyIf(strings.EqualFold(scope.text(), "Namespace"), "scope is Namespace")
	})
}

func networkPolicy(root field) {
	spec := root.get("spec")
	labelSelector(spec.get("podSelector"))
	spec.get("policyTypes").maxItems(2).eachOf("Ingress", "Egress")
	policyRules(spec.get("ingress"), "from")
	policyRules(spec.get("egress"), "to")
}

func policyRules(rules field, peersKey string) {
	for r := range rules.items() {
		r.get("ports").each(policyPort)
		r.get(peersKey).each(policyPeer)
	}
}

func policyPort(p field) {
	protocol(p.ptr("protocol"))
	port := p.ptr("port").portOrName()
	first, numeric := port.number()
	isNamed := port.isString() && portName.matches(port.text())
	end := p.ptr("endPort").forbiddenIf(port.isUnset() || isNamed, "without a numeric port")
	end.when(numeric).between(first, math.MaxUint16)
}

func policyPeer(peer field) {
	peer.atLeastOne("podSelector", "namespaceSelector", "ipBlock")
	peer.atMostOne("podSelector", "ipBlock").atMostOne("namespaceSelector", "ipBlock")
	labelSelector(peer.ptr("podSelector"))
	labelSelector(peer.ptr("namespaceSelector"))
	block := peer.ptr("ipBlock").needs("cidr")
	whole := block.get("cidr").check(subnet).text()
	for except := range block.get("except").each(subnet).items() {
		except.invalidIf(!strictlyInside(except.text(), whole), "must be a smaller part of cidr")
	}
}
