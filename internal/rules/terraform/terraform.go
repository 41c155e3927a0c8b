// Package terraform finds what the kubernetes_manifest resource and yamldecode
// trip over in an object that the API server would take.
package terraform

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Target is one version of the provider.
type Target struct {
	// Splits is set where each object will get a file of its own.
	Splits bool
	// Workloads is nil unless the provider is one that crashes on a mixed list.
	Workloads *Workloads
	// HasVersion is set where the user has named one.
	HasVersion bool
	// Company has the objects that are applied together.
	Company Company
}

// Parse reads "terraform" or "terraform@2.7.1".
func Parse(name string) (*Target, error) {
	consumer, version, pinned := strings.Cut(name, "@")
	isKnown := consumer == "terraform" || consumer == "opentofu"
	parts := versionParts(version)
	if !isKnown || pinned && parts == nil {
		return nil, fmt.Errorf("unknown consumer %q; use terraform, or terraform@VERSION with the provider's version, such as terraform@2.7.1", name)
	}
	t := &Target{HasVersion: pinned}
	if pinned && crashesOnMixedLists(parts) {
		t.Workloads = &Workloads{}
	}
	return t, nil
}

// versionParts gives the one to three numbers of a version, or nil for any other text.
func versionParts(version string) (parts []int) {
	for text := range strings.SplitSeq(strings.TrimPrefix(version, "v"), ".") {
		part, err := strconv.Atoi(text)
		if err != nil || part < 0 || len(parts) == 3 {
			return nil
		}
		parts = append(parts, part)
	}
	return parts
}

// crashesOnMixedLists matches the versions before 2.8. A bare 2 stands for the newest 2.x.
func crashesOnMixedLists(version []int) bool {
	if version[0] == 2 && len(version) > 1 {
		return version[1] < 8
	}
	return version[0] < 2
}

type pass struct{ *rule.Subject }

// Pass judges for the target. That of a nil target only lists its rules.
func (t *Target) Pass() rule.Pass {
	p := rule.Pass{Stage: rule.Consumer, Run: func(*rule.Subject) {}, Rules: []*rule.Rule{rewritten, retyped, unmanaged, layout, mixedList}}
	if t != nil {
		p.Run = t.judge
	}
	return p
}

func (t *Target) judge(s *rule.Subject) {
	p := pass{s}
	sharesFile := s.Follows || s.Node != s.Document.Root
	if sharesFile && !t.Splits {
		s.Errorf(layout, s.Node, "yamldecode needs a file with this object alone; split the file with `fix --out DIR`, or read it with manifest_decode_multi")
	}
	p.object()
	p.order(&t.Company)
	if t.Workloads != nil && s.Resource != nil {
		p.mixedLists(s.Node, s.Resource.Type, t.Workloads)
	}
}

func (p *pass) object() {
	metadata := p.Node.Get("metadata")
	skipped := map[*syntax.Node]bool{}
	drop := func(n *syntax.Node, severity rule.Severity, why string) {
		if n != nil {
			skipped[n] = true
			p.Report(severity, unmanaged, n, "%s %s", n.Name(), why).Remove(rule.Safe)
		}
	}
	drop(p.Node.Get("status"), rule.Error, "is refused by kubernetes_manifest")
	for _, key := range []string{"creationTimestamp", "resourceVersion", "uid", "generation", "selfLink", "managedFields"} {
		drop(metadata.Get(key), rule.Warning, "is the server's to set, so Terraform's plan never settles")
	}
	switch namespace := metadata.Get("namespace"); {
	case p.Resource == nil || p.Resource.ScopeUnknown || metadata == nil:
	case !p.Resource.Namespaced:
		drop(namespace, rule.Error, "is refused by kubernetes_manifest, since this kind has none")
	case namespace.Str() == "":
		p.Warnf(layout, metadata, "kubernetes_manifest has no default namespace; set one here, or merge it in").Missing = []string{"namespace"}
	}
	spec := p.Node.Get("spec")
	labels := spec.At("template", "metadata", "labels")
	if p.Kind == "Job" && labels.Len() > 0 && !spec.Get("manualSelector").True() {
		p.Warnf(rewritten, labels, `the server adds to a Job's Pod labels; put "spec.template.metadata.labels" into the resource's computed_fields`)
	}
	tolerations := spec.Get("tolerations")
	if p.Kind == "Pod" && tolerations.Len() > 0 && !toleratesLostNodes(tolerations) {
		p.Warnf(rewritten, tolerations, `the server adds two tolerations to a Pod's own; put "spec.tolerations" into the resource's computed_fields`)
	}
	prefix := metadata.Get("generateName")
	if prefix.Str() != "" && metadata.Get("name").Str() == "" {
		p.Errorf(layout, prefix, "kubernetes_manifest needs a name, since it applies the object by that; write one, with a random_id if it must differ")
	}
	group := p.Node.At("roleRef", "apiGroup")
	if strings.HasSuffix(p.Kind, "RoleBinding") && group.IsScalar() && group.Text == "" {
		p.Errorf(rewritten, group, "the server fills in an empty apiGroup, and Terraform expects it back empty").ReplaceString(rule.Safe, "rbac.authorization.k8s.io")
	}
	plain := p.Node.Get("stringData")
	if p.Kind == "Secret" && plain.Type() == syntax.Map && plain.First != nil {
		skipped[plain] = true
		p.stringData(plain)
	}
	p.values(skipped)
}

// toleratesLostNodes reports whether a Pod has the two tolerations that the server would add.
func toleratesLostNodes(tolerations *syntax.Node) bool {
	keys := map[string]bool{}
	for toleration := range tolerations.Children() {
		if effect := toleration.Get("effect").Str(); effect == "" || effect == "NoExecute" {
			keys[toleration.Get("key").Str()] = true
		}
	}
	return keys[""] || keys["node.kubernetes.io/not-ready"] && keys["node.kubernetes.io/unreachable"]
}
