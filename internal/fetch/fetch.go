// Package fetch downloads with retries, through the cache. An old copy serves while the network is down.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
)

// Attempts is how often a download is tried that fails for a reason which may pass.
const Attempts = 3

// Client is safe for concurrent use.
type Client struct {
	// Timeout is for one attempt, and Pause is the time before the second.
	Timeout, Pause time.Duration
	// down has the cause for each host that has failed all attempts, which spares its other items the wait.
	down sync.Map
}

// New gives a client with a time-out.
func New(timeout time.Duration) *Client {
	return &Client{Timeout: timeout, Pause: 250 * time.Millisecond}
}

// Item is one thing to download.
type Item struct {
	// Shelf and Key are its place in the cache. Without a shelf, it has none.
	Shelf, Key string
	Host       string
	// IsFresh reports whether a copy may be used without asking, and IsUsable whether at all. Either may be nil.
	IsFresh  func(data []byte, age time.Duration) bool
	IsUsable func(data []byte) bool
	// Announce, if set, is called before the first attempt.
	Announce func()
	Download func(context.Context) ([]byte, error)
}

// Passing is a failure that may be gone in a moment.
type Passing struct{ Cause error }

func (p Passing) Error() string { return p.Cause.Error() }
func (p Passing) Unwrap() error { return p.Cause }

// Get gives an item, from the cache or the network.
func (c *Client) Get(ctx context.Context, item Item) ([]byte, error) {
	cached, isFresh := item.cached()
	cause, isDown := c.down.Load(item.Host)
	switch {
	case cached != nil && (isFresh || isDown):
		return cached, nil
	case isDown:
		return nil, cause.(error)
	case item.Announce != nil:
		item.Announce()
	}
	for attempt := 1; ; attempt++ {
		data, err := c.try(ctx, item)
		_, mayPass := errors.AsType[Passing](err)
		if !mayPass {
			return data, err
		}
		if cached == nil && attempt < Attempts {
			time.Sleep(time.Duration(attempt) * c.Pause)
			continue
		}
		if _, isUnreachable := errors.AsType[net.Error](err); isUnreachable {
			c.down.Store(item.Host, err)
		}
		if cached != nil {
			return cached, nil
		}
		return nil, err
	}
}

func (item Item) cached() (data []byte, isFresh bool) {
	if item.Shelf == "" {
		return nil, false
	}
	data, age := cache.Read(item.Shelf, item.Key)
	if data == nil || item.IsUsable != nil && !item.IsUsable(data) {
		return nil, false
	}
	return data, item.IsFresh != nil && item.IsFresh(data, age)
}

func (c *Client) try(ctx context.Context, item Item) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	data, err := item.Download(ctx)
	if err == nil && item.Shelf != "" {
		cache.Write(item.Shelf, item.Key, data)
	}
	return data, err
}

// Read gives the body of an answer. Its errors do not name the address, which may hold a token. A 404 is fs.ErrNotExist.
func Read(client *http.Client, request *http.Request, limit int64) ([]byte, error) {
	response, err := client.Do(request)
	if failure, failed := errors.AsType[*url.Error](err); failed {
		return nil, Passing{failure.Err}
	}
	defer response.Body.Close()
	if err := StatusError(response.StatusCode); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	switch {
	case err != nil:
		return nil, Passing{err}
	case int64(len(data)) > limit:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return data, nil
}

// ReadURL is Read without credentials.
func ReadURL(ctx context.Context, address string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("it is no URL")
	}
	return Read(http.DefaultClient, request, limit)
}

// notFound is a 404 in words.
type notFound struct{}

func (notFound) Error() string { return "the server answers 404 Not Found" }
func (notFound) Unwrap() error { return fs.ErrNotExist }

// StatusError gives nil for a 200.
func StatusError(status int) error {
	err := fmt.Errorf("the server answers %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusOK:
		return nil
	case status == http.StatusNotFound:
		return notFound{}
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return Passing{err}
	}
	return err
}

// HostOf gives "" for what is no URL.
func HostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}
