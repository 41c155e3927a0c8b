// Package cluster reaches the API server of a kubeconfig, with kubectl's flags and auth.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as kubectl has it
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/discovery"
	"github.com/kubetrue/kubetrue/internal/schema"
)

const (
	defaultTimeout = 10 * time.Second
	// loginTimeout leaves a person time for a browser and a second factor.
	loginTimeout = 15 * time.Minute
)

// Flags choose a cluster.
type Flags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

// Register adds kubectl's flags. Only the common ones show in the help.
func (f *Flags) Register(flags *pflag.FlagSet) {
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ContextOverrideFlags.ClusterName.LongName = "kube-cluster" // --cluster is ours
	names.Timeout.Description = "how long to wait for the cluster's version or a schema"
	names.CurrentContext.Description = "the kubeconfig context to use; kubectl's other connection flags work too"
	kubectl := pflag.NewFlagSet("", pflag.ContinueOnError)
	clientcmd.BindOverrideFlags(&f.overrides, kubectl, names)
	kubectl.VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "context" && flag.Name != "request-timeout" })
	kubectl.Lookup("request-timeout").DefValue = defaultTimeout.String()
	flags.AddFlagSet(kubectl)
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` to use")
}

// Cluster is an API server and the way to it.
type Cluster struct {
	URL       *url.URL
	Namespace string
	// Context is the name of the kubeconfig's context, or "" in a Pod.
	Context string
	// Impersonates is set where the kubeconfig acts as another user.
	Impersonates bool
	// InlineCA is set where it holds the CA itself, and not the name of a file.
	InlineCA bool
	// Transport adds the user's credentials. Upgrades does too, and keeps to HTTP/1.1.
	Transport, Upgrades http.RoundTripper

	// timeout is for a request, and login for a whole question, with the exec plugin that may come before it.
	timeout, login time.Duration
}

// Open reads the kubeconfig, or else a Pod's service account. It sends nothing yet.
func (f *Flags) Open() (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster: there is no kubeconfig with a current context; set KUBECONFIG or --kubeconfig")
	} else if err != nil {
		return nil, fmt.Errorf("no cluster: %w", err)
	}
	c := &Cluster{
		Impersonates: config.Impersonate.UserName != "",
		InlineCA:     len(config.CAData) > 0,
		timeout:      cmp.Or(config.Timeout, defaultTimeout),
		login:        loginTimeout,
	}
	isUnattended := config.ExecProvider != nil && config.ExecProvider.InteractiveMode == api.NeverExecInteractiveMode
	if isUnattended && config.Timeout > 0 {
		c.login = config.Timeout
	}
	if raw, err := loader.RawConfig(); err == nil {
		c.Context = cmp.Or(f.overrides.CurrentContext, raw.CurrentContext)
	}
	config.DisableCompression = true // or net/http would unpack what a client of the proxy did not ask for
	upgrades := rest.CopyConfig(config)
	upgrades.NextProtos = []string{"http/1.1"}
	var errs [4]error
	c.Namespace, _, errs[0] = loader.Namespace()
	c.URL, _, errs[1] = rest.DefaultServerUrlFor(config)
	c.Transport, errs[2] = rest.TransportFor(config)
	c.Upgrades, errs[3] = rest.TransportFor(upgrades)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("no cluster: %w", err)
	}
	c.URL.Path = strings.TrimSuffix(c.URL.Path, "/")
	return c, nil
}

// ask bounds one question, also where an exec plugin hangs, which no context stops.
func ask[T any](c *Cluster, question func(discovery.Client, context.Context) (T, error)) (value T, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), c.login)
	defer cancel()
	var answer T
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = question(discovery.Client{Transport: c.Transport, Base: c.URL, Patience: c.timeout}, ctx)
		done <- err
	}()
	select {
	case err = <-done:
		value = answer
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case errors.Is(err, discovery.ErrTimeout):
		return value, fmt.Errorf("the cluster at %s did not answer within %v", c.URL.Host, c.timeout)
	case err != nil && ctx.Err() != nil:
		return value, fmt.Errorf("the cluster at %s, or its login, did not answer within %v", c.URL.Host, c.login)
	case err != nil:
		return value, fmt.Errorf("the cluster at %s: %w", c.URL.Host, err)
	}
	return value, nil
}

// Version asks for the server's version.
func (c *Cluster) Version() (discovery.Version, error) { return ask(c, discovery.Client.Version) }

// Object reads an object as JSON. It gives nil where there is none.
func (c *Cluster) Object(kind *schema.Resource, namespace, name string) ([]byte, error) {
	return ask(c, func(client discovery.Client, ctx context.Context) ([]byte, error) {
		return client.Object(ctx, kind, namespace, name)
	})
}

// CRDs lists the cluster's CRDs, and gives a function that reads the schema of a kind, or gives nil.
func (c *Cluster) CRDs() (func(group, version, kind string) ([]byte, error), error) {
	revisions, err := ask(c, discovery.Client.Revisions)
	return func(group, version, kind string) ([]byte, error) {
		for _, r := range candidates(revisions, group, kind) {
			crd, err := c.crd(r)
			if err != nil || crd.Kind == kind {
				return crd.JSON, err
			}
		}
		return c.aggregated(group + "/" + version)
	}, err
}

// candidates gives the CRDs of a group, first those whose plural looks like the kind's.
func candidates(revisions []discovery.Revision, group, kind string) []discovery.Revision {
	var likely, others []discovery.Revision
	for _, r := range revisions {
		plural, itsGroup, _ := strings.Cut(r.Name, ".")
		if itsGroup != group {
			continue
		}
		stem := strings.ToLower(kind[:len(kind)-1]) // a plural may change the last letter
		if strings.HasPrefix(plural, stem) {
			likely = append(likely, r)
		} else {
			others = append(others, r)
		}
	}
	return slices.Concat(likely, others)
}

// aggregated reads the OpenAPI document of an API that no CRD defines, or gives nil.
func (c *Cluster) aggregated(apiVersion string) ([]byte, error) {
	// A manifest must not steer the request to another path.
	if strings.Contains(apiVersion, "..") || strings.Count(apiVersion, "/") != 1 || strings.ContainsAny(apiVersion, `?#%\`) {
		return nil, nil
	}
	document, err := ask(c, func(client discovery.Client, ctx context.Context) ([]byte, error) {
		document, _, err := client.OpenAPI(ctx, apiVersion, "")
		return document, err
	})
	// Such an API may be down, or publish nothing, while the cluster is well.
	if _, refused := errors.AsType[*discovery.Refusal](err); refused {
		return nil, nil
	}
	return document, err
}

// crd keeps one entry for each CRD, which is good for as long as its revision is the cluster's.
func (c *Cluster) crd(r discovery.Revision) (discovery.CRD, error) {
	key := c.URL.String() + " " + r.Name
	cached, _ := cache.Read("crds", key)
	if crd, err := discovery.ParseCRD(cached); err == nil && crd.Revision == r {
		return crd, nil
	}
	crd, err := ask(c, func(client discovery.Client, ctx context.Context) (discovery.CRD, error) {
		return client.CRD(ctx, r.Name)
	})
	if err == nil {
		cache.Write("crds", key, crd.JSON)
	}
	return crd, err
}
