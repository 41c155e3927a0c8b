package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// repository is a Helm repository, with its entry in Helm's own list if it has one.
type repository struct {
	url   string
	entry *syntax.Node
}

func readRepositories() (repositories []repository) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, _ := disk.Read(path, disk.MaxSettings) // most machines have none
	root := new(syntax.Parser).YAML(string(data)).Root
	for entry := range root.Get("repositories").Children() {
		repositories = append(repositories, repository{strings.TrimSuffix(entry.Get("url").Str(), "/"), entry})
	}
	return repositories
}

// repositoryAt takes a URL, or the "@name" or "alias:name" of one that Helm knows.
func (s *Store) repositoryAt(address string) (repository, error) {
	address = strings.TrimSuffix(address, "/")
	name := strings.TrimPrefix(strings.TrimPrefix(address, "@"), "alias:")
	for _, r := range s.repositories() {
		if r.url == address || r.entry.Get("name").Str() == name {
			return r, nil
		}
	}
	scheme, _, _ := strings.Cut(address, "://")
	if !slices.Contains([]string{"http", "https", "oci"}, scheme) {
		return repository{}, fmt.Errorf("the repository %s is no HTTP or OCI address, and Helm does not know it", render.Public(address))
	}
	return repository{url: address}, nil
}

// read sends the credentials only to the repository's own host, unless its entry says otherwise.
func (r repository) read(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("its address is no URL")
	}
	isOwnHost := strings.HasPrefix(r.url+"/", request.URL.Scheme+"://"+request.URL.Host+"/")
	isTrusted := isOwnHost || r.entry.Get("pass_credentials_all").True()
	user := r.entry.Get("username").Str()
	if user != "" && isTrusted {
		request.SetBasicAuth(user, r.entry.Get("password").Str())
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	defer transport.CloseIdleConnections()
	transport.TLSClientConfig, err = r.tlsConfig()
	if err != nil {
		return nil, err
	}
	return fetch.Read(&http.Client{Transport: transport}, request, maxFile)
}

func (r repository) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: r.entry.Get("insecure_skip_tls_verify").True()}
	if path := r.entry.Get("caFile").Str(); path != "" {
		authorities, err := disk.Read(path, disk.MaxSettings)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(authorities)
	}
	if path := r.entry.Get("certFile").Str(); path != "" {
		certificate, err := tls.LoadX509KeyPair(path, r.entry.Get("keyFile").Str())
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// index has the address of each version of each chart.
type index map[string]map[string]string

func readIndex(ctx context.Context, r repository) (index, error) {
	data, err := r.read(ctx, r.url+"/index.yaml")
	if err != nil {
		return nil, err
	}
	charts := index{}
	root := new(syntax.Parser).YAML(syntax.View(data)).Root
	for chart := range root.Get("entries").Children() {
		versions := map[string]string{}
		for release := range chart.Children() {
			version := release.Get("version").Str()
			address := release.Follow([]string{"urls", "0"}).Str()
			versions[strings.Clone(version)] = strings.Clone(address)
		}
		charts[strings.Clone(chart.Name())] = versions
	}
	if len(charts) == 0 {
		return nil, errors.New("the repository's index.yaml lists no charts")
	}
	return charts, nil
}

func (s *Store) fromIndex(ctx context.Context, r repository, name, wanted string) ([]byte, error) {
	charts, err := s.indexes.Get(r.url, func() (index, error) { return readIndex(ctx, r) })
	if err != nil {
		s.indexes.Forget(r.url) // so that the next attempt asks again
		return nil, err
	}
	if charts[name] == nil {
		return nil, errors.New("the repository has no chart of that name")
	}
	version, err := choose(slices.Sorted(maps.Keys(charts[name])), wanted)
	if err != nil {
		return nil, err
	}
	address := charts[name][version]
	if strings.HasPrefix(address, "oci://") {
		return pull(ctx, address, version)
	}
	base, _ := url.Parse(r.url + "/") // its index has been read
	archive, err := base.Parse(address)
	if err != nil {
		return nil, errors.New("the index has no URL for it")
	}
	return r.read(ctx, archive.String())
}
