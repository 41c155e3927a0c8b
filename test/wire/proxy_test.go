package wire_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestOnlyTheTokenGetsIn(t *testing.T) {
	s := apiserver.Shared(t, newest)
	p := startProxy(t, s.Kubeconfig)
	client, config := via(t, p.kubeconfig)
	if info, err := os.Stat(p.kubeconfig); err != nil || info.Mode().Perm() != 0o600 || strings.Contains(tools.Read(t, p.kubeconfig), s.Token) {
		t.Errorf("the kubeconfig is %v, %v", info, err)
	}
	for _, token := range []string{"", "wrong", s.Token} {
		stranger := rest.CopyConfig(config)
		stranger.BearerToken = token
		if r := through(t, stranger).Get(t, "/version"); r.Status != http.StatusUnauthorized {
			t.Errorf("the token %q gives %v", token, r)
		}
	}
	// The server would refuse our token, so this also shows that the user's went in its place.
	r := client.Do(t, http.MethodPost, namespaced+"configmaps?dryRun=All", plainJSON, []byte(`{"metadata":{"name":"in"},"data":{"a":1}}`))
	wantIn(t, string(r.Body), `"a":"1"`)
	wantIn(t, p.status(t, "/metrics"), `kubetrue_repairs_total{kind="ConfigMap",rule="string-wanted"} 1`, "kubetrue_unauthorized_total 3")
	wantIn(t, p.status(t, "/healthz"), "ok")

	body := watch(t, client)
	defer body.Close()
	if err := p.Process.Signal(syscall.SIGTERM); err != nil || p.Wait() != nil {
		t.Errorf("the stop is not clean: %v\n%s", err, p.logs())
	}
	wantIn(t, p.logs(), `"msg":"fault","repaired":true,"rule":"string-wanted"`, `"msg":"stopped"`)
	if _, err := os.Stat(p.kubeconfig); err == nil || strings.Contains(p.logs(), config.BearerToken) {
		t.Error("the kubeconfig or its token outlives the proxy")
	}
}

func TestProxyRefusesToExposeOrOverwrite(t *testing.T) {
	s := apiserver.Shared(t, newest)
	precious := tools.Write(t, t.TempDir(), "config", "precious")
	for want, args := range map[string][]string{"loopback": {"--listen", ":0"}, "no kubeconfig that kubetrue wrote": {"--write-kubeconfig", precious}} {
		outcome := tools.Run(t, "", append([]string{"proxy", "--kubeconfig", s.Kubeconfig}, args...)...)
		wantIn(t, outcome.Stderr, want)
		if outcome.Status != 2 || tools.Read(t, precious) != "precious" {
			t.Errorf("%v gives %+v", args, outcome)
		}
	}
}

func TestRequestsGoOnlyToTheCluster(t *testing.T) {
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	client, _ := via(t, startProxy(t, apiserver.Shared(t, newest).Kubeconfig).kubeconfig)
	request, _ := http.NewRequest(http.MethodGet, client.URL+"/version", nil)
	request.Host = other.Listener.Addr().String()
	response, err := client.Client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); reached.Load() || !strings.Contains(string(body), "gitVersion") {
		t.Errorf("the answer is %s", body)
	}
}

func TestExecPluginsAuthenticate(t *testing.T) {
	s, dir := apiserver.Shared(t, newest), t.TempDir()
	credential := tools.Write(t, dir, "credential", `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"expired"}}`)
	kubeconfig := kubeconfigFor(t, s, fmt.Sprintf("exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: cat, args: [%q]}", credential))
	client, _ := via(t, startProxy(t, kubeconfig).kubeconfig)
	if r := client.Get(t, namespaced+"pods"); r.Status != http.StatusUnauthorized {
		t.Fatal(r)
	}
	tools.Write(t, dir, "credential", strings.Replace(tools.Read(t, credential), "expired", s.Token, 1))
	eventually(t, "the rotated token", func() bool { return client.Get(t, namespaced+"pods").OK() })
}

