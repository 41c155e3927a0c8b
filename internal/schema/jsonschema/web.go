package jsonschema

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"time"

	"github.com/kubetrue/kubetrue/internal/fetch"
)

const (
	maxSchema = 64 << 20
	patience  = 10 * time.Second
	// freshFor is how long a download is used without asking again.
	freshFor = 24 * time.Hour
)

// notFound stands in the cache for a 404.
const notFound = "null"

func (f *Finder) download(address string) ([]byte, error) {
	data, err := f.web.Get(context.Background(), fetch.Item{
		Shelf: "schemas", Key: address, Host: fetch.HostOf(address),
		// A schema may be published at any moment, so a 404 is never fresh.
		IsFresh:  func(data []byte, age time.Duration) bool { return string(data) != notFound && age < freshFor },
		Announce: func() { f.OnDownload(withoutSecrets(address)) },
		Download: func(ctx context.Context) ([]byte, error) {
			data, err := fetch.ReadURL(ctx, address, maxSchema)
			if errors.Is(err, fs.ErrNotExist) {
				return []byte(notFound), nil
			} else if err != nil {
				return nil, err
			}
			return asJSON(data, "the answer") // so that an error page is never cached
		},
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", withoutSecrets(address), err)
	}
	if string(data) == notFound {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

func withoutSecrets(address string) string {
	u, err := url.Parse(address)
	if err != nil || !isURL(address) {
		return address
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}
