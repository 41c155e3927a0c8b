package stored

import "github.com/kubetrue/kubetrue/internal/syntax"

func serviceSpec(p part) {
	kind := p.get("type")
	isBalancer := p.is("type", "LoadBalancer")
	hasExternalIPs := p.is("type", "ClusterIP") && p.has("externalIPs") && p.release >= 29
	if isBalancer || p.is("type", "NodePort") || hasExternalIPs {
		p.derive("externalTrafficPolicy", text("Cluster"), kind)
	}
	if isBalancer {
		p.derive("allocateLoadBalancerNodePorts", boolean(true), kind)
	}
	p.fill("internalTrafficPolicy", text("Cluster"))
	if !p.is("type", "ExternalName") {
		familyPolicy(p)
	} else if p.release >= 24 {
		remove(p.node, "internalTrafficPolicy")
	}
	if address := p.at("clusterIP").node; address != nil {
		p.derive("clusterIPs", listOf(text(address.Text)), address)
	}
	sessionAffinity(p)
}

func familyPolicy(spec part) {
	if spec.is("clusterIP", "None") && !spec.has("selector") {
		spec.derive("ipFamilyPolicy", text("RequireDualStack"), spec.get("clusterIP"))
	}
	spec.fill("ipFamilyPolicy", text("SingleStack"))
}

func sessionAffinity(spec part) {
	const threeHours = 3 * 60 * 60
	switch spec.get("sessionAffinity").Str() {
	case "None":
		remove(spec.node, "sessionAffinityConfig")
	case "ClientIP":
		spec.fill("sessionAffinityConfig", emptyMap())
		spec.at("sessionAffinityConfig").fill("clientIP", emptyMap())
		spec.at("sessionAffinityConfig", "clientIP").fill("timeoutSeconds", number(threeHours))
	}
}

func servicePort(p part) { p.mirror("targetPort", p.at("port").node) }

func networkPolicySpec(p part) {
	if egress := p.get("egress"); egress != nil {
		p.derive("policyTypes", listOf(text("Ingress"), text("Egress")), egress)
	}
	p.fill("policyTypes", listOf(text("Ingress")))
}

func nodeSpec(p part) {
	if ranges := p.at("podCIDRs").node; ranges != nil {
		p.mirror("podCIDR", ranges.First)
	}
	if first := p.at("podCIDR").node; first != nil {
		if ranges := p.at("podCIDRs").node; ranges != nil && !syntax.Equal(ranges.First, first) {
			remove(p.node, "podCIDRs") // the older field wins
		}
		p.derive("podCIDRs", listOf(text(first.Text)), first)
	}
}
