package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/render"
)

// chartLayers are the media types of a chart's archive: today's, an early one, and that of `flux push artifact`.
var chartLayers = []string{
	"application/vnd.cncf.helm.chart.content.v1.tar+gzip",
	"application/tar+gzip",
	"application/vnd.cncf.flux.content.v1.tar+gzip",
}

var errNoChart = fetch.Bad.Because("it is no Helm chart")

// pull gets a chart from a registry. A tag or a digest in the address wins over the version.
func (s *Store) pull(ctx context.Context, address string, wanted release, versions render.Versions) ([]byte, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(address, "oci://"))
	if err != nil {
		return nil, errors.New("it is no OCI address")
	}
	repository.Client = newRegistryClient(s.client)
	versions.Range = cmp.Or(repository.Reference.Reference, versions.Range)
	data, err := pullFrom(ctx, repository, wanted, versions)
	// As for Docker, a registry on loopback needs no TLS.
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(repository.Reference.Host()) {
		repository.PlainHTTP = true
		data, err = pullFrom(ctx, repository, wanted, versions)
	}

	// The errors of oras quote addresses and answers, so none is passed on.
	failure, isOurs := errors.AsType[*fetch.Error](err)
	switch {
	case err == nil:
		return data, nil
	case isOurs:
		return nil, failure
	case errors.Is(err, errdef.ErrInvalidReference):
		return nil, fetch.Missing.Because("its version is no tag, digest or range")
	}
	return nil, fetch.Bad.Because("the registry's answer is damaged, or is none of a registry")
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

func pullFrom(ctx context.Context, repository *remote.Repository, wanted release, versions render.Versions) ([]byte, error) {
	tag, err := tagFor(ctx, repository, versions)
	if err != nil {
		return nil, err
	}
	text, err := fetchManifest(ctx, repository, tag)
	if err != nil {
		return nil, err
	}
	layer, err := chartLayer(text)
	if err != nil {
		return nil, err
	}
	data, err := content.FetchAll(ctx, repository, layer)
	if err != nil {
		return nil, err
	}
	// An index that leads to a registry has the digest of either.
	if !wanted.matches(data) && !wanted.matches(text) {
		return nil, errWrongDigest
	}
	return data, nil
}

// fetchManifest does without the root package of oras, whose start every run would pay for.
func fetchManifest(ctx context.Context, repository *remote.Repository, tag string) ([]byte, error) {
	const maxManifest = 4 << 20
	descriptor, body, err := repository.FetchReference(ctx, tag)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if descriptor.Size > maxManifest {
		return nil, errNoChart
	}
	return content.ReadAll(body, descriptor)
}

func chartLayer(text []byte) (ocispec.Descriptor, error) {
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return ocispec.Descriptor{}, err
	}
	i := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool { return slices.Contains(chartLayers, layer.MediaType) })
	switch {
	case i < 0:
		return ocispec.Descriptor{}, errNoChart
	case manifest.Layers[i].Size > maxFile:
		return ocispec.Descriptor{}, fetch.TooLarge(maxFile)
	}
	return manifest.Layers[i], nil
}

// tagFor resolves a range. A tag cannot hold a "+", so Helm writes "_".
func tagFor(ctx context.Context, repository *remote.Repository, versions render.Versions) (string, error) {
	version := versions.Range
	_, notRange := semver.NewConstraint(cmp.Or(version, "*"))
	if isExact(version) || notRange != nil {
		return strings.ReplaceAll(version, "+", "_"), nil
	}
	tags, err := registry.Tags(ctx, repository)
	if err != nil {
		return "", err
	}
	for i := range tags {
		tags[i] = strings.ReplaceAll(tags[i], "_", "+")
	}
	chosen, err := choose(tags, versions)
	return strings.ReplaceAll(chosen, "+", "_"), err
}
