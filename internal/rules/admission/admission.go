// Package admission judges an object, and the Pods and claims that its controller makes, as the server's default admission plugins do.
// It goes by the controls of the object's cluster. What hangs on who asks, on a webhook or on the use of a quota is no fault.
package admission

import (
	"fmt"
	"slices"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Pass does nothing for a subject without a cluster.
func Pass() rule.Pass {
	return rule.Pass{Stage: rule.Admit, Rules: []*rule.Rule{podSecurity, limitRange, resourceQuota, admissionPolicy}, Run: run}
}

func run(s *rule.Subject) {
	// Neither the scope nor the defaults are known of a kind without a schema.
	if s.Cluster == nil || s.Resource == nil || s.Resource.Plural == "" || !s.Deployer.Sends(s.Node) {
		return
	}
	if !(controls{s.Cluster, s.Release}).concern(outlineOf(s)) {
		return
	}
	j := newJudge(s)
	j.lostParameters()
	j.running()
	for _, r := range j.weighNamespace(j.verdict()) {
		j.report(r)
	}
}

// judge takes one subject through admission.
type judge struct {
	*rule.Subject
	controls
	// namespace is "" for a subject that has none.
	namespace string
	// requests has all that the server is asked to create for it, with the subject first.
	requests []*request
	refusals []refusal
}

func newJudge(s *rule.Subject) *judge {
	j := &judge{Subject: s, controls: controls{s.Cluster, s.Release}}
	j.namespace = j.namespaceOf(s.Resource, s.Node.At("metadata", "namespace").Str())
	return j
}

// muted gives a judge of a subject whose warnings go nowhere.
func muted(s rule.Subject) (j *judge) {
	new(rule.Log).Run(rule.Pass{Run: func(s *rule.Subject) { j = newJudge(s) }}, &s)
	return j
}

// verdict has the plugins in their order: those that change a request come first.
func (j *judge) verdict() []refusal {
	j.requests = j.derive()
	for _, r := range j.requests {
		switch {
		case r.pod != nil:
			j.fillLimits(r)
			j.priority(r)
			j.runtime(r)
			j.limitPod(r)
			j.podSecurity(r)
		case r.claim != nil:
			j.fillStorageClass(r)
			j.limitClaim(r)
		}
		j.policies(r)
		j.quotas(r)
	}
	j.spareStored()
	return j.certainRefusals()
}

// refusal is one reason for which the server turns a request down, or warns of it.
type refusal struct {
	rule    *rule.Rule
	request *request
	at      place
	message string
	fix     *rule.Fix
	because cause
	effect  effect
}

// effect is what becomes of the request.
type effect uint8

const (
	refuses effect = iota
	// warns lets it through.
	warns
	// refusesSome lets some of a controller's through.
	refusesSome
	// refusesLater lets it through in a first deployment, which sends it ahead of the control.
	refusesLater
	// refusesAnew may let the update through, and would not let the object be made again.
	refusesAnew
	// refusesInDefault lets it through in another namespace, and it names none.
	refusesInDefault
)

// cause is the part of a control that a refusal follows from.
type cause struct {
	rule.Control
	// node is nil for a control that every cluster has.
	node *syntax.Node
	role string
}

// refuse adds one. The result is valid until the next.
func (j *judge) refuse(r *rule.Rule, of *request, at place, because cause, format string, args ...any) *refusal {
	j.refusals = append(j.refusals, refusal{rule: r, request: of, at: at, because: because, message: fmt.Sprintf(format, args...)})
	return &j.refusals[len(j.refusals)-1]
}

func (j *judge) certainRefusals() []refusal {
	var mayChange parallel.Memo[*request, bool]
	return slices.DeleteFunc(j.refusals, func(r refusal) bool {
		isUnsure := r.because.Standing == rule.Doubtful || decode.IsFilledInLater(r.at.node.Text)
		return isUnsure || mayChange.Value(r.request, func() bool { return j.isExcused(r.request) })
	})
}

func (j *judge) isExcused(r *request) bool {
	mutator, mayChange := j.mutatorOf(r)
	if mayChange {
		j.Cluster.Excuse(mutator)
	}
	return mayChange
}

func (j *judge) report(r refusal) {
	severity, outcome := r.outcome()
	f := j.Report(severity, r.rule, r.at.node, "%s; %s", r.message, outcome)
	f.Missing, f.Fix, f.Elsewhere = r.at.missing, r.fix, r.because.elsewhere()
}

func (r refusal) outcome() (rule.Severity, string) {
	switch {
	case r.effect == warns:
		return rule.Warning, "the server warns of that"
	case r.effect == refusesSome:
		return rule.Warning, "some of them are refused"
	case r.effect == refusesLater:
		return rule.Warning, "once that is in place, " + r.request.refused
	case r.effect == refusesAnew:
		return rule.Warning, "the one in the cluster may stay, and a new one would be refused"
	case r.effect == refusesInDefault:
		return rule.Warning, `if it goes to the namespace "default", ` + r.request.refused
	case max(r.because.Standing, r.request.standing) != rule.Sure:
		return rule.Warning, "if that goes to the same cluster, " + r.request.refused
	case r.request.isIdle:
		return rule.Warning, "once it runs, " + r.request.refused
	}
	return rule.Error, r.request.refused
}

// elsewhere gives nil for a control that is in no file.
func (c cause) elsewhere() *rule.Elsewhere {
	if c.Place == nil || c.node == nil {
		return nil
	}
	return &rule.Elsewhere{Place: c.Place(c.node), Message: c.role}
}

// place is a value in the subject, or the nearest map to one that is absent.
type place struct {
	node    *syntax.Node
	missing []string
}

// placeOf follows some keys and indexes as far as they are written.
func placeOf(n *syntax.Node, steps ...string) place {
	for i := range steps {
		next := n.Follow(steps[i : i+1])
		if next == nil && n.Kind == syntax.List {
			break // the server has added the item
		}
		if next == nil {
			return place{n, slices.Clone(steps[i:])}
		}
		n = next
	}
	return place{node: n}
}

// String names the field, with its value if that is a scalar.
func (p place) String() string {
	switch {
	case p.missing != nil:
		return rule.Reveal(p.node, p.missing[len(p.missing)-1])
	case p.node.IsScalar():
		return rule.Label(p.node) + " " + rule.Show(p.node)
	}
	return rule.Label(p.node)
}
