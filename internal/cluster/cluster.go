// Package cluster reaches the API server of a kubeconfig, with kubectl's flags and auth.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/pflag"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as kubectl has it
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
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
