package engine

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// findSchema sets the subject's resource, or reports why the server will not know it.
func (w *worker) findSchema(s *rule.Subject) (served bool, err error) {
	s.Resource = w.in.Resource
	if s.Resource == nil {
		s.Resource = w.Release.Resource(s.APIVersion, s.Kind)
	}
	lacksType := s.APIVersion == "" || s.Kind == ""
	switch {
	case s.Resource != nil:
		if s.Resource.Optional && !s.Wire {
			decode.Optional(s)
		}
		return true, nil
	case s.Wire, s.Form != rule.Object && lacksType:
		return false, nil
	case s.APIVersion == "":
		s.Errorf(rule.Required, s.Node, "apiVersion is required").Missing = []string{"apiVersion"}
		return false, nil
	case s.Kind == "":
		s.Errorf(rule.Required, s.Node, "kind is required").Missing = []string{"kind"}
		return false, nil
	}
	return w.findCustomSchema(s)
}

func (w *worker) findCustomSchema(s *rule.Subject) (served bool, err error) {
	// A CRD may share a built-in group, if that has a dot.
	var found schema.Custom
	if group, _ := schema.SplitAPIVersion(s.APIVersion); strings.Contains(group, ".") {
		found, err = w.Catalog.Find(w.Release, s.APIVersion, s.Kind)
	}
	s.Resource = found.Resource
	if s.Resource != nil || err != nil {
		return true, err
	}
	if found.Defined {
		decode.UnservedByCRD(s, found.Served)
		return false, nil
	}
	if why, builtin := w.unserved(s); builtin {
		decode.Unserved(s, why)
		return false, nil
	}
	if w.Borrow != nil {
		s.Resource = w.Borrow(w.in.Name, s.APIVersion, s.Kind)
	}
	if s.Resource != nil {
		return true, nil
	}
	apiVersion := shown(decode.Lookup(s.Node, "apiVersion"), s.APIVersion)
	kind := shown(decode.Lookup(s.Node, "kind"), s.Kind)
	w.verdict.unknown = append(w.verdict.unknown, apiVersion+" "+kind)
	if w.RequireSchema {
		s.Errorf(missingSchema, s.Node, "there is no schema for %s in %s", kind, apiVersion)
	}
	return true, nil
}

// nameLender lets a reader doubt a borrowed schema.
func nameLender(faults []rule.Fault, resource *schema.Resource) {
	if resource == nil || resource.Lender == "" {
		return
	}
	for i := range faults {
		faults[i].Message += " (by the schema at " + resource.Lender + ")"
	}
}

type unservedAnswer struct {
	release          schema.Release
	apiVersion, kind string
	why              schema.Unserved
	builtin          bool
}

// unserved remembers its last answers, since the search for a misspelling is slow.
func (w *worker) unserved(s *rule.Subject) (schema.Unserved, bool) {
	const remembered = 64
	for _, a := range w.answers {
		if a.release == w.Release && a.kind == s.Kind && a.apiVersion == s.APIVersion {
			return a.why, a.builtin
		}
	}
	a := unservedAnswer{release: w.Release, apiVersion: strings.Clone(s.APIVersion), kind: strings.Clone(s.Kind)}
	a.why, a.builtin = w.Release.Unserved(s.APIVersion, s.Kind)
	if len(w.answers) == remembered {
		w.answers = w.answers[1:]
	}
	w.answers = append(w.answers, a)
	return a.why, a.builtin
}
