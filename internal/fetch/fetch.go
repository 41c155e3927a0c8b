// Package fetch downloads with retries, through the cache. An old copy serves while its server is of no use.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/parallel"
)

// Attempts is how often a download is tried that fails for a reason which may pass.
const Attempts = 3

// Client is for one run, and is safe for concurrent use.
type Client struct {
	// Timeout is how long a server may make no progress, and Pause is the time before a second attempt.
	Timeout, Pause time.Duration

	notify func(note string)
	// stalled has the hosts that are not asked again.
	stalled parallel.Set[string]
	// failing has the hosts that have failed all attempts at one item, and get only one at the next.
	failing parallel.Set[string]
	noted   parallel.Set[topic]
}

// topic is what a user is told of only once.
type topic struct {
	host         string
	isBadContent bool
}

// New takes a function that is told of each host that is of no use.
func New(notify func(note string)) *Client {
	return &Client{Timeout: 15 * time.Second, Pause: 250 * time.Millisecond, notify: notify}
}

// Item is one thing to download.
type Item struct {
	// Folder and Key are its place in the cache.
	Folder, Key string
	Host        string
	// Check says what is wrong with a download, or with a copy in the cache.
	Check func(data []byte) error
	// IsFresh reports whether a copy may be used without asking.
	IsFresh func(data []byte, age time.Duration) bool
	// Announce is called before the first attempt.
	Announce func()
	Download func(context.Context) ([]byte, error)
}

// Get gives an item, from the cache or the network.
func (c *Client) Get(ctx context.Context, item Item) ([]byte, error) {
	cached, age := cache.Read(item.Folder, item.Key)
	hasCopy := cached != nil && item.Check(cached) == nil
	if hasCopy && item.IsFresh(cached, age) {
		return cached, nil
	}

	attempts := Attempts
	if hasCopy || c.failing.Has(item.Host) {
		attempts = 1
	}
	data, err := c.download(ctx, item, attempts)
	switch {
	case err == nil:
		cache.Write(item.Folder, item.Key, data)
		return data, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case KindOf(err) == Missing:
		cache.Remove(item.Folder, item.Key)
		return nil, err
	case hasCopy:
		c.note(item, err)
		return cached, nil
	case KindOf(err) != Bad:
		c.note(item, err)
	}
	return nil, err
}

func (c *Client) download(ctx context.Context, item Item, attempts int) ([]byte, error) {
	if c.stalled.Has(item.Host) {
		return nil, stallOf(item.Host)
	}
	item.Announce()
	for attempt := 1; ; attempt++ {
		data, err := c.try(ctx, item)
		if KindOf(err) != Passing {
			return data, err
		}
		if attempt == attempts {
			c.failing.Add(item.Host)
			return nil, err
		}
		select {
		case <-time.After(time.Duration(attempt) * c.Pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) try(ctx context.Context, item Item) ([]byte, error) {
	// Even a download that makes progress must end.
	const timeoutsPerDownload = 40
	tooLong := stallOf(item.Host)
	ctx, cancel := context.WithTimeoutCause(ctx, timeoutsPerDownload*c.Timeout, tooLong)
	defer cancel()

	data, err := item.Download(ctx)
	switch {
	case err == nil:
		return data, item.Check(data)
	case errors.Is(context.Cause(ctx), tooLong):
		c.stalled.Add(item.Host)
		return nil, tooLong
	}
	return nil, err
}

// note tells of a failure that the run goes on with.
func (c *Client) note(item Item, err error) {
	about := topic{host: item.Host, isBadContent: KindOf(err) == Bad}
	if failure, isOurs := errors.AsType[*Error](err); isOurs {
		about.host = cmp.Or(failure.host, item.Host)
	}
	switch isNew := c.noted.Add(about); {
	case !isNew:
	case about.isBadContent:
		c.notify("a download from " + about.host + " is bad: " + err.Error() + "; an older copy from the cache serves")
	default:
		c.notify("cannot download from " + about.host + ": " + err.Error() + "; copies from the cache serve, and what has none is not checked")
	}
}
