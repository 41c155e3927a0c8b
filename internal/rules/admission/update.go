package admission

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apiserver/pkg/admission"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file is for a subject that is there already. The plugins ask less of an update.

// earlierOf gives nil for a request that is a create.
func (j *judge) earlierOf(r *request) *rule.Earlier {
	if r.maker != nil || j.History == nil || r.name().Str() == "" || !j.Deployer.Updates(j.Node) {
		return nil
	}
	return j.History(j.Subject)
}

// storedSelf gives the request that would make it as the live cluster has it, or nil.
func (j *judge) storedSelf(r *request) *request {
	earlier := j.earlierOf(r)
	if earlier == nil || !earlier.IsStored {
		return nil
	}
	self := &request{resource: r.resource, written: earlier.Node}
	if !j.decode(self) {
		return nil
	}
	return self
}

// spareStored is for a Pod that runs, which only a policy can refuse, and for the claims that it or a StatefulSet has made.
func (j *judge) spareStored() {
	isStored := sync.OnceValue(func() bool { return j.storedSelf(j.requests[0]) != nil })
	for i, r := range j.refusals {
		isOfPod := r.request.pod != nil && r.request.maker == nil && r.rule != admissionPolicy
		// Each new Pod of a controller gets its ephemeral claims anew.
		isOfClaim := r.request.claim != nil && r.request.maker == j.requests[0]
		if r.effect == refuses && (isOfPod || isOfClaim) && isStored() {
			j.refusals[i].effect = refusesAnew
		}
	}
}

// change is an operation on a request, with the object before it.
type change struct {
	operation admission.Operation
	old       cel.Document
	// forms has each that the object may have after it.
	forms []func() fields
	// isAnew is set on the create of what the live cluster has.
	isAnew bool
}

// changesOf keeps the create beside an update, since a commit need not be deployed, and a cluster may be built again.
func (j *judge) changesOf(r *request) []change {
	create := change{operation: admission.Create, forms: j.formsOf(r)}
	earlier := j.earlierOf(r)
	if earlier == nil {
		return []change{create}
	}

	old := j.complete(r, stored.Seen(earlier.Node, r.resource, j.Release))
	update := change{operation: admission.Update, old: cel.Document{Fields: old, IsPartial: earlier.IsStored}, forms: slices.Clone(create.forms)}
	if earlier.IsStored {
		applied := earlier.LastApplied()
		for i, form := range create.forms {
			update.forms[i] = sync.OnceValue(func() fields { return withKept(form(), old, r.written, applied) })
		}
		create.isAnew = true
	}
	return []change{update, create}
}

// withKept hides what an apply may keep: each value that is stored, and that is written neither now nor in the last apply.
func withKept(form, old fields, written, applied *syntax.Node) fields {
	result := fields{}
	maps.Copy(result, form)
	for key, was := range old {
		own, last := written.Get(key), applied.Get(key)
		switch {
		case reflect.DeepEqual(form[key], was):
		case own == nil && last == nil:
			result.hide(key)
		case form[key] != nil:
			result[key] = keptWithin(form[key], was, own, last)
		}
	}
	return result
}

// keptWithin pairs the items of a list by their places.
func keptWithin(value, was any, written, applied *syntax.Node) any {
	switch value := value.(type) {
	case map[string]any:
		old, _ := was.(map[string]any)
		return map[string]any(withKept(value, old, written, applied))
	case []any:
		old, _ := was.([]any)
		items, own, last := slices.Clone(value), firstItems(written, len(value)), firstItems(applied, len(value))
		for i := range min(len(items), len(old)) {
			items[i] = keptWithin(items[i], old[i], own[i], last[i])
		}
		return items
	}
	return value
}

// firstItems has nil for each that a list lacks.
func firstItems(list *syntax.Node, count int) []*syntax.Node {
	items := make([]*syntax.Node, count)
	copy(items, slices.Collect(list.Children()))
	return items
}
