package admission

import (
	"github.com/kubetrue/kubetrue/internal/rule"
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
	stored := &request{resource: r.resource, written: earlier.Node}
	if !j.decode(stored) {
		return nil
	}
	return stored
}

// spareRunningPod leaves only the policies to refuse a Pod that runs.
func (j *judge) spareRunningPod() {
	for i, r := range j.refusals {
		if r.effect == refuses && r.rule != admissionPolicy && r.request.pod != nil && j.storedSelf(r.request) != nil {
			j.refusals[i].effect = refusesAnew
		}
	}
}
