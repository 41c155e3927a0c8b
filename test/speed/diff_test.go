package speed_test

import (
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// BenchmarkDiff gives how much longer a diff of one edited line takes than a check of the repository, both with an empty cache.
func BenchmarkDiff(b *testing.B) {
	for _, c := range []struct {
		name string
		// commit gives a repository with old findings.
		commit         func(*testing.B) string
		file, old, now string
	}{
		{"manifests", committedManifests, "app-0/4.yaml", "port: 80", "port: 8765"},
		{"charts", committedCharts, "shop1/values.yaml", `password: ""`, `password: "given"`},
		{"overlays", committedOverlays, "shop1/base/settings.env", "=", "=1"},
		{"flux", func(b *testing.B) string { return tools.FaultyReleases(b, tools.InFiles, 200) }, "apps/web7.yaml", "8MiB", "8765Mi"},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := c.commit(b)
			tools.Write(b, dir, c.file, strings.Replace(tools.Read(b, dir, c.file), c.old, c.now, 1))
			b.Chdir(dir)
			check := command{args: checkWith(tools.Kubetrue(b)), status: 1}
			diff := command{args: []string{tools.Kubetrue(b), "diff", "--kube-version", "1.34", "--exit-code"}, status: 1}
			wantFound(b, "error", check)
			wantFound(b, c.file, diff)

			t := inTurn(b, check, diff, 7)
			b.ReportMetric(t.secondByFirst, "x-longer")
			b.ReportMetric(t.second, "ms")
			b.ReportMetric(t.first, "check-ms")
		})
	}
}

func committedManifests(b *testing.B) (dir string) {
	texts := manifests(b, documents)
	for i := 0; i < len(texts); i += 100 {
		texts[i] = withFault(texts[i])
	}
	dir = writeFiles(b, texts)
	tools.Commit(b, dir)
	return dir
}

// committedCharts has a fault in the chart that is edited, and in one other.
func committedCharts(b *testing.B) (dir string) {
	dir = testCharts(b, 40)
	tools.Write(b, dir, "shop1/templates/planted.yaml", planted)
	tools.Write(b, dir, "shop2/templates/planted.yaml", planted)
	tools.Commit(b, dir)
	return dir
}

func committedOverlays(b *testing.B) (dir string) {
	dir = testOverlays(b, 40)
	for _, base := range []string{"shop1/base/", "shop2/base/"} {
		tools.Write(b, dir, base+"jobs.yaml", tools.Read(b, dir, base+"jobs.yaml")+"---\n"+planted)
	}
	tools.Commit(b, dir)
	return dir
}
