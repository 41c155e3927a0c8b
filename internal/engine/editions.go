package engine

import (
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// weighEditions is for the faults by a bundled schema. The cluster's release is unknown,
// so an error stays one only where each edition of the schema has it.
func (w *worker) weighEditions(faults []rule.Fault, s *rule.Subject) {
	if len(faults) == 0 || s.Resource == nil || s.Resource.Edition == "" {
		return
	}
	refusals := map[*schema.Resource]refusals{}
	dissenter := func(f *rule.Fault) *schema.Resource {
		for older := s.Resource.Older(); older != nil; older = older.Older() {
			if refusals[older] == nil {
				refusals[older] = w.refusalsBy(older, *s)
			}
			if !refusals[older].cover(f) {
				return older
			}
		}
		return nil
	}

	for i := range faults {
		f := &faults[i]
		switch {
		case !followsFromSchema(f, s):
			continue
		case decode.IsPlaceholder(f):
			// Flux fills these in, and the Kustomization that says so may be out of sight.
			f.Severity = rule.Warning
		}
		origin := "by the built-in schema of " + s.Resource.Edition
		if f.Severity == rule.Error {
			if older := dissenter(f); older != nil {
				origin += "; that of " + older.Edition + " differs"
				doubt(f)
			}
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

// followsFromSchema leaves out what holds for every kind, and what another tool objects to.
func followsFromSchema(f *rule.Fault, s *rule.Subject) bool {
	n := f.Node
	if n.IsKey() {
		n = n.Parent
	}
	for n != nil && n.Parent != s.Node {
		n = n.Parent
	}
	return f.Stage <= rule.Logic && n.Name() != "metadata"
}

// refusals has what one edition refuses in an object.
type refusals map[spot]bool

func (w *worker) refusalsBy(edition *schema.Resource, s rule.Subject) refusals {
	s.Resource = edition
	log := rule.Log{Room: w.room}
	for _, pass := range w.Passes {
		if pass.Stage == rule.Decode || pass.Stage > rule.Decode && pass.Stage <= rule.Logic && s.Form == rule.Object {
			log.Run(pass, &s)
		}
	}
	found := refusals{}
	for i := range log.Faults {
		if f := &log.Faults[i]; f.Severity == rule.Error || decode.IsUnknownKey(f) {
			found[spotOf(f)] = true
		}
	}
	return found
}

// cover also holds within a field that the edition does not have yet.
func (r refusals) cover(f *rule.Fault) bool {
	isInUnknownField := func(n *syntax.Node) bool {
		for ; n != nil; n = n.Parent {
			if n.Key != nil && r[spot{node: n.Key}] {
				return true
			}
		}
		return false
	}
	return r[spotOf(f)] || isInUnknownField(f.Node)
}
