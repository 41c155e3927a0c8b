// Package remote gets other people's charts, bases and files, for a run that may go online.
package remote

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

const (
	maxFile = 100 << 20
	// pinnedFor is how long a version that is named exactly is used without asking again.
	pinnedFor = 7 * 24 * time.Hour
)

// Store is a render.Remote. It gets each thing once, and is safe for concurrent use.
type Store struct {
	client   *fetch.Client
	announce func(what string)
	items    parallel.Memo[itemID, []byte]
	// charts has one file for all releases of each, so that it is hashed and unpacked once.
	charts       parallel.Memo[string, *render.File]
	indexes      parallel.Memo[string, index]
	repositories func() []repository
	checkouts    checkouts
}

type itemID struct{ folder, key string }

// New takes a function that is told of each download.
func New(client *fetch.Client, announce func(what string)) *Store {
	return &Store{client: client, announce: announce, repositories: sync.OnceValue(readRepositories)}
}

// Close removes the checkouts that the cache could not take.
func (s *Store) Close() { s.checkouts.close() }

// get names the thing in its errors.
func (s *Store) get(ctx context.Context, what string, isPinned bool, item fetch.Item) ([]byte, error) {
	item.Announce = func() { s.announce(what) }
	item.IsFresh = func(_ []byte, age time.Duration) bool { return isPinned && age < pinnedFor }
	data, err := s.items.Get(itemID{item.Folder, item.Key}, func() ([]byte, error) { return s.client.Get(ctx, item) })
	if err == nil {
		return data, nil
	}
	err = fmt.Errorf("%s cannot be downloaded: %w", what, err)
	if kind := fetch.KindOf(err); kind == fetch.Missing || kind == fetch.Bad {
		return nil, render.Unserved{Cause: err}
	}
	return nil, err
}

// File is as render.Remote's.
func (s *Store) File(ctx context.Context, address string) (*render.File, error) {
	name := render.Public(address)
	data, err := s.get(ctx, name, false, fetch.Item{
		Folder: "files", Key: address, Host: fetch.HostOf(address),
		Check:    func(data []byte) error { return checkFile(address, data) },
		Download: func(ctx context.Context) ([]byte, error) { return s.client.ReadURL(ctx, address, maxFile) },
	})
	return render.NewFile(name, data), err
}

// Chart is as render.Remote's.
func (s *Store) Chart(ctx context.Context, address, name string, versions render.Versions) (*render.File, error) {
	r, err := s.repositoryAt(address)
	if err != nil {
		return nil, err
	}
	download := func(ctx context.Context) ([]byte, error) { return s.fromIndex(ctx, r, name, versions) }
	whole := strings.TrimSuffix(r.url+"/"+name, "/")
	if strings.HasPrefix(r.url, "oci://") {
		download = func(ctx context.Context) ([]byte, error) { return s.pull(ctx, whole, release{}, versions) }
	}
	what := strings.TrimSuffix(render.Public(r.url)+"/"+name, "/")
	what = strings.TrimSuffix(what+":"+versions.Range, ":")
	key := fmt.Sprintf("%s %+v", whole, versions)
	if isExact(versions.Range) {
		key = whole + " " + versions.Range
	}
	data, err := s.get(ctx, "the chart "+what, isExact(versions.Range), fetch.Item{
		Folder: "charts", Key: key, Host: fetch.HostOf(r.url), Check: checkChart, Download: download,
	})
	return s.charts.Value(key, func() *render.File { return render.NewFile(what, data) }), err
}
