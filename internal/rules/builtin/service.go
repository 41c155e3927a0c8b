package builtin

import (
	"math"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func service(root field) {
	root.get("metadata").get("name").before(36).is(dns1035Label)
	spec := root.get("spec")
	kind := spec.get("type").enum("ClusterIP", "NodePort", "LoadBalancer", "ExternalName").textOr("ClusterIP")
	is := func(name string) bool { return strings.EqualFold(kind, name) }
	external, balanced := is("ExternalName"), is("LoadBalancer")
	exposed := balanced || is("NodePort")

	address := spec.get("clusterIP").forbiddenIf(external, "when type is ExternalName")
	headless := address.text() == "None"
	address.forbiddenIf(headless && exposed, "when type is "+kind).when(!headless).is(ipAddress)
	if addresses := spec.get("clusterIPs").maxItems(2); addresses.count() > 0 && (address.isUnset() || addresses.node.First.Str() != address.text()) {
		addresses.fail(conflict, "must start with clusterIP")
	}
	servicePorts(spec.get("ports").when(!external && !headless || spec.get("ports").isSet()).required(), is("ClusterIP"))
	labels(spec.get("selector"))
	name := spec.get("externalName").when(external).required()
	name.invalidIf(name.isString() && !isSubdomain(strings.TrimSuffix(name.text(), ".")), "must be a lower-case DNS name")

	affinity := spec.get("sessionAffinity").enum("None", "ClientIP")
	spec.ptr("sessionAffinityConfig").when(affinity.text() == "ClientIP").ptr("clientIP").ptr("timeoutSeconds").between(1, 86400)
	spec.get("ipFamilies").eachOf("IPv4", "IPv6").unique("").forbiddenIf(external, "when type is ExternalName")
	spec.ptr("ipFamilyPolicy").enum("SingleStack", "PreferDualStack", "RequireDualStack").forbiddenIf(external, "when type is ExternalName")
	spec.ptr("internalTrafficPolicy").enum("Cluster", "Local")
	spec.ptr("trafficDistribution").since(31).enum("PreferClose", "PreferSameZone", "PreferSameNode")
	externalIPs := spec.get("externalIPs").eachIs(routableIP)
	policy := spec.get("externalTrafficPolicy").enum("Cluster", "Local")
	policy.forbiddenIf(!exposed && (external || externalIPs.isUnset() || !spec.atLeast(29)), "unless the Service is reached from outside")
	spec.get("healthCheckNodePort").port().forbiddenIf(!balanced || !strings.EqualFold(policy.text(), "Local"), "unless type is LoadBalancer and externalTrafficPolicy is Local")

	spec.ptr("loadBalancerClass").is(qualifiedName).forbiddenIf(!balanced, "unless type is LoadBalancer")
	spec.ptr("allocateLoadBalancerNodePorts").forbiddenIf(!balanced, "unless type is LoadBalancer")
	for source := range spec.get("loadBalancerSourceRanges").forbiddenIf(!balanced, "unless type is LoadBalancer").items() {
		source.when(!cidr.matches(strings.TrimSpace(source.text()))).is(cidr)
	}
}

func servicePorts(ports field, internal bool) {
	var seenNames, numbers, nodePorts names
	several := ports.count() > 1
	for port := range ports.items() {
		port.get("name").requiredIf(several, "when there are several ports").is(dnsLabel).distinct(&seenNames)
		protocol(port.get("protocol"))
		port.get("targetPort").portOrName()
		port.ptr("appProtocol").is(qualifiedName)
		number, node := port.get("port").required().port(), port.get("nodePort").forbiddenIf(internal, "when type is ClusterIP")
		if value, ok := node.number(); ok && (value < 0 || value > math.MaxUint16) {
			node.subject.Warnf(rule.InvalidValue, node.node, "%s is no port; a dry run takes it, and a real create does not", node.shown())
		}
		if !several {
			continue
		}
		if number.isSet() {
			number.distinctBy(&numbers, "number and protocol", number.text(), port.get("protocol").textOr("TCP"))
		}
		if node.isSet() {
			node.distinctBy(&nodePorts, "number and protocol", node.text(), port.get("protocol").textOr("TCP"))
		}
	}
}

func endpoints(root field) {
	for subset := range root.get("subsets").items() {
		if subset.get("addresses").isUnset() && subset.get("notReadyAddresses").isUnset() {
			subset.fail(rule.Required, "needs addresses or notReadyAddresses")
		}
		for _, key := range [...]string{"addresses", "notReadyAddresses"} {
			for address := range subset.get(key).items() {
				address.get("ip").required().is(routableIP)
				address.get("hostname").is(dnsLabel)
				address.ptr("nodeName").is(subdomain)
			}
		}
		several := subset.get("ports").count() > 1
		for port := range subset.get("ports").items() {
			port.get("name").requiredIf(several, "when there are several ports").is(dnsLabel)
			port.get("port").required().port()
			protocol(port.get("protocol"))
			port.ptr("appProtocol").is(qualifiedName)
		}
	}
}

func endpointSlice(root field) {
	family := root.get("addressType").required().enum("IPv4", "IPv6", "FQDN").text()
	for endpoint := range root.get("endpoints").maxItems(1000).items() {
		for address := range endpoint.get("addresses").required().maxItems(100).when(family == "IPv4" || family == "IPv6").eachIs(routableIP).items() {
			address.invalidIf(family == "IPv6" && !strings.Contains(address.text(), ":"), "must be an IPv6 address")
		}
		endpoint.ptr("hostname").is(dnsLabel)
		endpoint.ptr("nodeName").is(subdomain)
	}
	var seen names
	for port := range root.get("ports").items() {
		port.distinctBy(&seen, "name", port.get("name").is(dnsLabel).text())
		protocol(port.ptr("protocol"))
		port.ptr("appProtocol").is(qualifiedName)
	}
}
