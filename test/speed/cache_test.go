package speed_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// BenchmarkSecondRun gives how much faster a check is with the cache: where nothing has changed, after an edit, and for the edited file alone.
func BenchmarkSecondRun(b *testing.B) { inEachRepository(b, secondRuns) }

// inEachRepository works on copies of those in the folder that KUBETRUE_REPOSITORIES names, or else on the tests' own.
func inEachRepository(b *testing.B, measure func(b *testing.B, dir string)) {
	dirs := map[string]string{"charts": testCharts(b, 200), "overlays": testOverlays(b, 200)}
	if folder := os.Getenv("KUBETRUE_REPOSITORIES"); folder != "" {
		clear(dirs)
		found, _ := filepath.Glob(filepath.Join(folder, "*/.git"))
		for _, path := range found {
			dirs[filepath.Base(filepath.Dir(path))] = filepath.Dir(path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		b.Run(name, func(b *testing.B) {
			dir := filepath.Join(b.TempDir(), name)
			tools.Must(b, exec.Command("cp", "-a", dirs[name]+"/.", dir))
			measure(b, dir)
		})
	}
}

// addComment gives a file a text that no cache has seen.
func addComment(b *testing.B, file string) {
	text := tools.Read(b, file)
	tools.Write(b, file, "", text+fmt.Sprintln("\n# edit", len(text)))
}

func secondRuns(b *testing.B, dir string) {
	check := append(checkWith(tools.Kubetrue(b)), "--fail-on", "never")
	first := with(check, dir)
	second := command{args: first.args, cache: b.TempDir()}
	second.milliseconds(b)
	t := inTurn(b, second, first, 3)

	var edited, hooks []float64
	for _, file := range someFiles(b, dir) {
		addComment(b, file)
		edited = append(edited, second.milliseconds(b))
		addComment(b, file)
		hooks = append(hooks, command{args: with(check, file).args, cache: second.cache}.milliseconds(b))
	}
	b.ReportMetric(t.second, "first-ms")
	b.ReportMetric(t.secondByFirst, "x-unchanged")
	b.ReportMetric(t.second/median(edited), "x-edited")
	b.ReportMetric(median(hooks), "hook-ms")
}
