package fetch

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

func stallOf(host string) error {
	return &Error{kind: Unavailable, host: host, cause: errors.New("the server is silent or too slow, and has timed out")}
}

// patience halves with each host that stalls, since it is then more likely our network that swallows all requests.
func (c *Client) patience() time.Duration {
	const mostHalvings = 3
	return c.Timeout >> min(len(c.stalled.Members()), mostHalvings)
}

// Watch ends one exchange with a host when that makes no progress.
type Watch struct {
	client       *Client
	host         string
	context      context.Context //nolint:containedctx // a watch is its owner
	cancel       context.CancelCauseFunc
	lastProgress atomic.Pointer[time.Time]
}

// Watch fails for a host that has stalled before.
func (c *Client) Watch(ctx context.Context, host string) (*Watch, error) {
	if c.stalled.Has(host) {
		return nil, stallOf(host)
	}
	w := &Watch{client: c, host: host}
	w.context, w.cancel = context.WithCancelCause(ctx)
	w.Progress()
	go w.run()
	return w, nil
}

// Context is the one for the exchange.
func (w *Watch) Context() context.Context { return w.context }

// Progress starts the wait anew.
func (w *Watch) Progress() { w.lastProgress.Store(new(time.Now())) }

// Stop must be called when the exchange is over.
func (w *Watch) Stop() { w.cancel(nil) }

func (w *Watch) waited() time.Duration { return time.Since(*w.lastProgress.Load()) }

// run polls, since the patience may shrink during the wait.
func (w *Watch) run() {
	ticker := time.NewTicker(w.client.Timeout / 32)
	defer ticker.Stop()
	for w.waited() < w.client.patience() {
		select {
		case <-ticker.C:
		case <-w.context.Done():
			return
		}
	}
	w.client.stalled.Add(w.host)
	w.cancel(stallOf(w.host))
}

// Explain gives the true cause of a failure of the exchange.
func (w *Watch) Explain(err error) error {
	if w.context.Err() != nil {
		return context.Cause(w.context)
	}
	// A failure that is long in coming, such as a gateway's time-out, would cost each target as much as a stall.
	if KindOf(err) == Passing && w.waited() > w.client.Timeout/3 {
		w.client.stalled.Add(w.host)
		return stallOf(w.host)
	}
	return err
}
