package wire_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
	"github.com/kubetrue/kubetrue/transport"
)

func TestRunKeepsTheContextsName(t *testing.T) {
	env := []string{"KUBECONFIG=" + apiserver.Shared(t, newest).Kubeconfig, "KUBECACHEDIR=" + t.TempDir()}
	for _, name := range []string{"admin", "kubetrue"} {
		tools.Must(t, tools.Command(env, tools.Kubetrue(t), "run", apiserver.KubectlPath(t), "--context", name, "get", "namespaces"))
	}
	current := tools.Exec(t, tools.Command(env, tools.Kubetrue(t), "run", "--context", "guest", apiserver.KubectlPath(t), "config", "current-context"))
	wantIn(t, current.Stdout, "guest")
}

func TestAnIgnoredHangupStaysIgnored(t *testing.T) {
	env := []string{"KUBECONFIG=" + apiserver.Shared(t, newest).Kubeconfig}
	wantIn(t, tools.Must(t, tools.Command(env, "nohup", tools.Kubetrue(t), "run", "sh", "-c", "kill -HUP $$ $PPID; sleep 0.2; echo alive")), "alive")
}

func TestALoginMayTakeLongerThanARequest(t *testing.T) {
	s := apiserver.Shared(t, newest)
	credential := tools.Write(t, t.TempDir(), "credential", `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"`+s.Token+`"}}`)
	for mode, status := range map[string]int{"IfAvailable": 0, "Never": 2} {
		kubeconfig := kubeconfigFor(t, s, fmt.Sprintf(`exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: %s, command: sh, args: [-c, "sleep 4; cat %s"]}`, mode, credential))
		if outcome := tools.Run(t, "", "run", "--kubeconfig", kubeconfig, "--request-timeout", "3s", "true"); outcome.Status != status {
			t.Errorf("%s: %+v", mode, outcome)
		}
	}
}

// gateway stands before a server under a path, and lets a filter answer first. It gives a kubeconfig.
func gateway(t *testing.T, s *apiserver.Server, prefix string, answers func(http.ResponseWriter, *http.Request) bool) string {
	target, _ := url.Parse(s.URL)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport = s.Client.Transport
	front := httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answers(w, r) {
			forward.ServeHTTP(w, r)
		}
	})))
	t.Cleanup(front.Close)
	return kubeconfigFor(t, &apiserver.Server{URL: front.URL + prefix}, "")
}

func wantRepair(t *testing.T, client *apiserver.Server) {
	t.Helper()
	r := client.Do(t, http.MethodPost, namespaced+"configmaps?dryRun=All", plainJSON, []byte(`{"metadata":{"name":"a"},"data":{"a":1}}`))
	wantIn(t, string(r.Body), `"a":"1"`)
}

func TestDiscoveryWaitsAndFollowsBehindAGateway(t *testing.T) {
	for _, prefix := range []string{"/api/v1/clusters/one", "/api/v1/namespaces/hub/services/one/proxy"} {
		var asked atomic.Int32
		kubeconfig := gateway(t, apiserver.Shared(t, newest), prefix, func(w http.ResponseWriter, r *http.Request) bool {
			switch {
			case r.URL.Path != "/version":
				return false
			case asked.Add(1) == 1:
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			default:
				http.Redirect(w, r, prefix+"/version/", http.StatusFound)
			}
			return true
		})
		client, _ := via(t, startProxy(t, kubeconfig).kubeconfig)
		wantRepair(t, client)
	}
	_, config := via(t, gateway(t, apiserver.Shared(t, newest), "/api/v1/clusters/one", func(http.ResponseWriter, *http.Request) bool { return false }))
	config.Wrap(transport.Wrap(transport.Options{}))
	wantRepair(t, through(t, config))
}

// To a client, an aggregated API is one with an OpenAPI document and no CRD.
func TestAnAPIWithoutACRDGetsItsSchemaFromOpenAPI(t *testing.T) {
	s := apiserver.Shared(t, newest)
	aggregated := strings.NewReplacer("example.com", "aggregated.example.com")
	s.InstallCRD(t, []byte(aggregated.Replace(rule.WidgetCRD("properties: {size: {type: integer}}"))))
	kubeconfig := gateway(t, s, "", func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == definitions {
			r.URL.RawQuery = "labelSelector=none"
		} else if strings.HasPrefix(r.URL.Path, definitions) {
			r.URL.Path = definitions + "/none"
		}
		return false
	})
	client, _ := via(t, startProxy(t, kubeconfig).kubeconfig)
	widget := aggregated.Replace(rule.Widget(`size: "3"`))
	eventually(t, "a repair", func() bool {
		return client.Do(t, http.MethodPost, "/apis/aggregated.example.com/v1/namespaces/default/widgets?dryRun=All", "application/yaml", []byte(widget)).OK()
	})
	if findings := tools.Check(t, widget, "--cluster", "--kubeconfig", kubeconfig); len(findings) != 1 {
		t.Errorf("%+v", findings)
	}
}

