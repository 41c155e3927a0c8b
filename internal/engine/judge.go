package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/builtin"
	"github.com/kubetrue/kubetrue/internal/rules/crd"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// verdict is what was found in one document.
type verdict struct {
	objects []Object
	faults  []fault
	unread  []*syntax.Node
	// unknown has "apiVersion kind" for each object without a schema.
	unknown []string
	// foreign is no Kubernetes object, sealed is under a SOPS MAC, and secret may hold a Secret.
	foreign, sealed, secret bool
	// mayHaveDirective spares most documents the search for "$patch".
	mayHaveDirective bool
}

// fault is a rule's fault with the object that it is in, if any.
type fault struct {
	rule.Fault
	object Object
}

// judge spares a clean document the search for Secrets. One that may hold
// a Secret is judged again once it is concealed, which gives other messages.
func (w *worker) judge(doc *syntax.Document) error {
	err := w.findFaults(doc)
	if err == nil && len(w.verdict.faults) > 0 {
		w.dropIgnored(doc)
	}
	isSilent := len(w.verdict.faults) == 0 && len(w.verdict.unknown) == 0
	if err != nil || isSilent || secret.Suspect(doc, w.in.Kind) == secret.Cleared {
		return err
	}
	secret.Conceal(doc)
	err = w.findFaults(doc)
	w.dropIgnored(doc)
	w.verdict.secret = true
	return err
}

func (w *worker) findFaults(doc *syntax.Document) error {
	v := &w.verdict
	*v = verdict{objects: v.objects[:0], faults: v.faults[:0], unread: v.unread[:0]}
	s := w.start(doc, Object{})
	if doc.Err != nil {
		w.unparsed(s)
	} else if doc.Root != nil {
		w.findObjects(s)
	}
	if len(v.objects) > 0 {
		decode.Document(s)
		w.jsonInName(s)
	}
	w.keepDocumentFaults(s)
	overflowed := s.Overflowed
	for i, o := range v.objects {
		s = w.start(doc, o)
		s.Follows = w.follows || i > 0
		if err := w.judgeObject(s); err != nil {
			return err
		}
		for _, f := range s.Faults {
			v.faults = append(v.faults, fault{f, o})
		}
		v.unread = append(v.unread, s.Unread...)
		overflowed = overflowed || s.Overflowed
	}
	if overflowed {
		w.refuseAsTooFaulty(doc)
	}
	return nil
}

// maxFaults bounds the memory for one document. A request has less, since many are under way at once.
func (w *worker) maxFaults() int {
	if w.in.Wire {
		return 10_000
	}
	return 100_000
}

// refuseAsTooFaulty keeps some faults as a sample, and no fix.
func (w *worker) refuseAsTooFaulty(doc *syntax.Document) {
	const sample = 100
	v := &w.verdict
	v.faults = slices.Clone(v.faults[:min(len(v.faults), sample)])
	for i := range v.faults {
		v.faults[i].Fix = nil
	}
	s := w.start(doc, Object{})
	s.Errorf(limitRule, syntax.Mark(int(doc.Root.Start)), "the document has more than the limit of %d faults, so none is repaired", w.maxFaults())
	w.keepDocumentFaults(s)
}

func (w *worker) start(doc *syntax.Document, o Object) *rule.Subject {
	s := &w.subject
	*s = rule.Subject{
		Document: doc, Node: o.Node, APIVersion: o.APIVersion, Kind: o.Kind, Release: w.Release,
		Form: w.in.Form, Wire: w.in.Wire, SpellingLost: w.in.SpellingLost, Faults: s.Faults[:0], Unread: s.Unread[:0],
		Room: w.maxFaults() - len(w.verdict.faults),
	}
	return s
}

func (w *worker) unparsed(s *rule.Subject) {
	doc := s.Document
	// Many JSON files of other tools have comments.
	if w.isNamedJSON() && !strings.Contains(doc.Text, "apiVersion") && !strings.Contains(doc.Text, "kind") && strings.Contains(doc.Text, "//") {
		w.verdict.foreign = true
		return
	}
	s.Errorf(ruleOf(doc.Err), syntax.Mark(doc.Err.Offset), "%s", explainSyntax(doc))
}

// explainSyntax blames a character that looks like a space, if the error is on its line or the next.
func explainSyntax(doc *syntax.Document) string {
	end := doc.Err.Offset
	for range 2 {
		start := strings.LastIndexByte(doc.Text[:end], '\n') + 1
		if strings.HasPrefix(strings.TrimLeft(doc.Text[start:], " -"), "\u00a0") {
			return "a non-breaking space cannot indent; use plain spaces"
		}
		end = max(start-1, 0)
	}
	return doc.Err.Cause
}

func (w *worker) isNamedJSON() bool {
	name := w.in.Name
	return strings.EqualFold(name[max(len(name)-len(".json"), 0):], ".json")
}

