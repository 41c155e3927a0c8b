package fetch

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// leastProgress is how many bytes of a body tell a slow server from one that trickles.
const leastProgress = 16 << 10

// HTTP gives a client whose requests are watched.
func (c *Client) HTTP(next http.RoundTripper) *http.Client {
	return &http.Client{Transport: watchedTransport{client: c, next: next}}
}

type watchedTransport struct {
	client *Client
	next   http.RoundTripper
}

func (t watchedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	watch, err := t.client.Watch(request.Context(), request.URL.Host)
	if err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(request.WithContext(watch.Context()))
	if err != nil {
		defer watch.Stop()
		return nil, watch.Explain(networkError(watch.host, err))
	}
	if err := StatusError(response.StatusCode); KindOf(err) == Passing {
		defer watch.Stop()
		response.Body.Close()
		return nil, watch.Explain(err)
	}
	watch.Progress()
	response.Body = &watchedBody{ReadCloser: response.Body, watch: watch}
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	watch         *Watch
	sinceProgress int
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	count, err := b.ReadCloser.Read(buffer)
	b.sinceProgress += count
	if b.sinceProgress >= leastProgress {
		b.sinceProgress = 0
		b.watch.Progress()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.watch.Explain(networkError(b.watch.host, err))
	}
	return count, err
}

func (b *watchedBody) Close() error {
	defer b.watch.Stop()
	return b.ReadCloser.Close()
}

// Read gives the body of an answer. The client must come from HTTP.
func Read(client *http.Client, request *http.Request, limit int64) ([]byte, error) {
	response, err := client.Do(request)
	if failure, isOurs := errors.AsType[*Error](err); isOurs {
		return nil, failure
	}
	if err != nil {
		return nil, Bad.Because("the server's redirects lead nowhere")
	}
	defer response.Body.Close()
	if err := StatusError(response.StatusCode); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLarge(limit)
	}
	return data, err
}

// ReadURL is Read with no credentials but those in the address.
func (c *Client) ReadURL(ctx context.Context, address string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("it is no URL")
	}
	return Read(c.HTTP(http.DefaultTransport), request, limit)
}

// HostOf names the host of a URL for a user.
func HostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return "an address without a host"
	}
	return parsed.Host
}

// IsNamed reports whether the path of a URL has one of some extensions.
func IsNamed(address string, extensions ...string) bool {
	parsed, err := url.Parse(address)
	return err == nil && slices.Contains(extensions, strings.ToLower(path.Ext(parsed.Path)))
}
