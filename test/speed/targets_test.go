package speed_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

// charts gives a copy of the folder that KUBETRUE_CHARTS names, or else 40 of the test chart.
func charts(b *testing.B) (dir string) {
	dir = b.TempDir()
	if folder := os.Getenv("KUBETRUE_CHARTS"); folder != "" {
		copyTo(b, dir, folder)
		return dir
	}
	testdata := filepath.Join(tools.Root(b), "test/charts/testdata")
	for i := range 40 {
		chart := filepath.Join(dir, fmt.Sprint("shop", i))
		copyTo(b, chart, filepath.Join(testdata, "shop"))
		copyTo(b, filepath.Join(chart, "charts/common"), filepath.Join(testdata, "common"))
	}
	return dir
}

func copyTo(b *testing.B, dir, from string) {
	if err := os.CopyFS(dir, os.DirFS(from)); err != nil {
		b.Fatal(err)
	}
}

// pipeline renders each line of arguments on both cores, and has kubeconform check all that comes of them.
func pipeline(b *testing.B, renderer string, lines []string) command {
	const script = `xargs -P 2 -L 1 sh -c '"$0" "$@" >"$OUT/$$.yaml" 2>/dev/null || :' "$1" <"$2"
"$3" -strict -ignore-missing-schemas -schema-location "$4" "$OUT"
status=$?
rm "$OUT"/*
exit $status`
	b.Setenv("OUT", b.TempDir())
	list := tools.Write(b, b.TempDir(), "targets", strings.Join(lines, "\n")+"\n")
	return command{args: []string{"/bin/sh", "-c", script, "sh", renderer, list, kubeconform(b), writeSchemas(b, rule.WidgetCRD())}}
}

// compare needs a fault in both commands' inputs, with "planted" in its object's name.
func compare(b *testing.B, ours, theirs command) {
	ours.status, theirs.status = 1, 1
	for _, c := range []command{ours, theirs} {
		if outcome := tools.Exec(b, c.exec(b)); !strings.Contains(outcome.Stdout, "planted") {
			b.Fatalf("%s misses the planted fault:\n%v", c.args[0], outcome)
		}
	}
	fast, slow := medians(b, ours, theirs, 5)
	b.ReportMetric(slow/fast, "x-faster")
	b.ReportMetric(fast, "ms")
	b.ReportMetric(slow, "their-ms")
	b.ReportMetric(ours.totalMegabytes(b), "MB")
}

var planted = strings.Replace(rule.ConfigMap("a: 1"), "name: web", "name: planted", 1)

func BenchmarkCharts(b *testing.B) {
	dir := charts(b)
	tools.Write(b, dir, "faulty/Chart.yaml", "{apiVersion: v2, name: faulty, version: 1.0.0}")
	tools.Write(b, dir, "faulty/templates/map.yaml", planted)
	files, _ := filepath.Glob(filepath.Join(dir, "*/Chart.yaml"))
	var targets []string
	for _, file := range files {
		chart := filepath.Dir(file)
		defaults := "template --kube-version 1.34.0 " + chart
		inCI, _ := filepath.Glob(filepath.Join(chart, "ci/*-values.yaml"))
		beside, _ := filepath.Glob(filepath.Join(chart, "values-*.yaml"))
		targets = append(targets, defaults)
		for _, values := range append(inCI, beside...) {
			targets = append(targets, defaults+" --values "+values)
		}
	}
	b.Logf("%d charts, %d targets", len(files), len(targets))
	ours := command{args: []string{tools.Kubetrue(b), "check", "--kube-version", "1.34", dir}}
	compare(b, ours, pipeline(b, filepath.Join(tools.Helm(b), "helm"), targets))
}

// overlays gives a copy of the folder that KUBETRUE_OVERLAYS names, or else 40 of the test's.
func overlays(b *testing.B) (dir string) {
	dir = b.TempDir()
	if folder := os.Getenv("KUBETRUE_OVERLAYS"); folder != "" {
		copyTo(b, dir, folder)
		return dir
	}
	for i := range 40 {
		copyTo(b, filepath.Join(dir, fmt.Sprint("shop", i)), filepath.Join(tools.Root(b), "test/overlays/testdata"))
	}
	return dir
}

// BenchmarkOverlays gives the peer only what builds offline, and no charts. We check the whole tree.
func BenchmarkOverlays(b *testing.B) {
	dir := overlays(b)
	tools.Write(b, dir, "faulty/kustomization.yaml", "resources: [map.yaml]")
	tools.Write(b, dir, "faulty/map.yaml", planted)
	var targets []string
	for _, target := range tools.Rendered(b, dir) {
		if _, err := os.Stat(filepath.Join(target, "kustomization.yaml")); err == nil {
			targets = append(targets, "build "+target)
		}
	}
	b.Logf("%d targets", len(targets))
	ours := command{args: []string{tools.Kubetrue(b), "check", "--kube-version", "1.34", dir}}
	compare(b, ours, pipeline(b, filepath.Join(tools.Kustomize(b), "kustomize"), targets))
}
