package cli

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/proxy"
)

// gracePeriod is how long the requests under way get at a stop.
const gracePeriod = 10 * time.Second

type proxyFlags struct {
	wireFlags
	listen, statusListen, output, accountDir string
}

func newProxyCommand() *cobra.Command {
	var p proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy",
		Short: "Repair API requests as a long-lived server",
		Long: `Serve the current cluster on loopback, and repair the requests that pass. Clients
get in with the kubeconfig that it writes, whose path goes to stdout. Logs go
to stderr as JSON. In a Pod it uses the service account.`,
		Example: "  kubetrue proxy --write-kubeconfig ~/.kube/kubetrue --status-listen 127.0.0.1:9090",
		Args:    cobra.NoArgs,
		RunE:    p.serve,
	}
	flags := cmd.Flags()
	flags.StringVar(&p.listen, "listen", "127.0.0.1:0", "loopback `ADDRESS` for clients; port 0 takes a free one")
	flags.StringVar(&p.output, "write-kubeconfig", "", "`FILE` for the clients' kubeconfig, removed at the stop (default: a temporary one)")
	flags.StringVar(&p.accountDir, "write-service-account", "", "`DIR` for the token, CA and namespace of in-cluster clients, which outlast a restart")
	flags.StringVar(&p.statusListen, "status-listen", "", "`ADDRESS` for /healthz and /metrics, over plain HTTP")
	p.register(cmd)
	return cmd
}

func (p *proxyFlags) serve(cmd *cobra.Command, _ []string) error {
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	target, err := p.cluster.Open()
	if err != nil {
		return err
	}
	server, err := proxy.Listen(p.listen, p.accountDir, target, p.options, log)
	if err != nil {
		return err
	}
	if p.output == "" {
		dir, err := os.MkdirTemp("", "kubetrue-proxy-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir) //nolint:errcheck // its token dies with the proxy
		p.output = filepath.Join(dir, "kubeconfig")
	}
	if err := server.WriteKubeconfig(p.output, ""); err != nil {
		return err
	}
	defer os.Remove(p.output) //nolint:errcheck // its token dies with the proxy

	failed := make(chan error, 2)
	if p.statusListen != "" {
		listener, err := net.Listen("tcp", p.statusListen)
		if err != nil {
			return err
		}
		p.statusListen = listener.Addr().String()
		status := &http.Server{Handler: server.Status(), ReadHeaderTimeout: gracePeriod}
		go func() { failed <- status.Serve(listener) }()
	}
	go func() { failed <- server.Serve() }()
	log.Info("listening", "url", server.URL(), "cluster", target.URL.Host, "kubeconfig", p.output, "status", p.statusListen)
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), p.output); err != nil {
		return err
	}
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	stop()
	server.Stop(gracePeriod)
	log.Info("stopped", "requests", server.Requests())
	return err
}
