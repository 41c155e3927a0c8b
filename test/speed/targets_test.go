package speed_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

// repository makes a git repository with a copy of the folder that a variable names, or else with 40 of the tests' own.
func repository(b *testing.B, variable string, own func(*testing.B, int) string) (dir string) {
	if folder := os.Getenv(variable); folder != "" {
		dir = tools.Copy(b, folder)
	} else {
		dir = own(b, 40)
	}
	tools.Must(b, exec.Command("git", "init", "--quiet", dir))
	return dir
}

func testCharts(b *testing.B, count int) (dir string) {
	dir = b.TempDir()
	testdata := filepath.Join(tools.Root(b), "test/charts/testdata")
	for i := range count {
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

// compare times a check of a repository that has the planted fault: as a whole beside a peer, and one file at a time.
func compare(b *testing.B, dir string, theirs command, changed []string) {
	check := checkWith(tools.Kubetrue(b))
	whole := command{args: append(check, dir), status: 1}
	theirs.status = 1
	wantFound(b, "planted", whole, theirs)

	b.Run("whole", func(b *testing.B) {
		t := inTurn(b, whole, theirs, 5)
		b.ReportMetric(t.secondByFirst, "x-faster")
		b.ReportMetric(t.first, "ms")
		b.ReportMetric(t.second, "their-ms")
		b.ReportMetric(whole.totalMegabytes(b), "MB")
	})
	b.Run("hook", func(b *testing.B) {
		var shares, times []float64
		for _, file := range changed {
			t := inTurn(b, whole, with(check, file).asItEnds(b), 1)
			shares = append(shares, 100*t.secondByFirst)
			times = append(times, t.second)
		}
		b.ReportMetric(median(shares), "%-of-whole")
		b.ReportMetric(slices.Max(shares), "%-at-worst")
		b.ReportMetric(median(times), "ms")
	})
}

// someFiles gives about twenty YAML files, spread evenly over a repository.
func someFiles(b *testing.B, dir string) (some []string) {
	all, err := doublestar.FilepathGlob(dir+"/**/*.yaml", doublestar.WithNoHidden())
	if err != nil {
		b.Fatal(err)
	}
	for group := range slices.Chunk(all, len(all)/20+1) {
		some = append(some, group[0])
	}
	return some
}

func BenchmarkCharts(b *testing.B) {
	dir := repository(b, "KUBETRUE_CHARTS", testCharts)
	addFaultyChart(b, dir)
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
	compare(b, dir, pipeline(b, filepath.Join(tools.Helm(b), "helm"), targets), someFiles(b, dir))
}

// BenchmarkChartDefaults takes 40 charts that Helm renders offline, without their other values.
func BenchmarkChartDefaults(b *testing.B) {
	all, dir := repository(b, "KUBETRUE_CHARTS", testCharts), b.TempDir()
	tools.Must(b, exec.Command("git", "init", "--quiet", dir))
	helm, template := filepath.Join(tools.Helm(b), "helm"), []string{"template", "--kube-version", "1.34.0"}
	files, _ := filepath.Glob(filepath.Join(all, "*/Chart.yaml"))
	var charts []string
	for _, file := range files {
		if len(charts) < 40 && exec.Command(helm, append(template, filepath.Dir(file))...).Run() == nil {
			charts = append(charts, copyDefaults(b, dir, filepath.Dir(file)))
		}
	}
	b.Logf("%d charts", len(charts))
	var targets []string
	for _, chart := range append(charts, addFaultyChart(b, dir)) {
		targets = append(targets, strings.Join(append(template, chart), " "))
	}
	compare(b, dir, pipeline(b, helm, targets), someFiles(b, dir))
}

func copyDefaults(b *testing.B, dir, chart string) (copied string) {
	copied = filepath.Join(dir, filepath.Base(chart))
	copyTo(b, copied, chart)
	others, _ := doublestar.FilepathGlob(copied + "/{ci,values?*.yaml}")
	for _, path := range others {
		if err := os.RemoveAll(path); err != nil {
			b.Fatal(err)
		}
	}
	return copied
}

func addFaultyChart(b *testing.B, dir string) (chart string) {
	tools.Write(b, dir, "faulty/templates/map.yaml", planted)
	return filepath.Dir(tools.Write(b, dir, "faulty/Chart.yaml", "{apiVersion: v2, name: faulty, version: 1.0.0}"))
}

// BenchmarkExplore gives how much longer it takes to explore the charts than to check them.
func BenchmarkExplore(b *testing.B) {
	dir := repository(b, "KUBETRUE_CHARTS", testCharts)
	addFaultyChart(b, dir)
	tools.Write(b, dir, "faulty/templates/other.yaml", "{{- if .Values.hidden }}\n"+strings.ReplaceAll(planted, "planted", "behind")+"\n{{- end }}\n")
	check := command{args: append(checkWith(tools.Kubetrue(b)), dir), status: 1}
	explore := with(check.args, "--explore")
	explore.status = 1
	wantFound(b, "planted", check)
	wantFound(b, "hidden=true", explore)

	t := inTurn(b, check, explore, 3)
	b.ReportMetric(t.secondByFirst, "x-longer")
	b.ReportMetric(t.second, "ms")
	b.ReportMetric(t.first, "check-ms")
	b.ReportMetric(explore.totalMegabytes(b), "MB")
}

func testOverlays(b *testing.B, count int) (dir string) {
	dir = b.TempDir()
	for i := range count {
		copyTo(b, filepath.Join(dir, fmt.Sprint("shop", i)), filepath.Join(tools.Root(b), "test/overlays/testdata"))
	}
	return dir
}

// BenchmarkOverlays gives the peer only what builds offline, and no charts. We check the whole tree.
func BenchmarkOverlays(b *testing.B) {
	dir := repository(b, "KUBETRUE_OVERLAYS", testOverlays)
	tools.Write(b, dir, "faulty/kustomization.yaml", "resources: [map.yaml]")
	tools.Write(b, dir, "faulty/map.yaml", planted)
	var targets []string
	for _, target := range tools.Rendered(b, dir) {
		if _, err := os.Stat(filepath.Join(target, "kustomization.yaml")); err == nil {
			targets = append(targets, "build "+target)
		}
	}
	b.Logf("%d targets", len(targets))
	compare(b, dir, pipeline(b, filepath.Join(tools.Kustomize(b), "kustomize"), targets), someFiles(b, dir))
}
