package builtin

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func endpoints(root field) {
	root.get("kind").since(33).warnIf(true, deprecated, "is deprecated; use an EndpointSlice")
	for subset := range root.get("subsets").items() {
		if subset.get("addresses").isUnset() && subset.get("notReadyAddresses").isUnset() {
			subset.fail(rule.Required, "needs addresses or notReadyAddresses")
		}
		for _, key := range [...]string{"addresses", "notReadyAddresses"} {
			for address := range subset.get(key).items() {
				address.get("ip").required().ip(routableIP)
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
	kind := root.get("addressType").required().enum("IPv4", "IPv6", "FQDN")
	kind.warnIf(kind.text() == "FQDN", deprecated, "is deprecated")
	for endpoint := range root.get("endpoints").maxItems(1000).items() {
		for address := range endpoint.get("addresses").required().maxItems(100).items() {
			sliceAddress(address, kind.text())
		}
		for zone := range endpoint.at("hints", "forZones").maxItems(8).unique("name").items() {
			zone.get("name").is(labelValue)
		}
		nodes := endpoint.at("hints", "forNodes").behind(gate.PreferSameTrafficDistribution)
		for node := range nodes.maxItems(8).unique("name").items() {
			node.get("name").required().is(subdomain)
		}
		endpoint.ptr("hostname").is(dnsLabel)
		endpoint.ptr("nodeName").is(subdomain)
	}
	var seen names
	for port := range root.get("ports").items() {
		name := port.get("name").is(dnsLabel)
		port.distinctBy(&seen, "name", name.text())
		protocol(port.ptr("protocol"))
		port.ptr("appProtocol").is(qualifiedName)
	}
}

func sliceAddress(f field, family string) {
	switch family {
	case "FQDN":
		name := strings.TrimSuffix(f.text(), ".")
		isValid := isSubdomain(name) && strings.Contains(name, ".") && allParts(name, isLabel)
		f.invalidIf(!isValid, "must be a DNS name with at least two parts")
	case "IPv4", "IPv6":
		f.ip(routableIP)
		actual := familyOf(f.text())
		f.conflictIf(actual != "" && actual != family, "must be an "+family+" address")
	}
}
