package builtin

import (
	"math"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func service(root field) {
	root.get("metadata").get("name").when(!root.isOn(gate.RelaxedServiceNames)).is(dns1035Label)
	spec := root.get("spec")
	kind := spec.get("type").enum("ClusterIP", "NodePort", "LoadBalancer", "ExternalName").textOr(defaultText("ServiceSpec", "type"))
	is := func(name string) bool { return strings.EqualFold(kind, name) }
	external, balanced := is("ExternalName"), is("LoadBalancer")
	exposed := balanced || is("NodePort")

	address := spec.get("clusterIP").forbiddenIf(external, "when type is ExternalName")
	headless := address.text() == "None"
	address.forbiddenIf(headless && exposed, "when type is "+kind).when(!headless).ip(ipAddress)
	address.when(strings.EqualFold(address.text(), "None")).orWrite(rule.InvalidValue, rule.Safe, "None")
	clusterIPs(spec)
	serviceAnnotations(root, balanced)
	ignoredSettings(spec, headless, external)
	spec.get("ports").when(!external && !headless).required()
	servicePorts(spec.get("ports"), is("ClusterIP"))
	labels(spec.get("selector"))
	name := spec.get("externalName").when(external).required()
	name.invalidIf(name.isString() && !isSubdomain(strings.TrimSuffix(name.text(), ".")), "must be a lower-case DNS name")

	affinity := spec.get("sessionAffinity").enum("None", "ClientIP")
	spec.ptr("sessionAffinityConfig").when(affinity.text() == "ClientIP").ptr("clientIP").ptr("timeoutSeconds").between(1, 86400)
	spec.get("ipFamilies").eachOf("IPv4", "IPv6").unique("").forbiddenIf(external, "when type is ExternalName")
	spec.ptr("ipFamilyPolicy").enum("SingleStack", "PreferDualStack", "RequireDualStack").forbiddenIf(external, "when type is ExternalName")
	spec.ptr("internalTrafficPolicy").enum("Cluster", "Local")
	distribution := spec.ptr("trafficDistribution").since(31).enum("PreferClose", "PreferSameZone", "PreferSameNode")
	distribution.when(!spec.isOn(gate.PreferSameTrafficDistribution)).enum("PreferClose")
	externalIPs := spec.get("externalIPs").each(func(ip field) { ip.ip(routableIP) })
	policy := spec.get("externalTrafficPolicy").enum("Cluster", "Local")
	usesExternalIPs := !external && !externalIPs.isUnset() && spec.atLeast(29)
	policy.forbiddenIf(!exposed && !usesExternalIPs, "unless the Service is reached from outside").orRemove(rule.Unsafe)
	checksHealth := balanced && strings.EqualFold(policy.text(), "Local")
	spec.get("healthCheckNodePort").port().forbiddenIf(!checksHealth, "unless type is LoadBalancer and externalTrafficPolicy is Local")

	spec.ptr("loadBalancerClass").is(qualifiedName).forbiddenIf(!balanced, "unless type is LoadBalancer")
	spec.ptr("allocateLoadBalancerNodePorts").forbiddenIf(!balanced, "unless type is LoadBalancer").orRemove(rule.Unsafe)
	sources := spec.get("loadBalancerSourceRanges").forbiddenIf(!balanced, "unless type is LoadBalancer")
	for source := range sources.items() {
		subnetIn(source, strings.TrimSpace(source.text()))
	}
}

func clusterIPs(spec field) {
	first, list, families := spec.get("clusterIP"), spec.get("clusterIPs"), spec.get("ipFamilies")
	list.conflictIf(list.count() > 0 && (first.isUnset() || list.node.First.Str() != first.text()), "must start with clusterIP")
	onePerFamily(list)
	addresses := []field{first}
	for ip := range list.items() {
		if ip.node.Index > 0 {
			ip.ip(ipAddress).forbiddenIf(first.text() == "None", "after None")
			addresses = append(addresses, ip)
		}
	}
	for family := range families.items() {
		if i := int(family.node.Index); i < len(addresses) {
			actual := familyOf(addresses[i].text())
			addresses[i].conflictIf(actual != "" && actual != family.text(), "is not of the family that ipFamilies has in its place")
		}
	}
	policy := spec.ptr("ipFamilyPolicy")
	policy.conflictIf(policy.text() == "SingleStack" && max(list.count(), families.count()) > 1, "allows only one family and one address")
}

func serviceAnnotations(root field, isBalanced bool) {
	annotations := root.at("metadata", "annotations")
	if !annotations.isSet() {
		return
	}
	const oldHints = "service.kubernetes.io/topology-aware-hints"
	hints, mode := annotations.ptr(oldHints).since(27), annotations.ptr("service.kubernetes.io/topology-mode")
	hints.conflictIf(mode.isSet() && mode.text() != hints.text(), "must equal topology-mode")
	oldAnnotation(root.since(27), oldHints, "use service.kubernetes.io/topology-mode")
	ranges := annotations.ptr("service.beta.kubernetes.io/load-balancer-source-ranges").when(root.at("spec", "loadBalancerSourceRanges").isUnset())
	ranges.forbiddenIf(!isBalanced, "unless type is LoadBalancer")
	for text := range strings.SplitSeq(ranges.text(), ",") {
		ranges.invalidIf(strings.TrimSpace(ranges.text()) != "" && !cidr.matches(strings.TrimSpace(text)), "must be CIDRs with commas between them")
	}
}

func ignoredSettings(spec field, isHeadless, isExternal bool) {
	spec.get("externalName").warnIf(!isExternal, noEffect, "is ignored unless type is ExternalName")
	spec.get("externalIPs").warnIf(isHeadless || isExternal, noEffect, "is ignored for a Service without a cluster IP")
	spec.get("externalIPs").since(36).when(!isHeadless && !isExternal).isDeprecated("use a LoadBalancer or a Gateway")
	balancer := spec.get("loadBalancerIP").warnIf(isHeadless, noEffect, "is ignored for a headless Service")
	balancer.since(33).warnIf(ipAddress.matches(balancer.text()) && !canonicalIP.matches(balancer.text()), rule.InvalidValue, "should be "+canonicalIP.wanted)
	affinity := spec.get("sessionAffinity")
	affinity.warnIf(isHeadless && affinity.text() == "ClientIP", noEffect, "is ignored for a headless Service")
}

func servicePorts(ports field, internal bool) {
	var seenNames, numbers, nodePorts names
	several := ports.count() > 1
	for port := range ports.items() {
		port.get("name").requiredIf(several, "when there are several ports").is(dnsLabel).distinct(&seenNames)
		if fault := port.get("name").absence("name"); fault != nil {
			namePort(fault, port)
		}
		protocol(port.get("protocol"))
		port.get("targetPort").portOrName()
		port.ptr("appProtocol").is(qualifiedName)
		number := port.get("port").required().port()
		node := port.get("nodePort").forbiddenIf(internal, "when type is ClusterIP").orRemove(rule.Unsafe)
		if value := node.numberOr(0); value < 0 || value > math.MaxUint16 {
			node.subject.Warnf(rule.InvalidValue, node.node, "%s is no port; a dry run takes it, and a real create does not", node.shown())
		}
		if !several {
			continue
		}
		if number.isSet() {
			number.distinctBy(&numbers, "number and protocol", number.text(), port.get("protocol").textOr(defaultText("ServicePort", "protocol")))
		}
		if node.isSet() {
			node.distinctBy(&nodePorts, "number and protocol", node.text(), port.get("protocol").textOr(defaultText("ServicePort", "protocol")))
		}
	}
}

// namePort makes up a name that is the port's alone. It has no "tcp-" in front, which a service mesh would take for an order.
func namePort(fault *rule.Fault, port field) {
	number, isNumber := port.get("port").number()
	if !isNumber {
		return
	}
	name := "port-" + strconv.FormatInt(number, 10)
	if protocol := strings.ToLower(port.get("protocol").textOr("TCP")); protocol != "tcp" {
		name += "-" + protocol
	}
	fault.Repair(rule.Unsafe, "name it after its number", edit.InsertFirst(port.node, syntax.Quote(name), "name"))
}
