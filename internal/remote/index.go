package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// index has each version of each chart.
type index map[string]map[string]release

// release is one version of a chart. Its digest is "" if it is not known.
type release struct{ version, address, digest string }

var errWrongDigest = fetch.Bad.Because("it does not match the digest in the repository's index.yaml")

func (r release) matches(data []byte) bool {
	sum := sha256.Sum256(data)
	return r.digest == "" || strings.EqualFold(strings.TrimPrefix(r.digest, "sha256:"), hex.EncodeToString(sum[:]))
}

// resolve follows Helm's ResolveReferenceURL: a relative address keeps the repository's query.
func (r repository) resolve(address string) (string, error) {
	base, err := url.Parse(r.url)
	if err != nil {
		return "", errors.New("the repository's address is no URL")
	}
	reference, err := url.Parse(address)
	if err != nil || address == "" {
		return "", fetch.Bad.Because("the index has no URL for it")
	}
	if reference.IsAbs() {
		return address, nil
	}
	resolved := base.JoinPath("/").ResolveReference(reference)
	if base.RawQuery != "" {
		resolved.RawQuery = base.RawQuery
	}
	return resolved.String(), nil
}

func (s *Store) readIndex(ctx context.Context, r repository) (index, error) {
	address, err := r.resolve("index.yaml")
	if err != nil {
		return nil, err
	}
	data, err := r.read(ctx, s.client, address)
	if fetch.KindOf(err) == fetch.Missing {
		return nil, fetch.Missing.Because("the repository has no index.yaml: " + err.Error())
	}
	if err != nil {
		return nil, err
	}
	entries := new(syntax.Parser).YAML(syntax.View(data)).Root.Get("entries")
	if entries == nil {
		return nil, fetch.Bad.Because("the repository's index.yaml is no index of charts")
	}
	charts := index{}
	for chart := range entries.Children() {
		charts[strings.Clone(chart.Name())] = releasesOf(chart)
	}
	return charts, nil
}

func releasesOf(chart *syntax.Node) map[string]release {
	releases := map[string]release{}
	for entry := range chart.Children() {
		r := release{
			version: strings.Clone(entry.Get("version").Str()),
			address: strings.Clone(entry.Follow([]string{"urls", "0"}).Str()),
			digest:  strings.Clone(entry.Get("digest").Str()),
		}
		// Of two entries for one version, Helm takes the first.
		if _, isKnown := releases[r.version]; !isKnown {
			releases[r.version] = r
		}
	}
	return releases
}

func (s *Store) fromIndex(ctx context.Context, r repository, name string, wanted render.Versions) ([]byte, error) {
	charts, err := s.indexes.Get(r.url, func() (index, error) { return s.readIndex(ctx, r) })
	if fetch.KindOf(err) == fetch.Passing {
		s.indexes.Forget(r.url) // so that the next attempt asks again
	}
	if err != nil {
		return nil, err
	}
	if charts[name] == nil {
		return nil, fetch.Missing.Because("the repository has no chart of that name")
	}
	version, err := choose(slices.Sorted(maps.Keys(charts[name])), wanted)
	if err != nil {
		return nil, err
	}
	return s.readRelease(ctx, r, charts[name][version])
}

func (s *Store) readRelease(ctx context.Context, r repository, chosen release) ([]byte, error) {
	if strings.HasPrefix(chosen.address, "oci://") {
		return s.pull(ctx, chosen.address, chosen, render.Versions{Range: chosen.version})
	}
	address, err := r.resolve(chosen.address)
	if err != nil {
		return nil, err
	}
	data, err := r.read(ctx, s.client, address)
	if err == nil && !chosen.matches(data) {
		return nil, errWrongDigest
	}
	return data, err
}
