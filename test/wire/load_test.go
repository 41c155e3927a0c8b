package wire_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/cluster"
	"github.com/kubetrue/kubetrue/internal/proxy"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
	"github.com/kubetrue/kubetrue/transport"
)

// inProcess runs the proxy where the race detector and the goroutine list can see it.
func inProcess(t *testing.T, s *apiserver.Server) *rest.Config {
	var flags cluster.Flags
	set := pflag.NewFlagSet("", pflag.PanicOnError)
	flags.Register(set)
	_ = set.Parse([]string{"--kubeconfig", s.Kubeconfig})
	target, err := flags.Open()
	if err != nil {
		t.Fatal(err)
	}
	server, err := proxy.Listen("127.0.0.1:0", "", target, transport.Options{}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	go server.Serve() //nolint:errcheck // the requests would fail
	t.Cleanup(func() { server.Stop(0) })
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := server.WriteKubeconfig(kubeconfig, ""); err != nil {
		t.Fatal(err)
	}
	_, config := via(t, kubeconfig)
	return config
}

func TestManyClientsAtOnce(t *testing.T) {
	s := apiserver.Shared(t, newest)
	s.InstallCRD(t, []byte(rule.WidgetCRD("properties: {size: {type: string}}")))
	config := inProcess(t, s)
	client := through(t, config)
	var group sync.WaitGroup
	for i := range 200 {
		group.Go(func() {
			for path, body := range map[string]string{
				namespaced + "configmaps": rule.ConfigMap(fmt.Sprint("size: ", i)), "/apis/example.com/v1/namespaces/default/widgets": rule.Widget(fmt.Sprint("size: ", i)),
			} {
				wantIn(t, string(client.Do(t, http.MethodPost, path+"?dryRun=All", "application/yaml", []byte(body)).Body), fmt.Sprintf(`"size":"%d"`, i))
			}
		})
	}
	group.Wait()
}

func forwarding() int {
	stacks := make([]byte, 16<<20)
	return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "proxy.(*Server).handle(")
}

func TestBrokenWatchesLeakNothing(t *testing.T) {
	s := apiserver.Start(t, newest)
	client := through(t, inProcess(t, s))
	var bodies []io.ReadCloser
	for range 20 {
		bodies = append(bodies, watch(t, client))
	}
	for _, body := range bodies[:10] {
		body.Close()
	}
	eventually(t, "the end of the watches whose clients hung up", func() bool { return forwarding() == 10 })
	s.Restart(t)
	for _, body := range bodies[10:] {
		_, _ = io.Copy(io.Discard, body) // it must end, with an error or without
		body.Close()
	}
	eventually(t, "the end of the other watches", func() bool { return forwarding() == 0 })
	wantIn(t, string(client.Do(t, http.MethodPost, namespaced+"configmaps", "application/yaml", []byte(rule.ConfigMap("a: 1"))).Body), `"a":"1"`)
}

// BenchmarkWrite sends the same write in turn through kubetrue, which repairs it, and kubectl proxy.
func BenchmarkWrite(b *testing.B) {
	s := apiserver.Shared(b, newest)
	ours, _ := via(b, startProxy(b, s.Kubeconfig).kubeconfig)
	line, _ := firstLine(b, tools.Command([]string{"KUBECONFIG=" + s.Kubeconfig}, apiserver.KubectlPath(b), "proxy", "--port=0"))
	theirs := &apiserver.Server{URL: "http://" + line[strings.LastIndexByte(line, ' ')+1:], Client: http.DefaultClient}
	clean := tools.Run(b, tools.Read(b, tools.Root(b), "examples/faulty/deployment.yaml"), "fix", "-").Stdout
	clean = strings.Replace(clean, "name: web", "generateName: web-", 1)
	json, _ := yaml.YAMLToJSON([]byte(clean))
	faulty := strings.Replace(string(json), `"value":"5000"`, `"value":5000`, 1)
	var ourTime, theirTime time.Duration
	write := func(to *apiserver.Server, body string) time.Duration {
		start := time.Now()
		if r := to.Do(b, http.MethodPost, "/apis/apps/v1/namespaces/default/deployments", plainJSON, []byte(body)); !r.OK() {
			b.Fatal(r)
		}
		return time.Since(start)
	}
	for b.Loop() {
		// Each goes first in turn.
		ourTime += write(ours, faulty)
		theirTime += write(theirs, string(json)) + write(theirs, string(json))
		ourTime += write(ours, faulty)
	}
	b.ReportMetric(float64(ourTime)/float64(theirTime), "x-kubectl-proxy")
}

// BenchmarkWatches gives the proxy's peak memory with 1,000 watches, each on its own connection.
func BenchmarkWatches(b *testing.B) {
	p := startProxy(b, apiserver.Shared(b, newest).Kubeconfig)
	_, config := via(b, p.kubeconfig)
	client := through(b, config)
	for b.Loop() {
		var bodies []io.ReadCloser
		for range 1000 {
			bodies = append(bodies, watch(b, client))
		}
		for _, body := range bodies {
			body.Close()
		}
	}
	b.ReportMetric(p.peakMB(b), "peak-MB")
}

func (p *process) peakMB(t testing.TB) float64 {
	var kilobytes float64
	_, peak, _ := strings.Cut(tools.Read(t, fmt.Sprintf("/proc/%d/status", p.Process.Pid)), "VmHWM:")
	if _, err := fmt.Sscan(peak, &kilobytes); err != nil {
		t.Fatal(err)
	}
	return kilobytes / 1024
}

// largePod has about 2 MB of small values, and one fault.
func largePod() []byte {
	return []byte(`{"metadata":{"name":"a"},"spec":{"containers":[{"name":"a","image":"a","args":[` + strings.Repeat(`"abc",`, 350_000) + `1]}]}}`)
}

// writeLargePods gives the peak memory of a proxy that gets 60 at once. They end at a gateway, since a server would need far more.
func writeLargePods(t *testing.T) (peakMB float64) {
	kubeconfig := gateway(t, apiserver.Shared(t, newest), "", func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost {
			return false
		}
		if body, _ := io.ReadAll(r.Body); !bytes.HasSuffix(body, []byte(`"1"]}]}}`)) {
			http.Error(w, "it is not repaired", http.StatusBadRequest)
		}
		return true
	})
	p := startProxy(t, kubeconfig)
	client, _ := via(t, p.kubeconfig)
	body := largePod()
	var group sync.WaitGroup
	for range 60 {
		group.Go(func() {
			if r := client.Do(t, http.MethodPost, namespaced+"pods", plainJSON, body); !r.OK() {
				t.Error(r)
			}
		})
	}
	group.Wait()
	return p.peakMB(t)
}

func TestLargeWritesTakeTurns(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells a process's peak memory")
	}
	peak := writeLargePods(t)
	t.Logf("the proxy takes %.0f MB", peak)
	if peak > 1000 {
		t.Error("that is too much")
	}
}
