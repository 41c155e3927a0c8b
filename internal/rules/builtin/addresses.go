package builtin

import (
	"net/netip"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

var (
	ipAddress = &format{"an IP address", func(s string) bool { return netutils.ParseIPSloppy(s) != nil }}
	// routableIP is an address that another Pod could reach.
	routableIP = &format{"an IP address that is not unspecified, loopback or link-local", func(s string) bool {
		ip := netutils.ParseIPSloppy(s)
		if ip == nil {
			return false
		}
		isLinkLocal := ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast()
		return !ip.IsUnspecified() && !ip.IsLoopback() && !isLinkLocal
	}}
	cidr = &format{"a CIDR, such as 10.0.0.0/8", func(s string) bool {
		_, _, err := netutils.ParseCIDRSloppy(s)
		return err == nil
	}}
	canonicalIP = &format{"an IP address in its shortest form", func(s string) bool {
		ip, err := netip.ParseAddr(s)
		return err == nil && !ip.Is4In6() && ip.Zone() == "" && ip.String() == s
	}}
	canonicalCIDR = &format{"a CIDR in its shortest form, and without host bits", func(s string) bool {
		prefix, err := netip.ParsePrefix(s)
		return err == nil && !prefix.Addr().Is4In6() && prefix.Masked().String() == s
	}}
)

// ip judges an address in one of the old fields, which take forms that programs read differently.
func (f field) ip(form *format) field {
	if !form.matches(f.text()) {
		return f.is(form)
	}
	if ip, err := netip.ParseAddr(f.text()); err != nil || ip.Is4In6() {
		f.ambiguous("has leading zeros, or is an IPv4 address in IPv6's form")
	} else {
		f.since(33).warnIf(ip.String() != f.text(), rule.InvalidValue, "should be written as "+rule.Reveal(f.node, ip.String()))
	}
	return f
}

func address(f field) { f.ip(ipAddress) }

// subnet is ip for a CIDR. A few fields take spaces around it.
func subnet(f field) { subnetIn(f, f.text()) }

func subnetIn(f field, text string) {
	switch prefix, err := netip.ParsePrefix(text); {
	case !cidr.matches(text):
		f.is(cidr)
	case err != nil || prefix.Addr().Is4In6():
		f.ambiguous("has leading zeros, or is an IPv4 range in IPv6's form")
	case prefix.Masked() != prefix:
		f.ambiguous("has host bits, so it may mean the one address or " + rule.Reveal(f.node, prefix.Masked().String()))
	default:
		f.since(33).warnIf(prefix.String() != text, rule.InvalidValue, "should be written as "+rule.Reveal(f.node, prefix.String()))
	}
}

func (f field) ambiguous(complaint string) {
	if f.isOn(gate.StrictIPCIDRValidation) {
		f.fail(rule.InvalidValue, complaint)
	} else {
		f.since(33).warn(rule.InvalidValue, complaint+"; Kubernetes 1.36 refuses that")
	}
}

// familyOf gives "IPv4" or "IPv6" for an address or a CIDR, and else "".
func familyOf(text string) string {
	text, _, _ = strings.Cut(text, "/")
	switch ip := netutils.ParseIPSloppy(text); {
	case ip == nil:
		return ""
	case ip.To4() != nil:
		return "IPv4"
	}
	return "IPv6"
}

func onePerFamily(list field) {
	var seen names
	for item := range list.maxItems(2).items() {
		family := familyOf(item.text())
		isNew := seen.add(family)
		item.conflictIf(family != "" && !isNew, "is of the same IP family as the one before it")
	}
}

// strictlyInside reports whether one CIDR is a smaller part of another. It is true where either is not one.
func strictlyInside(inner, outer string) bool {
	_, part, err := netutils.ParseCIDRSloppy(inner)
	_, whole, outerErr := netutils.ParseCIDRSloppy(outer)
	if err != nil || outerErr != nil {
		return true
	}
	partBits, _ := part.Mask.Size()
	wholeBits, _ := whole.Mask.Size()
	return whole.Contains(part.IP) && partBits > wholeBits
}

func serviceCIDR(root field) {
	onePerFamily(root.at("spec", "cidrs").required().eachIs(canonicalCIDR))
}

func ipAddressObject(root field) {
	root.at("metadata", "generateName").forbiddenIf(root.at("metadata", "name").isUnset(), "for an address")
	parent := root.get("spec").ptr("parentRef").required().needs("resource", "name")
	parent.get("group").is(subdomain)
	for _, key := range [...]string{"resource", "name", "namespace"} {
		parent.get(key).is(pathSegment)
	}
}
