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
	"net/url"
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
}

// Refusal is an answer other than 200 OK.
type Refusal struct {
	Status  int
	Message string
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

// get reads a path. With an ETag, an unchanged answer is a Refusal with status 304.
func (c Client) get(ctx context.Context, path, accept, etag string) (body []byte, newETag string, err error) {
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
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		return nil, "", err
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
		return nil, "", &Refusal{Status: response.StatusCode, Message: status.Message}
	}
	return body, response.Header.Get("ETag"), nil
}

func getJSON[T any](ctx context.Context, c Client, path, accept string) (value T, body []byte, err error) {
	if body, _, err = c.get(ctx, path, accept, ""); err != nil {
		return value, nil, err
	}
	if err := json.Unmarshal(body, &value); err != nil {
		return value, nil, fmt.Errorf("the answer is not that of a Kubernetes API server: %w", err)
	}
	return value, body, nil
}
