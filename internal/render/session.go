package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
)

// Means is what all renders of a run share.
type Means struct {
	Context context.Context //nolint:containedctx // tracing renders again, long after Build has returned
	Pool    *sandbox.Pool
	Results *cache.Results
	// Remote is nil unless the user allows downloads.
	Remote Remote

	aborted atomic.Pointer[error]
}

// Abort fails the run, for a render that could not be done, and whose error nobody can be handed.
func (m *Means) Abort(err error) { m.aborted.CompareAndSwap(nil, &err) }

// AbortUnlessRefused takes the error of a render that only explains another. One that went past a limit only leaves us knowing less.
func (m *Means) AbortUnlessRefused(err error) {
	if _, isRefusal := errors.AsType[*sandbox.Refusal](err); err != nil && !isRefusal {
		m.Abort(err)
	}
}

// Err is set after Abort, so that nothing is printed or written on the word of that render.
func (m *Means) Err() error {
	if err := m.aborted.Load(); err != nil {
		return *err
	}
	return nil
}

// Supposition is what a chart is told in a render that only serves a comparison.
type Supposition struct {
	// HasFlatChance gives the same for each random value of one form.
	HasFlatChance bool
	// HasFullCluster gives it every API that it asks for, and makes the render an upgrade.
	HasFullCluster bool
}

// Outputs renders each target of one snapshot once. It is safe for concurrent use.
type Outputs struct {
	*Means
	Files *Files
	Supposition

	known parallel.Memo[*Target, *Output]
	// previous, if set, answers for all but the affected targets.
	previous   *Outputs
	isAffected func(*Target) bool
	// Borrow, if set, gives an output of other files that is surely a target's, or nil.
	Borrow func(*Target) *Output
}

// After gives those of some files that differ from these only for some targets.
func (o *Outputs) After(files *Files, isAffected func(*Target) bool) *Outputs {
	return &Outputs{Means: o.Means, Files: files, Supposition: o.Supposition, previous: o, isAffected: isAffected}
}

// Of gives an error only if the job could not be done.
func (o *Outputs) Of(t *Target) (*Output, error) {
	if o.previous != nil && !o.isAffected(t) {
		return o.previous.Of(t)
	}
	return o.known.Get(t, func() (*Output, error) {
		if output := o.borrowed(t); output != nil {
			return output, nil
		}
		s := &Session{Outputs: o, Server: t.Server, Variant: t.Variant, label: t.Label}
		output, err := t.render(s)
		if errors.Is(err, sandbox.ErrKilled) {
			err = s.named(err)
		}
		return output, err
	})
}

func (o *Outputs) borrowed(t *Target) *Output {
	if o.Borrow == nil {
		return nil
	}
	return o.Borrow(t)
}

// Session is the world as one target's render sees it.
type Session struct {
	*Outputs
	Server
	Variant helmflag.Variant
	label   string
}

func (s *Session) named(err error) error { return fmt.Errorf("%s: %w", s.label, err) }

// AbortUnlessRefused is as that of the Means, and names the target.
func (s *Session) AbortUnlessRefused(err error) {
	if err != nil {
		s.Means.AbortUnlessRefused(s.named(err))
	}
}

// Remote gets what is somebody else's.
type Remote interface {
	// Chart gives the archive of a chart in a Helm repository or an OCI registry.
	Chart(ctx context.Context, repository, name string, versions Versions) (*File, error)
	// Checkout gives the folder that holds a git repository at a ref, which may be "".
	Checkout(ctx context.Context, repository, ref string) (dir string, err error)
	// File gives what is at a URL.
	File(ctx context.Context, address string) (*File, error)
}

// Versions says which of a chart's will do.
type Versions struct {
	// Range may also be one version, a digest or "". Filter is a pattern for the tags that count, or "".
	Range, Filter string
	// NeedsThreeParts passes over such as 1.2 and 20240101, unless the range is just that.
	NeedsThreeParts bool
}

// NeedsOnline ends the message of a failure that --online would prevent.
const NeedsOnline = finding.NeedsOnline

// Public gives an address without its scheme, and without what may be a password or a token.
func Public(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	return strings.TrimLeft(address[strings.LastIndexByte(strings.Split(address, "/")[0], '@')+1:], "/")
}
