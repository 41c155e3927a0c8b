// Package discovery asks an API server for its version and its schemas. It
// needs only a RoundTripper, so that package transport can do without client-go.
package discovery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"time"
)

// maxAnswer is far above the OpenAPI document of the largest known API groups.
const maxAnswer = 256 << 20

// Client reads from one server.
type Client struct {
	Transport http.RoundTripper
	// Base is the server's URL, with its path prefix if it has one.
	Base *url.URL
	// Header goes with every request. It may be nil.
	Header http.Header
	// Patience bounds each request. It counts from the connection, since a login comes before that and may take minutes.
	Patience time.Duration
}

// ErrTimeout is the error of a request that ran out of Patience.
var ErrTimeout = errors.New("no answer in time")

// Refusal is an answer other than 200 OK.
type Refusal struct {
	Status  int
	Message string
	// retryAfter is the header of that name.
	retryAfter string
}

// pause gives the time after which the server asks to be tried again, as client-go reads it.
func (r *Refusal) pause() (time.Duration, bool) {
	const longest = 60
	seconds, err := strconv.Atoi(r.retryAfter)
	isPassing := r.Status == http.StatusTooManyRequests || r.Status >= http.StatusInternalServerError
	return time.Duration(seconds) * time.Second, isPassing && err == nil && seconds <= longest
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("%d %s", r.Status, http.StatusText(r.Status))
	if r.Message == "" || r.Message == http.StatusText(r.Status) {
		return text
	}
	return text + ": " + r.Message
}

// HasStatus reports whether err is a Refusal with that status.
func HasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Status == status
}

// maxRetries is client-go's.
const maxRetries = 10

// get reads a path. With an ETag, an unchanged answer is a Refusal with status 304.
func (c Client) get(ctx context.Context, path, accept, etag string) (body []byte, newETag string, err error) {
	for retries := 0; ; retries++ {
		body, newETag, err = c.getInTime(ctx, path, accept, etag)
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused || retries == maxRetries {
			return body, newETag, err
		}
		pause, mayRetry := refusal.pause()
		if !mayRetry {
			return nil, "", err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, "", err
		}
	}
}

func (c Client) getInTime(ctx context.Context, path, accept, etag string) (body []byte, newETag string, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(c.Patience, func() { cancel(ErrTimeout) })
	timer.Stop()
	defer timer.Stop()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { timer.Reset(c.Patience) }})
	body, newETag, err = c.getOnce(ctx, path, accept, etag)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return body, newETag, err
}

// keepTLS follows redirects as kubectl does, but never takes the credentials to plain HTTP.
func keepTLS(next *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	dropsTLS := via[0].URL.Scheme == "https" && next.URL.Scheme != "https"
	if dropsTLS || len(via) >= maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func (c Client) getOnce(ctx context.Context, path, accept, etag string) (body []byte, newETag string, err error) {
	target := *c.Base
	target.Path, target.RawPath = c.Base.Path+path, c.Base.EscapedPath()+path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, "", err
	}
	if c.Header != nil {
		request.Header = c.Header.Clone()
	}
	request.Header.Set("Accept", accept)
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	client := http.Client{Transport: c.Transport, CheckRedirect: keepTLS}
	response, err := client.Do(request)
	if err != nil {
		return nil, "", errors.Unwrap(err) // without the URL, which the callers name in their own way
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	switch {
	case err != nil:
		return nil, "", err
	case len(body) > maxAnswer:
		return nil, "", fmt.Errorf("the answer is larger than %d MiB", maxAnswer>>20)
	case response.StatusCode != http.StatusOK:
		var status struct{ Message string }
		_ = json.Unmarshal(body, &status) // without a Status, the code has to do
		return nil, "", &Refusal{Status: response.StatusCode, Message: status.Message, retryAfter: response.Header.Get("Retry-After")}
	}
	return body, response.Header.Get("ETag"), nil
}

type prefixKey struct{}

// WithPrefix tells the repairing transport the escaped path of its server's URL, so that it need not guess.
func WithPrefix(ctx context.Context, prefix string) context.Context {
	return context.WithValue(ctx, prefixKey{}, prefix)
}

// Prefix gives what WithPrefix was told, or "".
func Prefix(ctx context.Context) string {
	prefix, _ := ctx.Value(prefixKey{}).(string)
	return prefix
}

func getJSON[T any](ctx context.Context, c Client, path, accept string) (value T, err error) {
	body, _, err := c.get(ctx, path, accept, "")
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(body, &value); err != nil {
		return value, fmt.Errorf("the answer is not that of a Kubernetes API server: %w", err)
	}
	return value, nil
}