func TestTheEmulatedVersionCounts(t *testing.T) {
	s := apiserver.Start(t, newest, "--emulated-version=1.32")
	findings := tools.Check(t, rule.Container("lifecycle: {stopSignal: SIGINT}"), "--cluster", "--kubeconfig", s.Kubeconfig)
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "unknown to Kubernetes 1.32") {
		t.Errorf("%+v", findings)
	}
}

func TestOneRequestCannotFloodTheLog(t *testing.T) {
	p := startProxy(t, apiserver.Shared(t, newest).Kubeconfig)
	client, _ := via(t, p.kubeconfig)
	for count, repaired := range map[int]bool{1000: true, 300_000: false} {
		body := `{"metadata":{"name":"a"},"spec":{"containers":[{"name":"a","image":"a","args":[` + strings.Repeat("1,", count) + `1]}]}}`
		if r := client.Do(t, http.MethodPost, namespaced+"pods?dryRun=All", plainJSON, []byte(body)); r.OK() != repaired {
			t.Errorf("%d faults: %.200v", count, r)
		}
	}
	eventually(t, "the word on the limit", func() bool { return strings.Contains(p.logs(), "limit of 10000 faults") })
	if lines := strings.Count(p.logs(), "\n"); lines > 60 {
		t.Errorf("the log has %d lines", lines)
	}
}

// inPod runs a program as the sidecar example does, with a copy of the folder as it is now.
func inPod(accountDir, port string, command ...string) *exec.Cmd {
	const mount = `mount -t tmpfs none /var/run && mkdir -p /var/run/secrets/kubernetes.io && cp -r "$0" /var/run/secrets/kubernetes.io/serviceaccount && exec "$@"`
	env := []string{"KUBERNETES_SERVICE_HOST=127.0.0.1", "KUBERNETES_SERVICE_PORT=" + port, "KUBECONFIG=", "HOME=/var/run"}
	return tools.Command(env, "unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", mount, accountDir}, command...)...)
}

func TestInClusterClientsUseTheSidecarOverARestart(t *testing.T) {
	if err := inPod(t.TempDir(), "", "true").Run(); err != nil {
		tools.Missing(t, "needs a mount namespace of its own: "+err.Error())
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	_, port, _ := net.SplitHostPort(free.Addr().String())
	s, dir := apiserver.Shared(t, newest), filepath.Join(t.TempDir(), "account")
	args := []string{"--listen", free.Addr().String(), "--write-service-account", dir}
	p := startProxy(t, s.Kubeconfig, args...)
	before := filepath.Join(t.TempDir(), "before")
	if err := os.CopyFS(before, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}

	python := inPod(dir, port, filepath.Join(tools.Pip(t, "kubernetes==37.0.3"), "python"), "testdata/incluster.py")
	names, _ := python.StdinPipe()
	_, answers := firstLine(t, python)
	for _, name := range []string{"first-start", "second-start"} {
		_, _ = fmt.Fprintln(names, name)
		if answer, err := answers.ReadString('\n'); answer != "5000\n" {
			t.Fatalf("%s: Python gives %q, %v", name, answer, err)
		}
		// kubectl without a kubeconfig is client-go's InClusterConfig.
		kubectl := inPod(before, port, apiserver.KubectlPath(t), "create", "--dry-run=server", "-f", "-")
		kubectl.Stdin = strings.NewReader(strings.Replace(rule.Service(`ports: [{port: 80, targetPort: "5000"}]`), "web", name+"-go", 1))
		tools.Must(t, kubectl)
		_, _ = p.Process.Kill(), p.Wait()
		p = startProxy(t, s.Kubeconfig, args...)
	}

	real := filepath.Dir(tools.Write(t, t.TempDir(), "token", "precious"))
	outcome := tools.Run(t, "", "proxy", "--kubeconfig", s.Kubeconfig, "--listen", free.Addr().String(), "--write-service-account", real)
	wantIn(t, outcome.Stderr, "kubetrue did not write")
	if tools.Read(t, real, "token") != "precious" {
		t.Error("a real token is overwritten")
	}
}
