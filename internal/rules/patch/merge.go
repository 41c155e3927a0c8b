package patch

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const (
	useMerge  = "set the Content-Type to application/merge-patch+json"
	useEither = useMerge + " to replace it, or to application/strategic-merge-patch+json to merge its items"
)

// asMerge takes an object under a label that the server refuses it with.
func asMerge(doc *syntax.Document, label rule.Form, resource *schema.Resource) *Mismatch {
	isCustom := resource != nil && resource.Type.Custom != nil
	fault := "the body is an object, and is sent as " + nameOf(label)
	if label == rule.StrategicPatch {
		fault = "a custom resource takes no strategic merge patch"
	}
	explain := func(why string) *Mismatch { return &Mismatch{Message: fault + "; " + why} }

	// A custom resource has only one way to merge, so its lists are in doubt only where the other was asked for.
	differs := isMergedList
	switch {
	case resource == nil, label == rule.StrategicPatch:
		differs = func(n *syntax.Node) bool { return n.Kind == syntax.List }
	case isCustom:
		differs = func(*syntax.Node) bool { return false }
	}
	list := find(doc.Root, differs)
	isStrange := func(entry *syntax.Node) bool { return !mayHave(resource, entry.Name()) }

	switch {
	case decode.HasDirective(doc.Root):
		return explain("its directives need application/strategic-merge-patch+json, and a built-in kind")
	case slices.ContainsFunc(slices.Collect(doc.Root.Children()), isStrange):
		// As a merge patch it would be taken, and do nothing.
		return explain("it has a key that is no field of the kind, so it is no merge patch either")
	case list != nil && isCustom:
		return explain("a merge patch would replace each list as a whole; if that is meant, " + useMerge)
	case list != nil && resource == nil:
		return explain("it has a list; " + useEither)
	case list != nil:
		return explain("the two kinds of merge differ for " + list.Name() + ": " + useEither)
	case resource != nil && resource.Kind == "PodDisruptionBudget" && doc.Root.At("spec", "selector").IsSet():
		return explain("a strategic merge replaces this selector, and a merge patch adds to it; set the Content-Type of the one that is meant")
	}
	return &Mismatch{fault, doc.Text, rule.MergePatch}
}

// find does not look into lists, since both kinds of merge take the items of any other as they are.
func find(n *syntax.Node, fits func(*syntax.Node) bool) *syntax.Node {
	for entry := range n.Children() {
		if fits(entry) {
			return entry
		}
		if entry.Kind != syntax.Map {
			continue
		}
		if found := find(entry, fits); found != nil {
			return found
		}
	}
	return nil
}

// MergedLists has the names of those that a strategic merge joins with what is stored, in any built-in type.
var MergedLists = []string{
	"addresses", "allocatedResourcesStatus", "conditions", "containers", "drivers", "env", "ephemeralContainers", "evictionResponders", "finalizers",
	"healthConditions", "hostAliases", "hostIPs", "imagePullSecrets", "initContainers", "mapping", "matchConditions",
	"nodeAllocatableResourceClaimStatuses", "overhead", "ownerReferences", "podCIDRs", "podIPs", "ports", "requesters", "reservedFor",
	"resourceClaimStatuses", "resourceClaims", "responders", "schedulingGates", "secrets", "storageHealth", "targetResponders",
	"topologySpreadConstraints", "variables", "volumeDevices", "volumeMounts", "volumes", "webhooks", "x-kubernetes-validations",
}

func isMergedList(n *syntax.Node) bool {
	return n.Kind == syntax.List && slices.Contains(MergedLists, n.Name())
}
