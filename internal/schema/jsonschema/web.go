package jsonschema

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
)

const (
	maxSchema = 64 << 20
	attempts  = 3
	// freshFor is how long a download is used without asking again.
	freshFor = 24 * time.Hour
)

type web struct {
	client *http.Client
	pause  time.Duration
	// isDown spares the other cached answers a time-out each.
	isDown atomic.Bool
}

func newWeb() *web {
	return &web{client: &http.Client{Timeout: 10 * time.Second}, pause: 250 * time.Millisecond}
}

// notFound stands in the cache for a 404.
const notFound = "null"

// get falls back on an old answer while the server cannot be reached.
func (w *web) get(address string, announce func(string)) ([]byte, error) {
	cached, age := cache.Read("schemas", address)
	// A schema may be published at any moment, so a 404 is never fresh.
	isFresh := string(cached) != notFound && age < freshFor
	if cached != nil && (isFresh || w.isDown.Load()) {
		return remembered(cached)
	}
	announce(withoutSecrets(address))
	for attempt := 1; ; attempt++ {
		data, again, err := w.download(address)
		switch {
		case err == nil:
			cache.Write("schemas", address, data)
			return data, nil
		case errors.Is(err, fs.ErrNotExist):
			cache.Write("schemas", address, []byte(notFound))
			return nil, err
		case again && cached != nil:
			w.isDown.Store(true)
			return remembered(cached)
		case !again || attempt == attempts:
			return nil, fmt.Errorf("reading %s: %w", withoutSecrets(address), err)
		}
		time.Sleep(time.Duration(attempt) * w.pause)
	}
}

func remembered(cached []byte) ([]byte, error) {
	if string(cached) == notFound {
		return nil, fs.ErrNotExist
	}
	return cached, nil
}

func (w *web) download(address string) (data []byte, again bool, err error) {
	response, err := w.client.Get(address)
	if failure, ok := err.(*url.Error); ok { //nolint:errorlint // Get returns exactly this type, and its text has the whole URL
		return nil, true, failure.Err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		return nil, false, fs.ErrNotExist
	case status != http.StatusOK:
		return nil, status >= 500 || status == http.StatusTooManyRequests, fmt.Errorf("the server answers %d %s", status, http.StatusText(status))
	}
	data, err = io.ReadAll(io.LimitReader(response.Body, maxSchema+1))
	if len(data) > maxSchema {
		return nil, false, fmt.Errorf("the schema is larger than %d MiB", maxSchema>>20)
	}
	if err == nil {
		data, err = asJSON(data, "the answer") // so that an error page is never cached
		return data, false, err
	}
	return nil, true, err
}

func withoutSecrets(address string) string {
	u, err := url.Parse(address)
	if err != nil || !isURL(address) {
		return address
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}
