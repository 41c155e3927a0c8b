package engine

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// weighEditions is for the faults by a bundled schema. The cluster's release is unknown,
// so an error stays one only where each edition of the schema has it.
func (w *worker) weighEditions(faults []rule.Fault, s *rule.Subject) {
	if len(faults) == 0 || s.Resource == nil || s.Resource.Edition == "" {
		return
	}
	r := retrial{worker: w, subject: *s, opinions: map[hearing]opinion{}}
	for i := range faults {
		f := &faults[i]
		isOfAnyKind := r.opinionOf(hearing{nil, rule.Logic})[spotOf(f)] == f.Severity
		if f.Stage > rule.Logic || isOfAnyKind {
			continue
		}
		// Flux fills these in, and the Kustomization that says so may be out of sight.
		if decode.IsPlaceholder(f) && strings.Contains(f.Node.Text, "${") {
			doubt(f)
		}
		origin := "by the built-in schema of " + s.Resource.Edition
		if older := r.dissenter(f); older != nil {
			origin += "; that of " + older.Edition + " differs"
			doubt(f)
		}
		f.Message += " (" + origin + ")"
	}
}

func doubt(f *rule.Fault) {
	f.Severity = rule.Warning
	if f.Fix != nil {
		f.Fix.Safety = rule.Unsafe
	}
}

// retrial judges one object by other schemas, each once.
type retrial struct {
	worker   *worker
	subject  rule.Subject
	opinions map[hearing]opinion
}

// hearing is the passes up to a stage, under one schema. Its resource is nil for no schema at all.
type hearing struct {
	resource *schema.Resource
	last     rule.Stage
}

// opinion has the gravest fault that one schema finds at each spot.
type opinion map[spot]rule.Severity

// dissenter gives the newest edition that does not share an error, or nil.
func (r *retrial) dissenter(f *rule.Fault) *schema.Resource {
	if f.Severity != rule.Error {
		return nil
	}
	older := r.subject.Resource.Older()
	for older != nil && r.refuses(older, f) {
		older = older.Older()
	}
	return older
}

// refuses runs an edition's CEL, which is slow, only if it must.
func (r *retrial) refuses(edition *schema.Resource, f *rule.Fault) bool {
	return f.Stage < rule.Logic && r.opinionOf(hearing{edition, rule.Validate}).refuses(f) || r.opinionOf(hearing{edition, rule.Logic}).refuses(f)
}

func (r *retrial) opinionOf(h hearing) opinion {
	if known := r.opinions[h]; known != nil {
		return known
	}
	s, log, last := r.subject, rule.Log{Room: r.worker.room}, rule.Decode
	s.Resource = h.resource
	if s.Form == rule.Object {
		last = h.last
	}
	for _, pass := range r.worker.Passes {
		if pass.Stage >= rule.Decode && pass.Stage <= last {
			log.Run(pass, &s)
		}
	}

	found := opinion{}
	for i := range log.Faults {
		f := &log.Faults[i]
		// A cluster that runs this edition refuses the key, near miss or not.
		if decode.IsUnknownKey(f) {
			f.Severity = rule.Error
		}
		if found[spotOf(f)] != rule.Error {
			found[spotOf(f)] = f.Severity
		}
	}
	r.opinions[h] = found
	return found
}

// refuses also holds within a field that the schema does not have yet.
func (o opinion) refuses(f *rule.Fault) bool {
	for n := f.Node; n != nil; n = n.Parent {
		if n.Key != nil && o[spot{node: n.Key}] == rule.Error {
			return true
		}
	}
	return o[spotOf(f)] == rule.Error
}
