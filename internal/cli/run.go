package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/cluster"
	"github.com/kubetrue/kubetrue/internal/discovery"
	"github.com/kubetrue/kubetrue/internal/proxy"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/transport"
)

// wireFlags are what run and proxy have in common.
type wireFlags struct {
	options transport.Options
	cluster cluster.Flags
}

func (w *wireFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&w.options.Unsafe, "unsafe", false, unsafeHelp)
	cmd.Flags().BoolVar(&w.options.ReportOnly, "report-only", false, "say what would be repaired, and change nothing")
	w.cluster.Register(cmd.Flags())
}

func newRunCommand() *cobra.Command {
	var flags wireFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run a program whose API requests are repaired on their way",
		Long: `Run a program with a KUBECONFIG that leads through a private proxy to the current
cluster. The exit status is the program's, or 2 if it could not be started.`,
		Example: "  kubetrue run -- python app.py",
		Args:    cobra.MinimumNArgs(1),
		RunE:    flags.run,
	}
	cmd.Flags().SetInterspersed(false)
	flags.register(cmd)
	return cmd
}

func (w *wireFlags) run(cmd *cobra.Command, args []string) error {
	target, err := w.cluster.Open()
	if err != nil {
		return err
	}
	// A user who may not read the version may still do what the program needs.
	if _, err := target.Version(); err != nil && !discovery.HasStatus(err, http.StatusForbidden) {
		return err
	}
	var told sync.Map
	tell := func(text string) {
		if _, again := told.LoadOrStore(text, true); !again {
			cmd.PrintErrln("kubetrue:", text)
		}
	}
	w.options.OnFault = func(_ *http.Request, f transport.Fault) { cmd.PrintErrln("kubetrue:", f) }
	w.options.OnUnfixable = w.options.OnFault
	w.options.OnError = func(_ *http.Request, err error) {
		tell("passed a request on unchecked: " + rule.Printable(err.Error()))
	}
	server, err := proxy.Listen("127.0.0.1:0", "", target, w.options, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	go server.Serve() //nolint:errcheck // the program reports a proxy that is gone
	defer server.Stop(0)

	signals := make(chan os.Signal, 8)
	notifyUnlessIgnored(signals, forwardedSignals...)
	dir, err := os.MkdirTemp("", "kubetrue-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // its token dies with the proxy
	kubeconfig, ca := filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "ca.crt")
	// The CA comes in the form that the program is used to: old Python clients on a new Python can read only a file.
	if target.InlineCA {
		ca = ""
	}
	if err := server.WriteKubeconfig(kubeconfig, ca); err != nil {
		return err
	}
	status, err := runChild(args, kubeconfig, signals)
	if err != nil {
		return err
	}
	if server.Requests() == 0 {
		tell("warning: no request came through the proxy; the program may ignore KUBECONFIG")
	}
	return status
}

// notifyUnlessIgnored leaves alone what nohup or a shell has set to be ignored, so that a child inherits that.
func notifyUnlessIgnored(signals chan<- os.Signal, wanted ...os.Signal) {
	for _, s := range wanted {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
}

func runChild(args []string, kubeconfig string, signals <-chan os.Signal) (exitStatus, error) {
	child := exec.Command(args[0], args[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	child.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig)
	if os.Getenv("HTTPS_PROXY")+os.Getenv("https_proxy") != "" {
		hosts := "127.0.0.1," + cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"), "localhost")
		child.Env = append(child.Env, "NO_PROXY="+hosts, "no_proxy="+hosts)
	}
	if err := child.Start(); err != nil {
		return 0, fmt.Errorf("cannot run the program: %w", err)
	}
	go func() {
		for received := range signals {
			if !cameFromKeyboard(received) {
				_ = child.Process.Signal(received) // it may have ended
			}
		}
	}()
	err := child.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return exitStatus(128 + status.Signal()), nil
		}
		return exitStatus(exit.ExitCode()), nil
	}
	return 0, err
}
