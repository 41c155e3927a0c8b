// Package transport repairs the bodies of Kubernetes API requests on their way.
// It fits any http.Client, and client-go through rest.Config.Wrap.
package transport

import (
	"net/http"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/engine"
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
	// OnUnfixable is called after the answer, for each fault without a fix that the server
	// has refused, and for each field without one that it has dropped. It may be nil.
	OnUnfixable func(*http.Request, Fault)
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
	passes := engine.Passes()
	decoding := slices.DeleteFunc(slices.Clone(passes), func(pass rule.Pass) bool { return pass.Stage > rule.Decode })
	return &repairer{next: next, options: options, passes: passes, decoding: decoding, budget: newBudget()}
}

// Wrap returns New as a function for rest.Config.Wrap.
func Wrap(options Options) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper { return New(next, options) }
}

type repairer struct {
	next    http.RoundTripper
	options Options
	// decoding has those of the passes whose faults are repaired.
	passes, decoding []rule.Pass
	budget           budget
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
	w := &write{repairer: t, request: r, target: target, form: form, body: body, room: room}
	err = guarded(func() error { return w.repair(server) })
	if err := r.Context().Err(); err != nil {
		r.Body.Close()
		return nil, err
	}
	if err != nil {
		w = &write{repairer: t, request: r}
		if t.options.OnError != nil {
			t.options.OnError(r, err)
		}
	}
	if w.isChanged {
		w.request = w.changed(form)
	}
	response, err := w.send()
	if target.isCRD() {
		server.doubtSchemas()
	}
	return response, err
}

func (w *write) send() (*http.Response, error) {
	w.tell(w.options.OnFault, w.faults)
	// The answer may take long, and a large body has no room for so long.
	if len(w.body) > smallBody {
		w.body = nil
	}
	response, err := w.next.RoundTrip(w.request)
	if err != nil {
		return response, err
	}
	var explained []Fault
	_ = guarded(func() error { // the server's own answer says the rest
		explained = w.explain(response.StatusCode)
		return nil
	})
	w.tell(w.options.OnUnfixable, explained)
	addWarnings(response.Header, append(w.faults, explained...))
	return response, nil
}

func (w *write) tell(listener func(*http.Request, Fault), faults []Fault) {
	for i := 0; listener != nil && i < len(faults); i++ {
		listener(w.request, faults[i])
	}
}
