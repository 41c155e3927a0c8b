// Package speed_test times the whole command beside kubeconform. See docs/performance.md.
package speed_test

import (
	"os/exec"
	"path/filepath"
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
	kubeconform := []string{kubeconform(b), "-strict", "-schema-location", writeSchemas(b, crd)}
	check := checkWith(tools.Kubetrue(b))

	texts := varied(b, documents)
	withPlanted := append(slices.Clip(texts), planted)
	for _, input := range []string{writeFiles(b, withPlanted), writeStream(b, withPlanted)} {
		wantFound(b, "planted", with(kubeconform, input), with(check, input))
	}

	files, stream, one := writeFiles(b, texts), writeStream(b, texts), writeStream(b, manifests(b, 1))
	faulty := writeStream(b, []string{withFault(strings.Join(manifests(b, documents), "---\n"))})
	widgets := writeStream(b, slices.Repeat([]string{rule.Widget("min: 1", "max: 2", "hosts: [a.example.com, b.example.com]")}, documents))
	b.Logf("%d documents, %.1f MB", documents, float64(len(strings.Join(texts, "")))/1e6)

	for _, c := range []struct {
		name         string
		ours, theirs command
		repeats      int
	}{
		{"files", with(check, files), with(kubeconform, files), 7},
		{"stream", with(check, stream), with(kubeconform, stream), 7},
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

// BenchmarkAgainstTheFirstRelease shows what the start of Helm and kustomize costs. It needs the git history.
func BenchmarkAgainstTheFirstRelease(b *testing.B) {
	const release = "f0e726f"
	dir := tools.Cached(b, "kubetrue-"+release, func(dir string) error {
		const script = `git clone --quiet "$0" "$1" && cd "$1" && git checkout --quiet "$2" && go build ./cmd/kubetrue`
		return exec.Command("sh", "-c", script, tools.Root(b), dir, release).Run()
	})
	then, now := checkWith(filepath.Join(dir, "kubetrue")), checkWith(tools.Kubetrue(b))
	faulty, one := writeStream(b, []string{planted}), writeStream(b, manifests(b, 1))
	wantFound(b, "string-wanted", with(then, faulty), with(now, faulty))

	t := inTurn(b, with(then, one), with(now, one), 201)
	b.ReportMetric(t.secondByFirst, "x-longer")
	b.ReportMetric(t.second, "ms")
	b.ReportMetric(t.first, "release-ms")
}
