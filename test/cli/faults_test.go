package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

// tree is many faulty files, some of them large.
type tree struct {
	dir      string
	old, new map[string]string
}

func newTree(t *testing.T) tree {
	tr := tree{t.TempDir(), map[string]string{}, map[string]string{}}
	for i := range 300 {
		repeats := 1
		if i%50 == 0 {
			repeats = 5000
		}
		text := strings.Repeat(rule.ConfigMap("port: §")+"---\n", repeats)
		old := strings.ReplaceAll(text, "§", "80")
		path := tools.Write(t, tr.dir, fmt.Sprintf("%d/%d.yaml", i%7, i), old)
		tr.old[path], tr.new[path] = old, strings.ReplaceAll(text, "§", `"80"`)
	}
	return tr
}

// repaired counts the new files, and fails for one that is neither wholly old nor wholly new.
func (tr tree) repaired(t *testing.T) (count int) {
	t.Helper()
	for path, old := range tr.old {
		if text := tools.Read(t, path); text == tr.new[path] {
			count++
		} else if text != old {
			t.Fatalf("%s is damaged: %.200q", path, text)
		}
	}
	return count
}

func (tr tree) wantNoLeftovers(t *testing.T) {
	t.Helper()
	if left, _ := filepath.Glob(filepath.Join(tr.dir, "*", ".kubetrue-*")); left != nil {
		t.Errorf("temporary files are left: %v", left)
	}
}

func TestKilledRunsLeaveWholeFiles(t *testing.T) {
	tr, random, interrupted := newTree(t), rand.New(rand.NewPCG(1, 2)), 0
	for wait := time.Millisecond; tr.repaired(t) < len(tr.old); wait += time.Millisecond + wait/8 {
		cmd := exec.Command(tools.Kubetrue(t), "fix", tr.dir)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(wait + time.Duration(random.Int64N(int64(wait))))
		_, _ = cmd.Process.Kill(), cmd.Wait() // it may have ended
		if count := tr.repaired(t); count > 0 && count < len(tr.old) {
			interrupted++
		}
	}
	if interrupted == 0 {
		t.Error("no run was killed half way")
	}
}

func TestTwoRunsAtOnceCorruptNothing(t *testing.T) {
	tr := newTree(t)
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() { tools.Run(t, "", "fix", tr.dir) })
	}
	group.Wait()
	if tr.repaired(t) != len(tr.old) {
		t.Error("some files are not repaired")
	}
	tr.wantNoLeftovers(t)
}

// A limit on the size of files makes write fail half way, as a full disk does, and needs no privilege.
func TestFailedWritesLeaveTheOriginal(t *testing.T) {
	tr := newTree(t)
	outcome := tools.Exec(t, exec.Command("sh", "-c", `ulimit -f 64; "$0" fix --max-findings 1 "$1"`, tools.Kubetrue(t), tr.dir))
	if outcome.Status != 2 || strings.Count(outcome.Stderr, "is left as it was: file too large") != 6 || tr.repaired(t) != len(tr.old)-6 {
		t.Errorf("%.1000v", outcome)
	}
	tr.wantNoLeftovers(t)
}
