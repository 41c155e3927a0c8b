// Package apiserver runs a real etcd and kube-apiserver on loopback, as the judge in tests.
package apiserver

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Server is a running kube-apiserver. Unless it is WithControllers, it has no controllers and no nodes. Its
// requests are safe for concurrent use.
type Server struct {
	// Version is a minor version, such as "1.34".
	Version string
	URL     string
	// Token may do everything. GuestToken is a known user with no role.
	Token, GuestToken string
	// CA is the server's certificate as PEM, and CAFile holds it.
	CA     []byte
	CAFile string
	// Kubeconfig is a file with the contexts "admin", which is current, and "guest".
	Kubeconfig string
	// Client trusts CA, and sends Token unless a request has its own.
	Client *http.Client

	dir                          string
	program                      string
	flags                        []string
	etcd, apiserver, controllers *process
	// hasControllers leaves admission as it is by default.
	hasControllers bool
	// resources and namespaces remember what the server is known to have.
	resources, namespaces sync.Map
}

// Start runs a server for one test. Extra flags override the usual ones.
func Start(t testing.TB, version string, extraFlags ...string) *Server {
	t.Helper()
	s := launch(t, version, false, extraFlags)
	t.Cleanup(s.destroy)
	return s
}

var shared struct {
	sync.Mutex
	servers map[string]*Server
}

// Shared returns the test binary's one server of a version. TestMain must call Main.
func Shared(t testing.TB, version string) *Server {
	t.Helper()
	return sharedAs(t, version, func() *Server { return launch(t, version, false, nil) })
}

func sharedAs(t testing.TB, name string, start func() *Server) *Server {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.servers == nil {
		t.Fatal("apiserver.Shared needs a TestMain that calls apiserver.Main")
	}
	if shared.servers[name] == nil {
		shared.servers[name] = start()
	}
	return shared.servers[name]
}

// Main runs the tests, stops the shared servers, and exits.
func Main(m *testing.M) {
	shared.servers = map[string]*Server{}
	code := m.Run()
	for _, s := range shared.servers {
		s.destroy()
	}
	os.Exit(code)
}

// Stop kills kube-apiserver, and keeps its data for Restart.
func (s *Server) Stop() {
	s.apiserver.kill()
	s.Client.CloseIdleConnections()
}

// Restart kills kube-apiserver and starts it again, at the same URL and with the same data.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop()
	if err := s.serve(); err != nil {
		t.Fatal(err)
	}
}

func launch(t testing.TB, version string, hasControllers bool, extraFlags []string) *Server {
	t.Helper()
	etcd, program := programs(t, version)
	for attempt := 1; ; attempt++ {
		s := &Server{Version: version, program: program, hasControllers: hasControllers}
		err := s.start(etcd, extraFlags)
		if err == nil {
			return s
		}
		s.destroy()
		// An early exit most likely means that another process took one of the ports.
		if attempt == 3 || !errors.Is(err, errExited) {
			t.Fatal(err)
		}
	}
}

func (s *Server) start(etcd string, extraFlags []string) error {
	ports, err := freePorts()
	if err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp("", "kubetrue-apiserver-"); err != nil {
		return err
	}
	s.URL = fmt.Sprint("https://127.0.0.1:", ports[0])
	store, peer := fmt.Sprint("http://127.0.0.1:", ports[1]), fmt.Sprint("http://127.0.0.1:", ports[2])
	if err := errors.Join(s.writeCredentials(), s.writeKubeconfig()); err != nil {
		return err
	}
	s.etcd, err = spawn(s.dir, etcd, "--data-dir="+s.file("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err != nil {
		return err
	}
	if err := s.etcd.await(func() bool { return answers(http.DefaultTransport, store+"/health") }); err != nil {
		return err
	}
	s.flags = append(s.usualFlags(store, ports[0]), extraFlags...)
	return s.serve()
}

func (s *Server) usualFlags(store string, port int) []string {
	key := s.file("server.key")
	flags := []string{
		"--etcd-servers=" + store, "--secure-port=" + strconv.Itoa(port),
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--cert-dir=" + s.dir, "--tls-cert-file=" + s.CAFile, "--tls-private-key-file=" + key,
		"--token-auth-file=" + s.file("tokens.csv"), "--authorization-mode=RBAC", "--allow-privileged",
		"--service-account-key-file=" + key, "--service-account-signing-key-file=" + key,
		"--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.0.0.0/16",
	}
	if !s.hasControllers {
		flags = append(flags, "--disable-admission-plugins=ServiceAccount")
	}
	if s.Version == "1.23" || s.Version == "1.24" {
		// Without this these two ignore fieldValidation=Strict, and leave the job to kubectl.
		flags = append(flags, "--feature-gates=ServerSideFieldValidation=true")
	}
	return flags
}

func (s *Server) serve() (err error) {
	if s.apiserver, err = spawn(s.dir, s.program, s.flags...); err != nil {
		return err
	}
	return s.apiserver.await(func() bool {
		return answers(s.Client.Transport, s.URL+"/readyz") && answers(s.Client.Transport, s.URL+"/api/v1/namespaces/default")
	})
}

func answers(transport http.RoundTripper, url string) bool {
	response, err := (&http.Client{Transport: transport, Timeout: 10 * time.Second}).Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func (s *Server) destroy() {
	s.controllers.kill()
	s.apiserver.kill()
	s.etcd.kill()
	_ = os.RemoveAll(s.dir) // at worst a temporary folder stays
}

func (s *Server) file(name string) string { return filepath.Join(s.dir, name) }
