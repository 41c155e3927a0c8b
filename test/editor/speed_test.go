package editor_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// longManifest has 1,000 lines, and one fault that both servers must find.
func longManifest() string {
	text := rule.Manifest("apps/v1", "Deployment", "spec:", "  replicas: many", "  selector: {matchLabels: {app: web}}", "  template:",
		"    metadata: {labels: {app: web}}", "    spec:", "      containers:")
	for i := 0; strings.Count(text, "\n") < 1000; i++ {
		text += fmt.Sprintf("      - name: web-%d\n        image: nginx\n        env:\n        - name: MODE\n          value: fast\n"+
			"        resources:\n          limits:\n            cpu: 500m\n            memory: 1Gi\n", i)
	}
	return text
}

// typeInto writes one letter after another into a comment on the first line, and gives the median wait in milliseconds.
func typeInto(b *testing.B, c *client, name, text string, count int) float64 {
	c.write(name, "# a\n"+text)
	waits := make([]float64, count)
	for i := range waits {
		began := time.Now()
		found := c.edit(name, textEdit{span{position{0, 2}, position{0, 3}}, string(rune('a' + i%26))})
		waits[i] = float64(time.Since(began).Microseconds()) / 1000
		if len(found) == 0 {
			b.Fatal("the planted fault is not found")
		}
	}
	slices.Sort(waits)
	return waits[count/2]
}

func BenchmarkKeystroke(b *testing.B) {
	ours := typeInto(b, start(b, nil), "web.yaml", longManifest(), 101)

	// The peer gets the schema of a real server, from a local file.
	var document struct{ Components json.RawMessage }
	if err := json.Unmarshal(apiserver.Start(b, "1.34").Get(b, "/openapi/v3/apis/apps/v1").Body, &document); err != nil {
		b.Fatal(err)
	}
	dir := b.TempDir()
	tools.Write(b, dir, "schema.json", `{"$ref":"#/components/schemas/io.k8s.api.apps.v1.Deployment","components":`+string(document.Components)+"}")
	program := filepath.Join(tools.Npm(b, "yaml-language-server@1.19.2"), "node_modules/.bin/yaml-language-server")
	peer := connect(b, dir, exec.Command(program, "--stdio"))
	peer.settings = []object{{"validate": true, "schemaStore": object{"enable": false}}, {}, {}, {}, {}}
	theirs := typeInto(b, peer, "web.yaml", "# yaml-language-server: $schema=schema.json\n"+longManifest(), 31)

	b.ReportMetric(ours, "ms")
	b.ReportMetric(theirs, "peer-ms")
	b.ReportMetric(theirs/ours, "times-faster")
}

// KUBETRUE_CHARTS names a folder of charts, each of which is tried. The figure is the median chart's.
func BenchmarkKeystrokeInValues(b *testing.B) {
	charts := []string{filepath.Join(tools.Root(b), "examples/chart/Chart.yaml")}
	if dir := os.Getenv("KUBETRUE_CHARTS"); dir != "" {
		charts, _ = filepath.Glob(filepath.Join(dir, "*/Chart.yaml"))
	}
	var medians []float64
	for _, file := range charts {
		dir := tools.Copy(b, filepath.Dir(file))
		values, _ := os.ReadFile(filepath.Join(dir, "values.yaml")) // a chart may have none
		if tools.Rendered(b, dir) == nil {
			continue
		}
		tools.Write(b, dir, "templates/planted.yaml", rule.Container("imagePullPolicy: {{ .Values.planted }}"))
		c := connect(b, dir, exec.Command(tools.Kubetrue(b), "lsp"))
		medians = append(medians, typeInto(b, c, "values.yaml", strings.TrimPrefix(string(values), "---\n")+"\nplanted: always\n", 11))
		_ = c.in.Close()
	}
	slices.Sort(medians)
	b.ReportMetric(float64(len(medians)), "charts")
	b.ReportMetric(medians[len(medians)/2], "ms")
	b.ReportMetric(medians[len(medians)-1], "slowest-ms")
}

func BenchmarkMemoryOverManyEdits(b *testing.B) {
	c := start(b, nil)
	megabytes := func() (size float64) {
		_, rest, _ := strings.Cut(tools.Read(b, fmt.Sprint("/proc/", c.process.Process.Pid, "/status")), "VmRSS:")
		_, _ = fmt.Sscan(rest, &size)
		return size / 1024
	}
	typeInto(b, c, "web.yaml", longManifest(), 1000)
	b.ReportMetric(megabytes(), "MB-after-1000")
	typeInto(b, c, "web.yaml", longManifest(), 9000)
	b.ReportMetric(megabytes(), "MB-after-10000")
}
