// Package proxy serves a cluster on loopback, and repairs the requests that
// pass. It holds the user's credentials, so it lets in only who has its token.
package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"time"

	"github.com/kubetrue/kubetrue/internal/cluster"
	"github.com/kubetrue/kubetrue/internal/discovery"
	"github.com/kubetrue/kubetrue/transport"
)

// Server is a proxy with its own CA and token.
type Server struct {
	target   *cluster.Cluster
	log      *slog.Logger
	listener net.Listener
	access   access
	http     *http.Server
	forward  *httputil.ReverseProxy
	requests atomic.Int64
	metrics  metrics
	// stopping ends the requests that would never end by themselves.
	stopping context.Context
	stop     context.CancelFunc
}

// Listen binds an address, which must be on loopback. If accountDir is set,
// it gets the files of a service account, which stay valid for the next start.
func Listen(address, accountDir string, target *cluster.Cluster, options transport.Options, log *slog.Logger) (*Server, error) {
	bind, err := loopback(address)
	if err != nil {
		return nil, err
	}
	s := &Server{target: target, log: log}
	if accountDir == "" {
		s.access, err = newAccess(bind.IP)
	} else {
		s.access, err = keptAccess(accountDir, bind, target.Namespace)
	}
	if err != nil {
		return nil, err
	}
	s.listener, err = net.ListenTCP("tcp", bind)
	if err != nil {
		return nil, err
	}
	s.stopping, s.stop = context.WithCancel(context.Background())
	errorLog := slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	s.forward = &httputil.ReverseProxy{
		Rewrite: s.rewrite, Transport: transport.New(upstream{target}, s.observed(options)),
		BufferPool: &buffers{}, ErrorHandler: s.failed, ErrorLog: errorLog,
	}
	s.http = &http.Server{
		Handler: http.HandlerFunc(s.handle), ErrorLog: errorLog, ReadHeaderTimeout: 30 * time.Second,
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{s.access.certificate}, MinVersion: tls.VersionTLS12},
		Protocols: new(http.Protocols),
	}
	// On loopback, HTTP/2 saves nothing and makes each request slower. See BenchmarkWrite.
	s.http.Protocols.SetHTTP1(true)
	return s, nil
}

func loopback(address string) (*net.TCPAddr, error) {
	host, port, err := net.SplitHostPort(address)
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if err != nil || !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("the proxy holds your credentials, so it listens only on a loopback address such as 127.0.0.1:8443, not on %q", address)
	}
	return net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
}

// URL is where clients connect.
func (s *Server) URL() string { return "https://" + s.listener.Addr().String() }

// Requests counts the requests that were let in.
func (s *Server) Requests() int64 { return s.requests.Load() }

// Serve returns when the server is stopped, or fails.
func (s *Server) Serve() error {
	if err := s.http.ServeTLS(s.listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Stop ends watches and other streams at once, and gives the other requests some time.
func (s *Server) Stop(grace time.Duration) {
	s.stop()
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // nothing more can be done for those requests
	}
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	switch {
	case !s.access.admits(r):
		s.metrics.unauthorized.Add(1)
		writeStatus(w, http.StatusUnauthorized, "Unauthorized", "kubetrue: use the kubeconfig that the proxy wrote")
		return
	case r.Method == http.MethodConnect:
		writeStatus(w, http.StatusMethodNotAllowed, "MethodNotAllowed", "kubetrue: this proxy leads only to its cluster")
		return
	}
	s.requests.Add(1)
	if isEndless(r) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(s.stopping, cancel)()
		r = r.WithContext(ctx)
	}
	ctx := discovery.WithPrefix(r.Context(), s.target.URL.EscapedPath())
	ctx = context.WithValue(ctx, faultCountKey{}, new(int))
	s.forward.ServeHTTP(w, r.WithContext(ctx))
}

// maxLogged keeps one request from flooding the log. The counters have all of its faults.
const maxLogged = 50

type faultCountKey struct{}

// mayLog counts one more fault of a request.
func mayLog(r *http.Request) bool {
	count := r.Context().Value(faultCountKey{}).(*int)
	*count++
	return *count <= maxLogged
}

func (s *Server) observed(options transport.Options) transport.Options {
	onFault, onUnfixable, onError := options.OnFault, options.OnUnfixable, options.OnError
	options.OnFault = func(r *http.Request, f transport.Fault) {
		s.metrics.count(f)
		if !mayLog(r) {
			return
		}
		s.log.Info("fault", "repaired", f.Repaired, "rule", f.Rule, "kind", f.Kind, "name", f.Name, "path", f.Path,
			"message", f.Message, "fix", f.Fix, "unsafe", f.Unsafe, "method", r.Method)
		if onFault != nil {
			onFault(r, f)
		}
	}
	options.OnUnfixable = func(r *http.Request, f transport.Fault) {
		if !mayLog(r) {
			return
		}
		s.log.Warn("unfixable", "refused", f.Refused, "dropped", f.Dropped, "rule", f.Rule, "kind", f.Kind, "name", f.Name, "path", f.Path,
			"message", f.Message, "method", r.Method)
		if onUnfixable != nil {
			onUnfixable(r, f)
		}
	}
	options.OnError = func(r *http.Request, err error) {
		s.metrics.unchecked.Add(1)
		s.log.Warn("passed on unchecked", "method", r.Method, "path", r.URL.Path, "error", err.Error())
		if onError != nil {
			onError(r, err)
		}
	}
	return options
}
