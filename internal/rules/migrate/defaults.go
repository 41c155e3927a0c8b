package migrate

import (
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// OldDefault gives a missing field the value that older versions of the API took for it, as a guess.
func OldDefault(s *rule.Subject, f *rule.Fault) {
	if !s.MayReshape() {
		return
	}
	const description = "write what older versions took for it"
	holder, key := f.Node, f.Missing[0]
	labels := holder.At("template", "metadata", "labels")
	switch {
	case key == "pathType" && s.Kind == "Ingress":
		f.Repair(rule.Unsafe, description, edit.Insert(holder, `"ImplementationSpecific"`, key))
	case key == "selector" && s.APIVersion == "apps/v1" && labels.Len() > 0:
		f.Repair(rule.Unsafe, description, edit.CopyLabels(labels, holder, key, "matchLabels"))
	case key == "scope" && s.Kind == "CustomResourceDefinition":
		f.Repair(rule.Unsafe, description, edit.Insert(holder, `"Namespaced"`, key))
	case key == "admissionReviewVersions":
		f.Repair(rule.Unsafe, description, edit.Insert(holder, `["v1beta1"]`, key))
	}
}

// copyLabels writes out the default of a field that was filled from the template's labels.
func (m *migration) copyLabels(labels, holder *syntax.Node, keys ...string) {
	switch own := holder.Get(keys[0]); {
	case own == nil && holder != nil:
		m.add(edit.CopyLabels(labels, holder, keys...))
	case !own.IsSet() && len(keys) > 1:
		m.add(edit.CopyLabels(labels, own, keys[1:]...))
	}
}

func (m *migration) workload(kind string) {
	spec := m.root.Get("spec")
	m.remove(spec.Get("templateGeneration"))
	if rollback := spec.Get("rollbackTo"); rollback != nil {
		m.remove(rollback)
		m.doubt = "rollbackTo is gone, so use `kubectl rollout undo`"
	}
	if m.from == "apps/v1beta2" {
		return
	}

	if labels := spec.At("template", "metadata", "labels"); labels.Len() > 0 {
		// A chart or an overlay may add labels, which a copy would miss. It is made only where the selector needs one too.
		if !m.isDeployed || !spec.Get("selector").IsSet() {
			m.copyLabels(labels, m.root.Get("metadata"), "labels")
		}
		m.copyLabels(labels, spec, "selector", "matchLabels")
	} else if !spec.Get("selector").IsSet() {
		m.obstacle = "it has no selector, and its template writes out no labels to make one of"
	}

	switch kind {
	case "DaemonSet", "StatefulSet":
		m.writeOut(spec, `"OnDelete"`, "updateStrategy", "type")
	case "Deployment":
		m.deployment(spec)
	}
}

func (m *migration) deployment(spec *syntax.Node) {
	if m.from == "apps/v1beta1" {
		m.writeOut(spec, "2", "revisionHistoryLimit")
		return
	}
	const noLimit = "2147483647"
	m.writeOut(spec, noLimit, "revisionHistoryLimit")
	m.writeOut(spec, noLimit, "progressDeadlineSeconds")
	if spec.At("strategy", "type").Str() != "Recreate" {
		m.writeOut(spec, "1", "strategy", "rollingUpdate", "maxSurge")
		m.writeOut(spec, "1", "strategy", "rollingUpdate", "maxUnavailable")
	}
}

func (m *migration) pathTypes() {
	for host := range m.root.At("spec", "rules").Children() {
		for path := range host.At("http", "paths").Children() {
			m.writeOut(path, `"ImplementationSpecific"`, "pathType")
		}
	}
}

func (m *migration) disruptionBudget() {
	selector := m.root.At("spec", "selector")
	if selector.IsSet() && selector.Get("matchLabels").Len()+selector.Get("matchExpressions").Len() == 0 {
		m.obstacle = "its empty selector matches no Pod here, and every Pod of the namespace there"
	}
}

func (m *migration) webhooks() {
	for hook := range m.root.Get("webhooks").Children() {
		m.writeOut(hook, `"Ignore"`, "failurePolicy")
		m.writeOut(hook, `"Exact"`, "matchPolicy")
		m.writeOut(hook, "30", "timeoutSeconds")
		m.writeOut(hook, `["v1beta1"]`, "admissionReviewVersions")

		const guess = "sideEffects must now be None or NoneOnDryRun, which only the webhook's author can promise"
		switch effects := hook.Get("sideEffects"); effects.Str() {
		case "Some":
			m.obstacle = "a webhook may no longer have side effects in a dry run"
		case "Unknown":
			m.add(edit.SetString(effects, "None"))
			m.doubt = guess
		case "":
			m.writeOut(hook, `"None"`, "sideEffects")
			m.doubt = guess
		}
	}
}

func (m *migration) signingRequest() {
	spec := m.root.Get("spec")
	m.writeOut(spec, `["digital signature","key encipherment"]`, "usages")
	if signer := spec.Get("signerName").Str(); signer == "" || signer == "kubernetes.io/legacy-unknown" {
		m.obstacle = "it must now name its signer"
	}
}