func TestKubectlWorksThrough(t *testing.T) {
	s := apiserver.Shared(t, newest)
	p := startProxy(t, s.Kubeconfig)
	kubectl := func(args ...string) []string {
		return append([]string{"--kubeconfig", p.kubeconfig, "--cache-dir", t.TempDir()}, args...)
	}
	file := tools.Write(t, t.TempDir(), "web.yaml", rule.Service("ports:", "- port: 80", `  targetPort: "5000"`))
	for _, mode := range []string{"--server-side=false", "--server-side=false", "--server-side"} {
		outcome := tools.Exec(t, tools.Command(nil, apiserver.KubectlPath(t), kubectl("apply", mode, "-f", file)...))
		wantIn(t, outcome.Stderr, "Warning: kubetrue: repaired Service")
		if outcome.Status != 0 {
			t.Fatal(outcome)
		}
	}
	_, lines := firstLine(t, tools.Command(nil, apiserver.KubectlPath(t), kubectl("get", "namespaces", "-w", "-o", "name")...))
	tools.Must(t, tools.Command(nil, apiserver.KubectlPath(t), kubectl("create", "namespace", "protobuf")...))
	for line := ""; line != "namespace/protobuf\n"; {
		var err error
		if line, err = lines.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
}

func upgrade(t *testing.T, client *apiserver.Server, path string, header http.Header) io.ReadWriteCloser {
	request, _ := http.NewRequest(http.MethodGet, client.URL+path, nil)
	request.Header = header
	request.Header.Set("Connection", "Upgrade")
	response, err := client.Client.Do(request) //nolint:bodyclose // the caller has it
	if err != nil || response.StatusCode != http.StatusSwitchingProtocols {
		t.Fatalf("%s: %+v %v", path, response, err)
	}
	return response.Body.(io.ReadWriteCloser)
}

func TestUpgradesPassThrough(t *testing.T) {
	s := apiserver.Shared(t, newest)
	s.Store(t, []byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: upgraded}}`))
	_, config := via(t, startProxy(t, s.Kubeconfig).kubeconfig)
	stream := upgrade(t, through(t, config), namespaced+"configmaps?resourceVersion=0&watch=true&fieldSelector=metadata.name=upgraded", http.Header{
		"Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"dGhlIHNhbXBsZSBub25jZQ=="}, "Origin": {"https://localhost"},
	})
	defer stream.Close()
	frame, _ := bufio.NewReader(stream).ReadString('}')
	wantIn(t, frame, `"type":"ADDED"`, `"name":"upgraded"`)
}

// Without a kubelet the server has no SPDY to offer, but it must see the request as one.
func TestSPDYReachesTheServer(t *testing.T) {
	s := apiserver.Shared(t, newest)
	s.Store(t, []byte(`{apiVersion: v1, kind: Pod, metadata: {name: unplaced}, spec: {containers: [{name: app, image: nginx}]}}`))
	outcome := tools.Exec(t, tools.Command([]string{"KUBECONFIG=" + s.Kubeconfig, "KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false", "KUBECACHEDIR=" + t.TempDir()},
		tools.Kubetrue(t), "run", apiserver.KubectlPath(t), "exec", "unplaced", "--", "true"))
	wantIn(t, outcome.Stderr, "does not have a host assigned")
}

func TestRunPassesOnStdioSignalsAndStatus(t *testing.T) {
	env := []string{"KUBECONFIG=" + apiserver.Shared(t, newest).Kubeconfig}
	cmd := tools.Command(env, tools.Kubetrue(t), "run", "--namespace", "shop", "--", "sh", "-c", `echo "$KUBECONFIG"; cat - "$KUBECONFIG" >&2; exit 7`)
	cmd.Stdin = strings.NewReader("from stdin\n")
	outcome := tools.Exec(t, cmd)
	wantIn(t, outcome.Stderr, "from stdin", `namespace: "shop"`, "no request came through")
	if _, err := os.Stat(filepath.Dir(outcome.Stdout)); err == nil || outcome.Status != 7 {
		t.Errorf("the kubeconfig is left, or the status is lost: %+v", outcome)
	}

	cmd = tools.Command(env, tools.Kubetrue(t), "run", "sh", "-c", "echo ready; exec sleep 60")
	firstLine(t, cmd)
	_, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()
	if cmd.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) {
		t.Errorf("the status is %v", cmd.ProcessState)
	}
}

func TestSidecarExampleIsAccepted(t *testing.T) {
	path := filepath.Join(tools.Root(t), "examples/sidecar.yaml")
	if _, err := apiserver.Shared(t, newest).Kubectl(t, nil, "create", "--dry-run=server", "-f", path); err != nil || len(tools.Check(t, "", path)) > 0 {
		t.Error(err, tools.Check(t, "", path))
	}
}

func TestCheckAsksTheCluster(t *testing.T) {
	s := apiserver.Shared(t, "1.25")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	input := rule.Widget("size: big") + "---\n" + rule.PodWith("schedulingGates: []")
	for _, size := range []string{"integer", "integer", "string"} {
		s.InstallCRD(t, []byte(rule.WidgetCRD("properties: {size: {type: "+size+"}}")))
		for range 2 { // the second run has the CRD from the cache
			findings := tools.Check(t, input, "--cluster", "--kubeconfig", s.Kubeconfig, "-")
			if last := len(findings) - 1; last < 0 || findings[last].Rule != "version-skew" || (last == 1) != (size == "integer") {
				t.Errorf("with %s: %+v", size, findings)
			}
		}
	}

	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	fails := func(want string, args ...string) {
		outcome := tools.Run(t, input, append([]string{"check", "--cluster", "--kubeconfig", s.Kubeconfig, "-"}, args...)...)
		wantIn(t, outcome.Stderr, want)
		if outcome.Status != 2 {
			t.Errorf("%v gives %+v", args, outcome)
		}
	}
	fails("403 Forbidden", "--context", "guest")
	fails("did not answer within 300ms", "--request-timeout", "300ms", "--server", "https://"+silent.Addr().String())
	silent.Close()
	fails("connection refused", "--server", "https://"+silent.Addr().String())
}
