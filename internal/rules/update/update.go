// Package update holds the rules that the API server enforces when an object that exists is changed.
// It compares as `kubectl apply` and the server do together: after defaults, and by value.
package update

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Immutable is also the rule for a CRD's rules with oldSelf.
var Immutable = &rule.Rule{
	Name:    "immutable",
	Summary: "An update changes what cannot change",
	Problem: "This needs the earlier object, from `--since` or `--cluster`. Take the change back, give the object a new name, or delete it before you deploy. " +
		"Hooks, and objects that their deployer is told to replace, are exempt.",
	Server: "Takes a create, and refuses the update with 422.",
	Aside:  true,
	Example: rule.Example{
		Earlier: rule.Manifest("node.k8s.io/v1", "RuntimeClass", "handler: runc"),
		Before:  rule.Manifest("node.k8s.io/v1", "RuntimeClass", "handler: gvisor"),
		After:   strings.Replace(rule.Manifest("node.k8s.io/v1", "RuntimeClass", "handler: gvisor"), "web", "sandbox", 1),
	},
	IsOccasional: true,
}

// Pass judges the built-in kinds. It does nothing without a history.
func Pass() rule.Pass {
	return rule.Pass{Stage: rule.Logic, Rules: []*rule.Rule{Immutable}, Run: judge}
}

// HasRules reports whether the server refuses some updates of a kind, which may be nil.
func HasRules(r *schema.Resource) bool {
	switch {
	case r == nil:
		return false
	case r.Type.Custom != nil:
		return strings.Contains(r.CEL, "oldSelf")
	}
	return rulesOf(r.Kind) != nil
}

func judge(s *rule.Subject) {
	if s.History == nil || s.Resource == nil || s.Resource.Type.Custom != nil {
		return
	}
	rules := rulesOf(s.Kind)
	if rules == nil {
		return
	}
	if c := ChangeOf(s); c != nil {
		c.filled = filled{}
		c.filled.add(stored.OfPatch(c.Before, s.Resource, s.Release))
		c.filled.add(stored.OfPatch(s.Node, s.Resource, s.Release))
		rules(pair{Change: c, before: c.Before, applied: c.Applied, after: s.Node, anchor: s.Node, t: s.Resource.Type})
	}
}

// Change is an object that is applied over an earlier one.
type Change struct {
	subject *rule.Subject
	// Applied is the part of Before that its author wrote, as far as that is known. Only what is in it can be removed.
	Before, Applied *syntax.Node
	// Resource is as in rule.Earlier.
	Resource func() *schema.Resource
	isStored bool
	// hasOwner is set where Helm or server-side apply keeps track of what was written.
	hasOwner bool
	filled   filled
}

// ChangeOf gives nil unless the subject will be an update.
func ChangeOf(s *rule.Subject) *Change {
	if s.History == nil || !s.Deployer.Updates(s.Node) {
		return nil
	}
	earlier := s.History(s)
	if earlier == nil {
		return nil
	}

	c := &Change{subject: s, Before: earlier.Node, Applied: earlier.Node, Resource: earlier.Resource, isStored: earlier.IsStored}
	if c.isStored {
		c.Applied, c.hasOwner = earlier.LastApplied(), hasOwner(earlier.Node.Get("metadata"))
	}
	return c
}

func hasOwner(metadata *syntax.Node) bool {
	for entry := range metadata.Get("managedFields").Children() {
		if entry.Get("operation").Str() == "Apply" {
			return true
		}
	}
	return metadata.At("annotations", "meta.helm.sh/release-name") != nil
}
