package overlays_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubetrue/kubetrue/test/tools"
)

// registry starts a real one.
func registry(t *testing.T) *url.URL {
	cmd := tools.Command([]string{"PORT=0"}, filepath.Join(tools.Conda(t, "crane=0.21.6"), "crane"), "registry", "serve", "--address", "127.0.0.1:0")
	log, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("the registry does not start", err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	lines := bufio.NewScanner(log)
	lines.Scan()
	words := strings.Fields(lines.Text())
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return &url.URL{Scheme: "http", Host: "127.0.0.1:" + words[len(words)-1]}
}

// site is one host with a registry and a chart repository that want a login, git remotes, and plain files.
type site struct {
	*httptest.Server
	requests atomic.Int64
}

func newSite(t *testing.T, dir string, registry *url.URL) *site {
	withLogin := func(handler http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "team" || password != "CANARY" {
				w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			handler.ServeHTTP(w, r)
		}
	}
	git, err := exec.LookPath("git")
	if err != nil {
		tools.Missing(t, "git")
	}
	files, mux := http.FileServer(http.Dir(dir)), http.NewServeMux()
	mux.Handle("/", files)
	mux.Handle("/charts/", withLogin(files))
	mux.Handle("/v2/", withLogin(httputil.NewSingleHostReverseProxy(registry)))
	mux.Handle("/git/", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}})
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		mux.ServeHTTP(w, r)
	}))
	return s
}

func TestOnline(t *testing.T) {
	path := strings.Join([]string{filepath.Dir(tools.Kubetrue(t)), tools.Helm(t), os.Getenv("PATH")}, string(os.PathListSeparator))
	address := registry(t)
	siteOf := func(ts *testscript.TestScript) *site { return ts.Value("site").(*site) }
	testscript.Run(t, testscript.Params{
		Dir: "scripts",
		Setup: func(env *testscript.Env) error {
			s := newSite(t, filepath.Join(env.WorkDir, "site"), address)
			env.Defer(s.Close)
			env.Values["site"] = s
			env.Setenv("PATH", path)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("HOST", s.Listener.Addr().String())
			env.Setenv("KUBETRUE_CATALOG", s.URL+"/catalog")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// host puts the site's address into files.
			"host": func(ts *testscript.TestScript, _ bool, files []string) {
				for _, file := range files {
					tools.Write(t, "", ts.MkAbs(file), strings.ReplaceAll(ts.ReadFile(file), "HOST", ts.Getenv("HOST")))
				}
			},
			// requests prints how many the site has had since it was last asked.
			"requests": func(ts *testscript.TestScript, _ bool, _ []string) {
				_, _ = fmt.Fprintln(ts.Stdout(), siteOf(ts).requests.Swap(0))
			},
			"unplug": func(ts *testscript.TestScript, _ bool, _ []string) { siteOf(ts).Close() },
		},
	})
}

func TestASignalEndsGitAndItsChildren(t *testing.T) {
	for _, c := range []struct {
		scheme string
		signal syscall.Signal
	}{{"http", syscall.SIGINT}, {"http", syscall.SIGTERM}, {"ssh", syscall.SIGTERM}} {
		t.Run(c.scheme+" "+c.signal.String(), func(t *testing.T) {
			if _, err := exec.LookPath("ssh"); err != nil && c.scheme == "ssh" {
				tools.Missing(t, "ssh")
			}
			silent, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = silent.Close() })
			dir, temporary := t.TempDir(), t.TempDir()
			tools.Write(t, dir, "kustomization.yaml", fmt.Sprintf("resources: ['%s://%s/team/bases.git']", c.scheme, silent.Addr()))
			env := []string{"HOME=", "XDG_CACHE_HOME=", "TMPDIR=" + temporary, "KUBETRUE_CATALOG=" + dir}
			cmd := tools.Command(env, tools.Kubetrue(t), "check", "--online", dir)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = cmd.Process.Kill() })

			_ = silent.SetDeadline(time.Now().Add(time.Minute))
			connection, err := silent.Accept()
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = connection.Close() })
			_, _ = cmd.Process.Signal(c.signal), cmd.Wait()
			if status := cmd.ProcessState.ExitCode(); status != 128+int(c.signal) {
				t.Errorf("the status is %d", status)
			}
			// The connection is that of git's child, and closes when that ends.
			_ = connection.SetDeadline(time.Now().Add(time.Minute))
			if _, err := io.Copy(io.Discard, connection); os.IsTimeout(err) {
				t.Error("a child lives on")
			}
			if left, _ := os.ReadDir(temporary); len(left) > 0 {
				t.Errorf("%v is left", left)
			}
		})
	}
}