// jsonInName warns of a file that is named as JSON, but that only kubectl's YAML reader takes.
func (w *worker) jsonInName(s *rule.Subject) {
	if doc := s.Document; !doc.JSON && w.isNamedJSON() && opensWith(doc.Text, '{') {
		if err := new(syntax.Parser).JSON(doc.Text).Err; err != nil {
			s.Warnf(syntaxRule, syntax.Mark(err.Offset), "%s; kubectl reads the file as YAML, and the server refuses it as JSON", err.Cause)
		}
	}
}

// keepDocumentFaults gives each fault of the text to the object that it lies in.
func (w *worker) keepDocumentFaults(s *rule.Subject) {
	v := &w.verdict
	for _, f := range s.Faults {
		i, found := slices.BinarySearchFunc(v.objects, f.Node.Start, func(o Object, start int32) int { return int(o.Node.Start - start) })
		if !found {
			i--
		}
		var o Object
		if i >= 0 && (f.Node.Start < v.objects[i].Node.End || v.objects[i].Node == s.Document.Root) {
			o = v.objects[i]
		}
		v.faults = append(v.faults, fault{f, o})
	}
}

func (w *worker) judgeObject(s *rule.Subject) error {
	served, err := w.findSchema(s)
	if err != nil {
		return err
	}
	switch {
	case s.Form == rule.Object && !s.Wire && w.verdict.mayHaveDirective && decode.HasDirective(s.Node):
		s.Form = rule.StrategicPatch
	case s.Form != rule.Object && s.Node.Kind == syntax.List:
		s.Form = rule.JSONPatch
	case s.Form == rule.JSONPatch:
		return nil
	}
	decode.Object(s)
	walked := len(s.Faults)
	if s.Form == rule.Object && !s.Wire && served {
		builtin.Object(s)
		crd.Validate(s)
		decode.Reconcile(s, walked)
		walked = 0
		for _, pass := range w.Passes {
			pass(s)
		}
	}
	decode.Reconcile(s, walked)
	return nil
}

// findSchema sets the subject's resource, or reports why the server will not know it.
func (w *worker) findSchema(s *rule.Subject) (served bool, err error) {
	if s.Resource = w.in.Resource; s.Resource == nil {
		s.Resource = w.Release.Resource(s.APIVersion, s.Kind)
	}
	switch {
	case s.Resource != nil:
		if s.Resource.Optional && !s.Wire {
			decode.Optional(s)
		}
		return true, nil
	case s.Wire || s.Form != rule.Object && (s.APIVersion == "" || s.Kind == ""):
		return false, nil
	case s.APIVersion == "":
		s.Errorf(rule.Required, s.Node, "apiVersion is required").Missing = []string{"apiVersion"}
		return false, nil
	case s.Kind == "":
		s.Errorf(rule.Required, s.Node, "kind is required").Missing = []string{"kind"}
		return false, nil
	case w.in.AwaitCRDs:
		return false, ErrAwaitsCRDs
	}
	return w.findCustomSchema(s)
}

func (w *worker) findCustomSchema(s *rule.Subject) (served bool, err error) {
	// A CRD may share a built-in group, if that has a dot.
	var found schema.Custom
	if group, _ := schema.SplitAPIVersion(s.APIVersion); strings.Contains(group, ".") {
		if found, err = w.Catalog.Find(w.Release, s.APIVersion, s.Kind); err != nil {
			return false, err
		}
	}
	if s.Resource = found.Resource; s.Resource != nil {
		return true, nil
	}
	if found.Defined {
		decode.UnservedByCRD(s, found.Served)
		return false, nil
	}
	if why, builtin := w.unserved(s); builtin {
		decode.Unserved(s, why)
		return false, nil
	}
	apiVersion, kind := shown(decode.Lookup(s.Node, "apiVersion"), s.APIVersion), shown(decode.Lookup(s.Node, "kind"), s.Kind)
	w.verdict.unknown = append(w.verdict.unknown, apiVersion+" "+kind)
	if w.RequireSchema {
		s.Errorf(missingSchema, s.Node, "there is no schema for %s in %s", kind, apiVersion)
	}
	return true, nil
}

type unservedAnswer struct {
	release          schema.Release
	apiVersion, kind string
	why              schema.Unserved
	builtin          bool
}

// unserved remembers its last answers, since the search for a misspelling is slow.
func (w *worker) unserved(s *rule.Subject) (schema.Unserved, bool) {
	for _, a := range w.answers {
		if a.release == w.Release && a.kind == s.Kind && a.apiVersion == s.APIVersion {
			return a.why, a.builtin
		}
	}
	why, builtin := w.Release.Unserved(s.APIVersion, s.Kind)
	w.answers = append(w.answers[max(len(w.answers)-63, 0):], unservedAnswer{w.Release, strings.Clone(s.APIVersion), strings.Clone(s.Kind), why, builtin})
	return why, builtin
}
