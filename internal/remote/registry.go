package remote

import (
	"errors"
	"net/http"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/kubetrue/kubetrue/internal/fetch"
)

// registryClient logs in to a registry. It gives a *fetch.Error for all but a 200.
type registryClient struct{ login *auth.Client }

func newRegistryClient(client *fetch.Client) registryClient {
	return registryClient{&auth.Client{
		Client:     client.HTTP(http.DefaultTransport),
		Cache:      auth.NewCache(),
		Credential: credentials.Credential(logins()),
	}}
}

// logins has those of Helm, and then those of Docker, as Helm itself does. A public chart needs neither to be readable.
func logins() credentials.Store {
	options := credentials.StoreOptions{DetectDefaultNativeStore: true}
	var stores []credentials.Store
	if helm, err := credentials.NewStore(helmFile("HELM_REGISTRY_CONFIG", "registry/config.json"), options); err == nil {
		stores = append(stores, helm)
	}
	if docker, err := credentials.NewStoreFromDocker(options); err == nil {
		stores = append(stores, docker)
	}
	return credentials.NewStoreWithFallbacks(credentials.NewMemoryStore(), stores...)
}

func (c registryClient) Do(request *http.Request) (*http.Response, error) {
	response, err := c.login.Do(request)
	if failure, isOurs := errors.AsType[*fetch.Error](err); isOurs {
		return nil, failure
	}
	// Even a 404 says nothing about the chart if it comes from the service for tokens.
	if err != nil {
		return nil, fetch.Unavailable.Because("the registry wants a login, and has none that it takes; see `helm registry login`")
	}
	if err := fetch.StatusError(response.StatusCode); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}
