package builtin

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// maxDeviceItems bounds most lists of resource.k8s.io.
const maxDeviceItems = 32

func isIdentifier(s string) bool {
	return s != "" && classOf[s[0]] != digit && consistsOf(strings.ReplaceAll(s, "_", "x"), lower|upper|digit)
}

var (
	attributeName = &format{`at most 32 letters, digits and "_", after an optional DNS name and "/"`, func(s string) bool {
		domain, name, hasDomain := strings.Cut(s, "/")
		if !hasDomain {
			name = s
		}
		name, _, hasMore := strings.Cut(name, "/")
		isName := len(name) <= 32 && isIdentifier(name)
		isDomainValid := !hasDomain || anyCaseDomain.matches(domain)
		return hasMore || isName && isDomainValid
	}}
	fullAttributeName = &format{`a DNS name, "/" and at most 32 letters, digits and "_"`, func(s string) bool {
		return strings.Contains(s, "/") && attributeName.matches(s)
	}}
	poolName = &format{`lower-case DNS names with "/" between them`, func(s string) bool {
		return len(s) <= 253 && isSubdomain(strings.ReplaceAll(s, "/", "."))
	}}
	semanticVersion = &format{"a semantic version, such as 1.2.3", func(s string) bool {
		_, err := version.ParseSemantic(s)
		return err == nil && s[0] != 'v' && strings.TrimSpace(s) == s
	}}
)

func deviceClass(root field) {
	deviceSelectors(root.at("spec", "selectors"))
	root.at("spec", "config").maxItems(maxDeviceItems).each(deviceConfig)
}

func deviceSelectors(selectors field) {
	for selector := range selectors.maxItems(maxDeviceItems).items() {
		selector.ptr("cel").required().needs("expression").get("expression").maxLength(10 << 10)
	}
}

func deviceConfig(config field) {
	opaque := config.ptr("opaque").required().needs("driver")
	opaque.get("driver").is(anyCaseDomain)
	parameters := opaque.ptr("parameters").when(opaque.isSet()).required()
	if parameters.isSet() {
		json, _ := parameters.node.AppendJSON(nil) // what JSON lacks is reported elsewhere
		parameters.invalidIf(parameters.node.Kind != syntax.Map || len(json) > 10<<10, "must be a map of at most 10 KiB")
	}
}

func deviceClaimTemplate(root field) {
	templateMetadata(root.get("spec"))
	deviceClaim(root.at("spec", "spec", "devices"))
}

func deviceClaim(devices field) {
	var known names
	for request := range devices.get("requests").maxItems(maxDeviceItems).items() {
		name := request.get("name").required().is(dnsLabel).distinct(&known)
		choices := request.get("firstAvailable").maxItems(8).unique("name")
		request.ptr("exactly").onlyIf(choices.isUnset(), "firstAvailable is not set").check(deviceRequest)
		for choice := range choices.each(deviceRequest).items() {
			choiceName := choice.get("name").required().is(dnsLabel)
			known.add(name.text() + "/" + choiceName.text())
		}
	}
	requestsOf := func(item field) {
		for name := range item.get("requests").maxItems(maxDeviceItems).unique("").items() {
			name.when(!known.has(name.text())).fail(rule.Reference, "is none of the claim's requests")
		}
	}
	for constraint := range devices.get("constraints").maxItems(maxDeviceItems).each(requestsOf).items() {
		isDistinct := constraint.atLeast(35) && constraint.ptr("distinctAttribute").isSet()
		constraint.ptr("matchAttribute").when(!isDistinct).required().is(fullAttributeName)
	}
	devices.get("config").maxItems(maxDeviceItems).each(requestsOf).each(deviceConfig)
}

func deviceRequest(request field) {
	request.get("deviceClassName").required().is(subdomain)
	deviceSelectors(request.get("selectors"))
	mode := request.get("allocationMode").enum("ExactCount", "All")
	request.get("count").positive().forbiddenIf(mode.text() == "All", "when allocationMode is All")
}

func resourceSlice(root field) {
	spec := root.get("spec")
	spec.get("driver").required().is(anyCaseDomain)
	pool := spec.get("pool").required().needs("name", "resourceSliceCount")
	pool.get("name").is(poolName)
	pool.get("generation").notNegative()
	pool.get("resourceSliceCount").positive()
	if spec.atLeast(35) {
		spec.exactlyOne("nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection")
	} else {
		spec.exactlyOne("nodeName", "nodeSelector", "allNodes")
	}
	spec.ptr("nodeName").is(subdomain)
	spec.ptr("allNodes").invalidIf(spec.ptr("allNodes").isFalse(), "must be true or left out")
	spec.ptr("nodeSelector").check(nodeSelector).get("nodeSelectorTerms").maxItems(1)
	spec.get("devices").maxItems(128).unique("name").each(device)
}

func device(d field) {
	d.get("name").required().is(dnsLabel)
	attributes, capacity := d.get("attributes"), d.get("capacity")
	d.invalidIf(attributes.count()+capacity.count() > maxDeviceItems, "must have at most 32 attributes and capacities")
	for attribute := range attributes.entries() {
		attribute.key().is(attributeName)
		attribute.atMostOne("int", "bool", "string", "version")
		attribute.when(attribute.count() == 0).fail(rule.Required, "needs int, bool, string or version")
		attribute.ptr("string").maxLength(64)
		attribute.ptr("version").maxLength(64).is(semanticVersion)
	}
	for amount := range capacity.entries() {
		amount.key().is(attributeName)
	}
}
