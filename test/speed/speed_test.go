// Package speed_test times the whole command beside kubeconform. See docs/performance.md.
package speed_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

const documents = 7200

func kubeconform(b *testing.B) string {
	return tools.GoInstall(b, "github.com/yannh/kubeconform/cmd/kubeconform", "v0.8.0")
}

func checkWith(kubetrue string) []string {
	return []string{kubetrue, "check", "--kube-version", "1.34"}
}

func with(program []string, args ...string) command {
	return command{args: slices.Concat(program, args)}
}

func BenchmarkAgainstKubeconform(b *testing.B) {
	crd := rule.WidgetCRD("properties: {min: {type: integer}, max: {type: integer}, hosts: {type: array, maxItems: 16, items: {type: string, maxLength: 64}}}",
		`x-kubernetes-validations: [{rule: self.min <= self.max}, {rule: "self.hosts.all(h, h.endsWith('.example.com'))"}]`)
	kubeconform := []string{kubeconform(b), "-strict", "-ignore-missing-schemas", "-schema-location", writeSchemas(b, crd)}
	check := checkWith(tools.Kubetrue(b))

	texts := mixed(b)
	withPlanted := append(slices.Clip(texts), planted)
	for _, input := range []string{writeFiles(b, withPlanted), writeStream(b, withPlanted)} {
		wantFound(b, "planted", with(kubeconform, input), with(check, "--output", "json", input))
	}

	files, stream, one := writeFiles(b, texts), writeStream(b, texts), writeStream(b, manifests(b, 1))
	faulty := writeStream(b, []string{withFault(strings.Join(manifests(b, documents), "---\n"))})
	widgets := writeStream(b, slices.Repeat([]string{rule.Widget("min: 1", "max: 2", "hosts: [a.example.com, b.example.com]")}, documents))
	b.Logf("%d documents, %.1f MB", len(texts), float64(len(strings.Join(texts, "")))/1e6)

	for _, c := range []struct {
		name         string
		ours, theirs command
		repeats      int
	}{
		{"files", with(check, files).asItEnds(b), with(kubeconform, files).asItEnds(b), 7},
		{"stream", with(check, stream).asItEnds(b), with(kubeconform, stream).asItEnds(b), 7},
		{"one", with(check, one), with(kubeconform, one), 101},
		{"fix", command{args: []string{check[0], "fix", "-"}, stdin: faulty}, command{args: kubeconform, stdin: faulty, status: 1}, 7},
		{"cel", with(check, "--crds", writeStream(b, []string{crd}), widgets), with(kubeconform, widgets), 7},
	} {
		b.Run(c.name, func(b *testing.B) {
			t := inTurn(b, c.ours, c.theirs, c.repeats)
			b.ReportMetric(t.secondByFirst, "x-faster")
			b.ReportMetric(t.first, "ms")
			b.ReportMetric(t.second, "kubeconform-ms")
			b.ReportMetric(c.ours.megabytes(b), "MB")
			b.ReportMetric(c.theirs.megabytes(b), "kubeconform-MB")
		})
	}
}
