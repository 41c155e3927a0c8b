// Package transport repairs the bodies of Kubernetes API requests on their way.
// It fits any http.Client, and client-go through rest.Config.Wrap.
package transport

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Options are the settings of a transport. The zero value makes the safe fixes.
type Options struct {
	// Unsafe also makes the fixes that are likely guesses.
	Unsafe bool
	// ReportOnly changes no request. The faults are still reported.
	ReportOnly bool
	// OnFault is called for each fault that has a fix, before the request is sent. It may be nil.
	OnFault func(*http.Request, Fault)
	// OnError is called for a request that is sent unchecked because of a failure. It may be nil.
	OnError func(*http.Request, error)
}

// New returns a RoundTripper that repairs JSON and YAML writes and passes them
// to next, or to http.DefaultTransport if that is nil. It asks the server of each
// request, with that request's credentials, for its version and its CRDs. Each
// fault comes back as a Warning header. Whatever it cannot judge it passes on as
// it is, and it never sends a request twice. It is safe for concurrent use. To bound
// its memory, large bodies take turns, and wait as long as their context allows.
func New(next http.RoundTripper, options Options) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return &repairer{next: next, options: options, passes: engine.Passes(), budget: newBudget()}
}

// Wrap returns New as a function for rest.Config.Wrap.
func Wrap(options Options) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper { return New(next, options) }
}

type repairer struct {
	next    http.RoundTripper
	options Options
	passes  []rule.Pass
	budget  budget
	// servers has a *server for each base URL.
	servers sync.Map
}

// WrappedRoundTripper lets client-go reach the TLS settings and the idle connections below.
func (t *repairer) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t *repairer) RoundTrip(r *http.Request) (*http.Response, error) {
	form, readable := parseForm(r)
	hasBody := r.Body != nil && r.Body != http.NoBody
	if !readable || !hasBody || r.ContentLength > maxBody {
		return t.next.RoundTrip(r)
	}
	target, known := parseTarget(r)
	if !known {
		return t.next.RoundTrip(r)
	}
	r, body, room, err := t.budget.readBody(r)
	if err != nil {
		return nil, err
	}
	defer room.end()
	server := t.serverOf(r, target)
	repaired, faults, err := t.repair(server, r, target, form, body, room)
	if err := r.Context().Err(); err != nil {
		r.Body.Close()
		return nil, err
	}
	if err != nil && t.options.OnError != nil {
		t.options.OnError(r, err)
	}
	if repaired != nil {
		r = withBody(r, repaired, room)
	}
	if t.options.OnFault != nil {
		for _, fault := range faults {
			t.options.OnFault(r, fault)
		}
	}
	response, err := t.next.RoundTrip(r)
	if target.isCRD() {
		server.doubtSchemas()
	}
	if err == nil && faults != nil {
		addWarnings(response.Header, faults)
	}
	return response, err
}

// repair gives nil for a body that is to go as it is.
func (t *repairer) repair(s *server, r *http.Request, target target, form rule.Form, body []byte, room *lease) (repaired []byte, faults []Fault, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			repaired, faults, err = nil, nil, fmt.Errorf("a bug in kubetrue: %T", problem)
		}
	}()
	if len(body) == 0 {
		return nil, nil, nil
	}
	release, resource, err := s.schemaAt(r, target)
	if resource == nil {
		return nil, nil, err
	}
	judge := engine.Engine{Release: release, Passes: t.passes, Fix: !t.options.ReportOnly, Unsafe: t.options.Unsafe, ListFixed: true}
	in := engine.Input{
		Form: form, APIVersion: resource.APIVersion(), Kind: resource.Kind, Resource: resource, Wire: true, SpellingLost: retypesYAML(r.Header),
	}
	done, err := t.budget.takeTurn(r.Context(), len(body), room)
	if err != nil {
		return nil, nil, err
	}
	defer done()
	result, output, err := judge.RunBytes(in, body)
	// The server reads only a body's first document, and answers for a broken one.
	if err != nil || result.Documents+result.Skipped > 1 || len(output) > maxBody {
		return nil, nil, err
	}
	if i := slices.IndexFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == "limit" }); i >= 0 {
		return nil, nil, errors.New(result.Findings[i].Message)
	}
	if result.Fixed > 0 {
		repaired = output
	}
	faults = appendFaults(faults, result.Repairs, resource.Kind, true)
	return repaired, appendFaults(faults, result.Findings, resource.Kind, false), nil
}
