package transport

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/patch"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// write is one request under judgement.
type write struct {
	*repairer
	request *http.Request
	target  target
	form    rule.Form
	body    []byte
	room    *lease

	release schema.Release
	// resource is nil where there is no schema.
	resource *schema.Resource
	// isChanged is set once the body or the form is no longer that of the request.
	isChanged bool
	// faults has those with a fix, and unfixable the others.
	faults, unfixable []Fault
}

// guarded turns a panic into an error, so that the request still goes through.
func guarded(work func() error) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("a bug in kubetrue: %T", problem)
		}
	}()
	return work()
}

func (w *write) repair(s *server) (err error) {
	if len(w.body) == 0 {
		return nil
	}
	w.release, w.resource, err = s.schemaAt(w.request, w.target)
	isPatch := w.request.Method == http.MethodPatch
	if err != nil || w.resource == nil && !isPatch {
		return err
	}
	done, err := w.budget.takeTurn(w.request.Context(), len(w.body), w.room)
	if err != nil {
		return err
	}
	defer done()
	if isPatch {
		w.relabel()
	}
	if w.resource == nil || isPatch && w.form == rule.Object {
		return nil
	}
	return w.repairValues()
}

func (w *write) relabel() {
	mismatch := patch.Judge(string(w.body), w.form, w.resource)
	if mismatch == nil {
		return
	}
	fault := Fault{Kind: w.kind(), Name: w.target.name, Rule: patch.Type.Name, Message: mismatch.Message}
	if mismatch.Body == "" {
		w.unfixable = append(w.unfixable, fault)
		return
	}
	fault.Fix, fault.Repaired = "send it as "+mediaTypes[mismatch.Form], !w.options.ReportOnly
	w.faults = append(w.faults, fault)
	w.body, w.form, w.isChanged = []byte(mismatch.Body), mismatch.Form, fault.Repaired
}

// repairValues only decodes. What the later stages say is of a create, and the request may be any update.
func (w *write) repairValues() error {
	judge := engine.Engine{Release: w.release, Passes: w.decoding, Fix: !w.options.ReportOnly, Unsafe: w.options.Unsafe, ListFixed: true}
	result, output, err := judge.RunBytes(w.input(), w.body)
	// The server reads only a body's first document, and answers for a broken one.
	if err != nil || result.Documents+result.Skipped > 1 || len(output) > maxBody {
		return err
	}
	if i := slices.IndexFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == engine.Limit.Name }); i >= 0 {
		return errors.New(result.Findings[i].Message)
	}
	w.body, w.isChanged = output, w.isChanged || result.Fixed > 0
	for _, f := range result.Repairs {
		w.faults = append(w.faults, w.faultOf(f, true))
	}
	for _, f := range result.Findings {
		if f.Fix != nil {
			w.faults = append(w.faults, w.faultOf(f, false))
		} else if f.Severity == rule.Error || isDropped(f.Rule) {
			w.unfixable = append(w.unfixable, w.faultOf(f, false))
		}
	}
	return nil
}

func (w *write) input() engine.Input {
	return engine.Input{
		Form: w.form, APIVersion: w.resource.APIVersion(), Kind: w.resource.Kind, Resource: w.resource, Wire: true, SpellingLost: retypesYAML(w.request.Header),
	}
}

func (w *write) kind() string {
	if w.resource == nil {
		return ""
	}
	return w.resource.Kind
}

// changed gives the request with its new body, and the label for that.
func (w *write) changed(label rule.Form) *http.Request {
	r := withBody(w.request, w.body, w.room)
	if w.form == label {
		return r
	}
	r.Header.Set("Content-Type", mediaTypes[w.form])
	// Only an apply may have that.
	if query := r.URL.Query(); label == rule.Apply && query.Has("force") {
		query.Del("force")
		r.URL.RawQuery = query.Encode()
	}
	return r
}
