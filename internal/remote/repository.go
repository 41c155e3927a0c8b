package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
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

// helmFile gives the path of one of Helm's settings, or "".
func helmFile(variable, name string) string {
	usual := helmpath.ConfigPath(name)
	// Without a home folder it would lead into the files that are being checked.
	if !filepath.IsAbs(usual) {
		usual = ""
	}
	return cmp.Or(os.Getenv(variable), usual)
}

func readRepositories() (repositories []repository) {
	path := helmFile("HELM_REPOSITORY_CONFIG", "repositories.yaml")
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
func (r repository) read(ctx context.Context, client *fetch.Client, address string) ([]byte, error) {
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
	return fetch.Read(client.HTTP(transport), request, maxFile)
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
