package speed_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// release is the last that planned no repository, and knew no admission.
const release = "5c20917"

// checkWithRelease needs the git history.
func checkWithRelease(b *testing.B) []string {
	dir := tools.Cached(b, "kubetrue-"+release, func(dir string) error {
		const script = `git clone --quiet "$0" "$1" && cd "$1" && git checkout --quiet "$2" && go build ./cmd/kubetrue`
		return exec.Command("sh", "-c", script, tools.Root(b), dir, release).Run()
	})
	return checkWith(filepath.Join(dir, "kubetrue"))
}

// BenchmarkOneAgainstRelease shows what the start costs.
func BenchmarkOneAgainstRelease(b *testing.B) {
	then, now := checkWithRelease(b), checkWith(tools.Kubetrue(b))
	faulty, one := writeStream(b, []string{planted}), writeStream(b, manifests(b, 1))
	wantFound(b, "string-wanted", with(then, faulty), with(now, faulty))

	t := inTurn(b, with(now, one), with(then, one), 201)
	b.ReportMetric(t.secondByFirst, "x-faster")
	b.ReportMetric(t.first, "ms")
	b.ReportMetric(t.second, "release-ms")
}

// BenchmarkRepositoriesAgainstRelease goes by the time for each target, since the two do not find the same ones.
// It also gives the time for one edited file with a warm cache, as a share of the release's whole run.
func BenchmarkRepositoriesAgainstRelease(b *testing.B) {
	inEachRepository(b, func(b *testing.B, dir string) {
		check := checkWith(tools.Kubetrue(b))
		then, now := with(checkWithRelease(b), dir).asItEnds(b), with(check, dir).asItEnds(b)
		targets, targetsThen := countTargets(b, now), countTargets(b, then)
		t := inTurn(b, now, then, 5)

		now.cache = b.TempDir()
		now.milliseconds(b)
		var shares []float64
		// The release runs between the hooks, so that both meet the same noise.
		for files := range slices.Chunk(someFiles(b, dir), 4) {
			whole := then.milliseconds(b)
			for _, file := range files {
				addComment(b, file)
				hook := command{args: with(check, "--fail-on", "never", file).args, cache: now.cache}
				shares = append(shares, hook.milliseconds(b)/whole)
			}
		}
		b.ReportMetric(t.secondByFirst*targets/targetsThen, "x-faster/target")
		b.ReportMetric(t.first, "ms")
		b.ReportMetric(t.second, "release-ms")
		b.ReportMetric(targets, "targets")
		b.ReportMetric(targetsThen, "release-targets")
		b.ReportMetric(100*median(shares), "%-for-one-file")
	})
}

func countTargets(b *testing.B, c command) float64 {
	found := regexp.MustCompile(`files? and (\d+) target`).FindStringSubmatch(tools.Exec(b, c.exec(b)).String())
	if found == nil {
		b.Fatalf("%v renders nothing", c.args)
	}
	count, _ := strconv.ParseFloat(found[1], 64) // it is all digits
	return count
}
