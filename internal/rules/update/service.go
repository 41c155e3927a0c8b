package update

import (
	"cmp"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func service(root pair) {
	spec := root.get("spec")
	kind := spec.get("type")
	if kind.before.Str() == "ExternalName" || kind.after.Str() == "ExternalName" || root.isUnknown(kind.after) {
		return
	}
	address := clusterIP(spec)

	wasHeadless := address.before.Str() == "None"
	needsAddress := kind.after.Str() == "NodePort" || kind.after.Str() == "LoadBalancer"
	if wasHeadless && needsAddress && spec.after.Get("clusterIP").Str() == "" {
		kind.refuse("it stays headless, and so of the type ClusterIP")
	}
	hasNoFamily := wasHeadless && spec.after.Get("selector").Len() == 0
	if !hasNoFamily {
		spec.get("ipFamilies").first().keptIfUnset()
	}
	if kind.before.Str() != "LoadBalancer" || kind.after.Str() != "LoadBalancer" {
		return
	}
	spec.get("loadBalancerClass").fixed()
	if traffic := spec.get("externalTrafficPolicy"); traffic.before.Str() == "Local" && traffic.after.Str() == "Local" {
		spec.get("healthCheckNodePort").keptIfUnset()
	}
}

// clusterIP judges the primary address, in whichever of its two fields it is written, and gives it.
func clusterIP(spec pair) pair {
	address, primary := spec.get("clusterIP"), spec.get("clusterIPs").first()
	before := cmp.Or(address.before, primary.before)
	if spec.after.Get("clusterIP").Str() == "" && primary.after != nil {
		address = primary
	}
	address.before = before

	switch {
	case before.Str() != "" || address.after.Str() == "" || spec.isUnknown(address.after):
		address.keptIfUnset()
	case address.after.Str() == "None":
		address.refuse("it keeps the address that the server gave it")
	default:
		address.refuse("this must be the very address that the server gave it").Severity = rule.Warning
	}
	return address
}

// keptIfUnset is for what the server allocates. It keeps the earlier value in the place of none.
func (p pair) keptIfUnset() {
	if valueOf(p.before, p.t) != "" && valueOf(p.after, p.t) != "" {
		p.fixed()
	}
}

// first gives a list's first item.
func (p pair) first() pair {
	return p.child(firstOf(p.before), firstOf(p.applied), firstOf(p.after))
}

// serviceCIDR lets a range of the other family be added.
func serviceCIDR(root pair) {
	for cidr := range root.at("spec", "cidrs").items() {
		cidr.fixedOnceSet()
	}
}
