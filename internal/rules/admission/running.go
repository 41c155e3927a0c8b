package admission

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file holds a control of the repository against the workloads that only a live cluster shows, such as those of remote charts.

// withRunningWorkloads has the kinds of those controls.
var withRunningWorkloads = []schema.TypeName{namespaceKind, rangeKind, quotaKind, policyKind}

// running only warns, since whoever deploys those may change them too.
func (j *judge) running() {
	kind, name := typeOf(j.Resource), j.Node.At("metadata", "name")
	if !j.Cluster.IsLive() || !slices.Contains(withRunningWorkloads, kind) || name.Str() == "" {
		return
	}
	namespace := j.namespace
	if kind == namespaceKind {
		namespace = name.Text
	}
	isOurs := func(r refusal) bool {
		stopsPods := r.request.maker != nil && r.effect == refuses
		return stopsPods && r.because.Place != nil && r.because.Kind == kind.Kind && r.because.Name == name.Text
	}

	for _, w := range rule.Workloads {
		if !w.IsTopmost {
			continue
		}
		for _, workload := range j.list(w.Kind, namespace) {
			if workload.Place != nil {
				continue // it has findings of its own
			}
			refusals := j.judgeOf(workload, j.resource(w.Kind)).verdict()
			if i := slices.IndexFunc(refusals, isOurs); i >= 0 {
				j.reportRunning(workload, refusals[i], name)
			}
		}
	}
}

func (j *judge) judgeOf(workload rule.Control, kind *schema.Resource) *judge {
	s := *j.Subject
	s.Node, s.Resource, s.APIVersion, s.Kind = workload.Node, kind, kind.APIVersion(), kind.Kind
	s.History, s.Deployer = nil, deployer.Deployer{}
	return muted(s)
}

// reportRunning quotes nothing of the workload but its name, which the reader of a report may have no right to see.
func (j *judge) reportRunning(workload rule.Control, r refusal, fallback *syntax.Node) {
	at := cmp.Or(j.Node.Follow(syntax.StepsTo(r.because.node)), fallback)
	steps := syntax.StepsTo(r.at.node)[len(syntax.StepsTo(workload.Node)):]
	path := strings.Join(append(steps, r.at.missing...), ".")
	j.Warnf(r.rule, at, "this would refuse new Pods of the %s %s/%s, which is in the cluster today, for %s", workload.Kind, workload.Namespace, workload.Name, path)
}
