package transport

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/kubetrue/kubetrue/internal/discovery"
)

// patience bounds how long a write waits for one answer, and how long a failure is remembered.
const patience = 5 * time.Second

// shortTrust keeps an answer for 25 times as long as it took. Asking again then
// costs a stream of writes 4% at most, however far away the server is.
func shortTrust(took time.Duration) time.Duration { return 25 * took }

// fact is something that the server has to be asked for, and that may change.
type fact[T any] struct {
	// ask may use the last value to ask more cheaply.
	ask   func(ctx context.Context, client discovery.Client, last T) (T, error)
	trust func(took time.Duration) time.Duration

	// turn lets one request ask at a time, and the others give up when their context ends.
	turn chan struct{}
	last atomic.Pointer[answer[T]]
}

type answer[T any] struct {
	value          T
	err            error
	asked, expires time.Time
}

func newFact[T any](ask func(context.Context, discovery.Client, T) (T, error), trust func(time.Duration) time.Duration) *fact[T] {
	f := &fact[T]{ask: ask, trust: trust, turn: make(chan struct{}, 1)}
	f.last.Store(&answer[T]{})
	return f
}

// trusted returns the last answer, or nil if it has expired.
func (f *fact[T]) trusted() *answer[T] {
	if a := f.last.Load(); time.Now().Before(a.expires) {
		return a
	}
	return nil
}

// doubt makes the next request ask again.
func (f *fact[T]) doubt() {
	last := f.last.Load()
	expired := *last
	expired.expires = time.Time{}
	f.last.CompareAndSwap(last, &expired)
}

// since returns what the server said when asked after a moment. Requests that wait together share one question.
func (f *fact[T]) since(ctx context.Context, moment time.Time, client discovery.Client) (T, error) {
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return f.last.Load().value, ctx.Err()
	}
	last := f.last.Load()
	hasJustFailed := last.err != nil && time.Now().Before(last.expires)
	if last.asked.After(moment) || hasJustFailed {
		return last.value, last.err
	}

	asked := time.Now()
	value, err := f.ask(ctx, client, last.value)
	took := time.Since(asked)
	switch {
	case err == nil:
		f.last.Store(&answer[T]{value: value, asked: asked, expires: time.Now().Add(f.trust(took))})
		return value, nil
	case ctx.Err() != nil, discovery.HasStatus(err, http.StatusUnauthorized):
		// That says something about this request, and nothing about the next.
	default:
		expires := time.Now().Add(min(shortTrust(took), patience))
		f.last.Store(&answer[T]{value: last.value, err: err, asked: asked, expires: expires})
	}
	return last.value, err
}
