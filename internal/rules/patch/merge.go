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

	// Where there is no strategic merge to compare with, each list is in doubt.
	var builtin *schema.Type
	if resource != nil && !isCustom {
		builtin = resource.Type
	}
	list := listInDoubt(doc.Root, builtin)
	isStrange := func(entry *syntax.Node) bool { return !declares(resource, entry.Name()) }

	switch {
	case decode.HasDirective(doc.Root):
		return explain("its directives need application/strategic-merge-patch+json, and a built-in kind")
	case doc.Root.HasChild(isStrange):
		// As a merge patch it would be taken, and do nothing.
		return explain("it has a key that is no field of the kind, so it is no merge patch either")
	case list != nil && isCustom:
		return explain("a merge patch would replace each list as a whole; if that is meant, " + useMerge)
	case list != nil && slices.Contains(MergedLists, list.Name()):
		return explain("the two kinds of merge differ for " + list.Name() + ": " + useEither)
	case list != nil:
		return explain("it has a list: " + useEither)
	case resource != nil && resource.Kind == "PodDisruptionBudget" && doc.Root.At("spec", "selector").IsSet():
		return explain("a strategic merge replaces this selector, and a merge patch adds to it; set the Content-Type of the one that is meant")
	}
	return &Mismatch{fault, doc.Text, rule.MergePatch}
}

// listInDoubt gives one that a strategic merge may not replace, or nil. That of an unknown key is one, since a repair may rename it.
func listInDoubt(n *syntax.Node, t *schema.Type) *syntax.Node {
	for entry := range n.Children() {
		var inner *schema.Type
		if t != nil {
			inner = t.Elem
			if field := t.Field(entry.Name()); field != nil {
				inner = field.Type
			}
		}
		switch {
		case entry.Kind == syntax.Map:
			if list := listInDoubt(entry, inner); list != nil {
				return list
			}
		case entry.Kind == syntax.List && (inner == nil || slices.Contains(MergedLists, entry.Name())):
			return entry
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
