package speed_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

// BenchmarkGrowth gives how much longer ten times the input takes.
func BenchmarkGrowth(b *testing.B) {
	entries := func(count int, form string) string {
		lines := make([]string, count)
		for i := range lines {
			lines[i] = fmt.Sprintf(form, i)
		}
		return writeStream(b, []string{rule.ConfigMap(lines...)})
	}
	list := func(count int) string {
		var text strings.Builder
		for _, item := range manifests(b, count) {
			text.WriteString("- " + strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ") + "\n")
		}
		return "apiVersion: v1\nkind: List\nitems:\n" + text.String()
	}
	for _, c := range []struct {
		name, verb string
		status     int
		input      func(scale int) string
	}{
		{"files", "check", 0, func(scale int) string { return writeFiles(b, manifests(b, 3000*scale)) }},
		{"stream", "check", 0, func(scale int) string { return writeStream(b, manifests(b, documents*scale)) }},
		{"list", "check", 0, func(scale int) string { return writeStream(b, []string{list(3000 * scale)}) }},
		{"keys", "check", 0, func(scale int) string { return entries(10_000*scale, "key%d: a") }},
		{"one-line-json", "check", 1, func(scale int) string {
			text, _ := yaml.YAMLToJSON([]byte(withFault(list(1000 * scale))))
			return writeStream(b, []string{string(text)})
		}},
		{"fault-on-every-line", "check", 1, func(scale int) string { return entries(5000*scale, "key%d: 1") }},
		{"fix-on-every-line", "fix", 0, func(scale int) string { return entries(5000*scale, "key%d: 1") }},
		{"charts", "check", 0, func(scale int) string { return testCharts(b, 20*scale) }},
		{"overlays", "check", 0, func(scale int) string { return testOverlays(b, 20*scale) }},
		{"render-charts", "render", 0, func(scale int) string { return testCharts(b, 20*scale) }},
		{"namespaces-with-quotas", "check", 0, func(scale int) string { return writeFiles(b, tenants(300*scale)) }},
		{"namespaces-with-quotas-in-a-stream", "check", 0, func(scale int) string { return writeStream(b, tenants(300*scale)) }},
		{"faulty-values", "check", 1, func(scale int) string { return tools.FaultyChart(b, 1000*scale) }},
		{"faulty-releases", "check", 1, func(scale int) string { return tools.FaultyReleases(b, tools.InFiles, 100*scale) }},
		{"faulty-releases-in-one-file", "check", 1, func(scale int) string { return tools.FaultyReleases(b, tools.InOneFile, 100*scale) }},
		{"faulty-releases-in-terraform", "check", 1, func(scale int) string { return tools.FaultyReleases(b, tools.InTerraform, 100*scale) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			at := func(scale int) command {
				if c.verb == "fix" {
					return command{args: []string{tools.Kubetrue(b), "fix", "-"}, stdin: c.input(scale), status: c.status}
				}
				return command{args: []string{tools.Kubetrue(b), c.verb, c.input(scale)}, status: c.status}
			}
			small, large := at(1), at(10)
			t := inTurn(b, small, large, 5)
			b.ReportMetric(t.secondByFirst, "x-longer")
			b.ReportMetric(t.second, "ms")
			b.ReportMetric(small.megabytes(b), "small-MB")
			b.ReportMetric(large.megabytes(b), "large-MB")
		})
	}
}

// tenants gives each Namespace a quota, and a Pod that fits into it.
func tenants(count int) (texts []string) {
	for i := range count {
		name := fmt.Sprint("team-", i)
		texts = append(texts,
			"apiVersion: v1\nkind: Namespace\nmetadata: {name: "+name+", labels: {pod-security.kubernetes.io/enforce: baseline}}\n",
			"apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: pods, namespace: "+name+"}\nspec: {hard: {pods: 5}}\n",
			"apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: "+name+"}\nspec: {containers: [{name: web, image: web}]}\n",
		)
	}
	return texts
}

// BenchmarkLibrary gives the time for one document, alone and among more and more others.
func BenchmarkLibrary(b *testing.B) {
	checker, err := kubetrue.New(kubetrue.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for _, count := range []int{1, 1000, 10_000} {
		data := []byte(withFault(strings.Join(manifests(b, count), "---\n")))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var times []float64
			for range 21 {
				start := time.Now()
				if result, err := checker.Fix(data); err != nil || len(result.Fixed) < count {
					b.Fatalf("%d of %d are repaired: %v", len(result.Fixed), count, err)
				}
				times = append(times, time.Since(start).Seconds()*1e6/float64(count))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times), "µs/document")
		})
	}
}
