package decode

import (
	"cmp"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/migrate"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func budgetExample(version string) string {
	return rule.Manifest(version, "PodDisruptionBudget", "spec:", "  minAvailable: 1")
}

var apiVersion = &rule.Rule{
	Name:    "api-version",
	Summary: "The server does not serve this kind in this API version",
	Problem: "The version was removed, is yet to come, or is misspelt. The fix migrates the object to the successor, and is safe only if the meaning " +
		"stays and you have named the Kubernetes version. An alpha or beta version that needs a server flag gets a warning.",
	Server:       "Answers 404. kubectl says `no matches for kind`.",
	Example:      rule.Example{Before: budgetExample("policy/v1beta1"), After: budgetExample("policy/v1")},
	IsOccasional: true,
}

// typeNode is where an object says its apiVersion or kind. An item of a typed list may not.
func typeNode(s *rule.Subject, key string) *syntax.Node { return cmp.Or(Lookup(s.Node, key), s.Node) }

// Unserved reports a built-in kind that the release does not serve.
func Unserved(s *rule.Subject, why schema.Unserved) {
	kind := rule.Reveal(Lookup(s.Node, "kind"), s.Kind)
	version := rule.Reveal(Lookup(s.Node, "apiVersion"), s.APIVersion)
	if why.Kind != "" && why.Kind != s.Kind {
		f := s.Errorf(apiVersion, typeNode(s, "kind"), "%s has no kind %s; did you mean %s in %s?", version, kind, why.Kind, why.APIVersion)
		if why.APIVersion == s.APIVersion && f.Node != s.Node {
			f.ReplaceString(rule.SafeIf(strings.EqualFold(why.Kind, s.Kind)), why.Kind)
		}
		return
	}
	f := s.Errorf(apiVersion, typeNode(s, "apiVersion"), "Kubernetes %s does not serve %s in %s", s.Release, kind, version)
	f.IsOfOtherRelease = why.APIVersion == "" || why.Added != 0
	if why.Removed != 0 {
		f.Message += ": it was removed in " + why.Removed.String()
	} else if why.Added != 0 {
		f.Message += ": it comes with " + why.Added.String()
	}
	if why.APIVersion != "" {
		f.Message += "; use " + why.APIVersion
	}
	if why.APIVersion == "" && why.Added == 0 {
		f.Message += withoutSuccessor(s.Kind, why)
	}
	if why.APIVersion != "" && why.Added == 0 {
		migrate.Offer(s, f, why.APIVersion, rule.SafeIf(s.IsReleaseNamed && why.Removed != 0))
	}
}

func withoutSuccessor(kind string, why schema.Unserved) string {
	switch {
	case kind == "PodSecurityPolicy":
		return "; it has no successor, so label namespaces for Pod Security Admission"
	case kind == "InitializerConfiguration":
		return "; it has no successor, so use a mutating webhook"
	case why.Removed != 0:
		return "; it has no successor"
	}
	return ""
}

// UnservedByCRD reports a custom kind whose CRD serves other versions.
func UnservedByCRD(s *rule.Subject, served []string) {
	s.Errorf(apiVersion, typeNode(s, "apiVersion"), "the CRD of %s does not serve %s; it serves %s",
		s.Kind, rule.Reveal(Lookup(s.Node, "apiVersion"), s.APIVersion), cmp.Or(rule.OneOf(served), "no version"))
}

// Optional reports a version that is off by default.
func Optional(s *rule.Subject) {
	s.Warnf(apiVersion, typeNode(s, "apiVersion"), "Kubernetes %s serves %s in %s only where --runtime-config switches it on", s.Release, s.Kind, s.APIVersion)
}
