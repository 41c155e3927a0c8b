package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/kubetrue/kubetrue/internal/fetch"
)

// chartLayers are the media types of a chart's archive, today's and an early one.
var chartLayers = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// pull gets a chart from a registry. A tag or a digest in the address wins over the version.
func pull(ctx context.Context, address, version string) ([]byte, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(address, "oci://"))
	if err != nil {
		return nil, errors.New("it is no OCI address")
	}
	repository.Client, err = registryClient()
	if err != nil {
		return nil, err
	}
	version = cmp.Or(repository.Reference.Reference, version)
	data, err := pullFrom(ctx, repository, version)
	// As for Docker, a registry on loopback needs no TLS.
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(repository.Reference.Host()) {
		repository.PlainHTTP = true
		data, err = pullFrom(ctx, repository, version)
	}
	if failure, isAnswer := errors.AsType[*errcode.ErrorResponse](err); isAnswer {
		return nil, fetch.StatusError(failure.StatusCode)
	}
	if failure, isNetwork := errors.AsType[*url.Error](err); isNetwork {
		return nil, fetch.Passing{Cause: failure.Err}
	}
	return data, err
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

// registryClient has the logins of Helm, and then those of Docker, as Helm itself does.
func registryClient() (*auth.Client, error) {
	path := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	options := credentials.StoreOptions{DetectDefaultNativeStore: true}
	helm, err := credentials.NewStore(path, options)
	if err != nil {
		return nil, err
	}
	var logins credentials.Store = helm
	if docker, err := credentials.NewStoreFromDocker(options); err == nil {
		logins = credentials.NewStoreWithFallbacks(helm, docker)
	}
	return &auth.Client{Client: http.DefaultClient, Cache: auth.NewCache(), Credential: credentials.Credential(logins)}, nil
}

func pullFrom(ctx context.Context, repository *remote.Repository, version string) ([]byte, error) {
	tag, err := tagFor(ctx, repository, version)
	if err != nil {
		return nil, err
	}
	manifest, err := fetchManifest(ctx, repository, tag)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool { return slices.Contains(chartLayers, layer.MediaType) })
	switch {
	case i < 0:
		return nil, errors.New("it is no Helm chart")
	case manifest.Layers[i].Size > maxFile:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFile>>20)
	}
	return content.FetchAll(ctx, repository, manifest.Layers[i])
}

// fetchManifest does without the root package of oras, whose start every run would pay for.
func fetchManifest(ctx context.Context, repository *remote.Repository, tag string) (manifest ocispec.Manifest, err error) {
	const maxManifest = 4 << 20
	descriptor, body, err := repository.FetchReference(ctx, tag)
	if err != nil {
		return manifest, err
	}
	defer body.Close()
	if descriptor.Size > maxManifest {
		return manifest, errors.New("it is no Helm chart")
	}
	text, err := content.ReadAll(body, descriptor)
	if err != nil {
		return manifest, err
	}
	err = json.Unmarshal(text, &manifest)
	return manifest, err
}

// tagFor resolves a range. A tag cannot hold a "+", so Helm writes "_".
func tagFor(ctx context.Context, repository *remote.Repository, version string) (string, error) {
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
	chosen, err := choose(tags, version)
	return strings.ReplaceAll(chosen, "+", "_"), err
}
