// Package across judges the names that lead from one object to another. An object is first reduced to
// a few hashes, so that an index of thousands is small, and only a source with a complaint is read again.
package across

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Duplicate is also the rule for two targets that write one object.
var Duplicate = &rule.Rule{
	Name:    "duplicate-object",
	Summary: "One object is there twice",
	Problem: "Two objects of one target, or of two that are deployed to one cluster, have the same kind, namespace and name. " +
		"In a folder of plain files this is said only of exactly two that differ, " +
		"since equal copies do no harm there, and more are mostly alternatives. Hooks are exempt.",
	Server: "Keeps the one that is applied last, and refuses a second create.",
	Aside:  true,
	Example: rule.Example{
		File:   "web.yaml",
		Before: rule.ConfigMap("mode: fast"),
		After:  strings.Replace(rule.ConfigMap("mode: fast"), "web", "web-canary", 1),
		Beside: []rule.File{{Name: "settings.yaml", Text: rule.ConfigMap("mode: safe")}},
	},
	IsOccasional: true,
}

// Rules lists what only an index can report.
func Rules() []*rule.Rule { return []*rule.Rule{Duplicate} }

// Pass judges the objects of one of the index's sources.
func (x *Index) Pass(source *Source) rule.Pass {
	run := func(s *rule.Subject) { x.judge(s, source) }
	return rule.Pass{Stage: rule.Consumer, Rules: []*rule.Rule{rule.DeadName, rule.PodRefused, Duplicate}, Run: run}
}

func (x *Index) judge(s *rule.Subject, source *Source) {
	o := Reduce(s.Document, s.Node, s.APIVersion, s.Kind, s.Deployer)
	x.judgeAccount(s, &o)
	if first := x.earlierCopy(&o, source); first != nil {
		name := s.Node.At("metadata", "name")
		where := "in " + first.source.Name
		if first.source == source {
			where = "further up"
		}
		s.Warnf(Duplicate, name, "the %s %s is there twice; the first is %s", rule.Reveal(s.Node.Get("kind"), s.Kind), rule.Show(name), where)
	}
	visitNeeds(s.Node, s.APIVersion, s.Kind, func(at, owner *syntax.Node, n need) {
		switch {
		case !x.lacks(o.Namespace, n):
		case owner == nil:
			s.Warnf(rule.DeadName, at, "%s %s is the name of no port of the Pods that this Service selects", rule.Label(at), rule.Show(at))
		case s.Kind == "Ingress":
			s.Warnf(rule.DeadName, at, "the Service %s has no port %s", rule.Show(owner), rule.Show(at))
		default:
			s.Warnf(rule.DeadName, at, "the %s %s has no key %s", n.Kind, rule.Show(owner), rule.Show(at))
		}
	})
}
