package wire_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// via is a server as a client with a kubeconfig sees it.
func via(t testing.TB, kubeconfig string) (*apiserver.Server, *rest.Config) {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	return through(t, config), config
}

func through(t testing.TB, config *rest.Config) *apiserver.Server {
	t.Helper()
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	return &apiserver.Server{URL: config.Host, Client: client}
}

func kubeconfigFor(t *testing.T, s *apiserver.Server, user string) string {
	return tools.Write(t, t.TempDir(), "kubeconfig", fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: %q, certificate-authority: %q}}], users: [{name: u, user: {%s}}]}`, s.URL, s.CAFile, user))
}

// process is a running `kubetrue proxy`.
type process struct {
	*exec.Cmd
	kubeconfig, statusURL string

	mutex sync.Mutex
	log   bytes.Buffer
}

func (p *process) Write(data []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.log.Write(data)
}

func (p *process) logs() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.log.String()
}

func startProxy(t testing.TB, kubeconfig string, args ...string) *process {
	t.Helper()
	p := &process{kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	p.Cmd = exec.Command(tools.Kubetrue(t), append([]string{"proxy", "--kubeconfig", kubeconfig, "--write-kubeconfig", p.kubeconfig, "--status-listen", "127.0.0.1:0"}, args...)...)
	p.Stderr = p
	firstLine(t, p.Cmd)
	var first struct{ Status string }
	eventually(t, "the first log line", func() bool { return json.NewDecoder(strings.NewReader(p.logs())).Decode(&first) == nil })
	p.statusURL = "http://" + first.Status
	return p
}

// firstLine starts a program, which ends with the test, and waits until it has printed a line.
func firstLine(t testing.TB, cmd *exec.Cmd) (line string, rest *bufio.Reader) {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() })
	rest = bufio.NewReader(stdout)
	if line, err = rest.ReadString('\n'); err != nil {
		t.Fatalf("%v printed nothing: %v", cmd.Args, err)
	}
	return strings.TrimSpace(line), rest
}

func (p *process) status(t testing.TB, path string) string {
	t.Helper()
	return string((&apiserver.Server{URL: p.statusURL, Client: http.DefaultClient}).Get(t, path).Body)
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// watch opens a watch on the ConfigMaps of the default namespace.
func watch(t testing.TB, s *apiserver.Server) io.ReadCloser {
	t.Helper()
	response, err := s.Client.Get(s.URL + namespaced + "configmaps?resourceVersion=0&watch=true")
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("watch: %v %v", response, err)
	}
	return response.Body
}
