package sources_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestAKilledRunLeavesWholeFiles(t *testing.T) {
	s := load(t, "chart")
	faulty, repaired := files{}, files{}
	for i := range 8 {
		for name := range s.faulty {
			path := fmt.Sprintf("%02d/%s", i, name)
			faulty[path], repaired[path] = s.faulty[name], s.repaired[name]
		}
	}
	// A run may be done before the signal reaches it.
	for range 10 {
		dir := faulty.write(t)
		killAtFirstWrite(t, dir, "00/Chart.yaml")
		left := 0
		for name := range faulty {
			switch tools.Read(t, dir, name) {
			case repaired[name]:
			case faulty[name]:
				left++
			default:
				t.Fatalf("%s is neither old nor new", name)
			}
		}
		if left > 0 {
			run(t, project.Write, dir)
			repaired.wantIn(t, dir, "after a second run")
			return
		}
	}
	t.Error("no run was killed half way")
}

func killAtFirstWrite(t *testing.T, dir, first string) {
	before := tools.Read(t, dir, first)
	cmd := exec.Command(tools.Kubetrue(t), "fix", "--kube-version", version, dir)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	deadline := time.Now().Add(time.Minute)
	for tools.Read(t, dir, first) == before && time.Now().Before(deadline) {
		time.Sleep(100 * time.Microsecond)
	}
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()
}

// These two files of the chart have one repair between them, and the values are written first.
const values, helpers = "values.yaml", "templates/_helpers.tpl"

func TestHalfOfARepairIsNotWritten(t *testing.T) {
	s := load(t, "chart")
	dir := s.faulty.write(t)
	if err := os.Chmod(filepath.Join(dir, values), 0o444); err != nil {
		t.Fatal(err)
	}
	outcome := tools.Run(t, "", "fix", dir)
	if outcome.Status != 2 || !strings.Contains(outcome.Stderr, "its repair needs that of") {
		t.Error(outcome)
	}
	s.repaired.with(values, s.faulty[values]).with(helpers, s.faulty[helpers]).wantIn(t, dir, "with read-only values")
}

// A killed run has written some files and not others. This tries every way in which it can end.
func TestASecondRunFinishesTheJob(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		changed := slices.DeleteFunc(s.faulty.names(), func(name string) bool { return s.faulty[name] == s.repaired[name] })
		for written := range 1 << len(changed) {
			left := s.faulty
			for i, name := range changed {
				if written>>i&1 == 1 {
					left = left.with(name, s.repaired[name])
				}
			}
			if left[helpers] != s.faulty[helpers] && left[values] == s.faulty[values] {
				continue
			}
			dir := left.write(t)
			situation := fmt.Sprintf("with %b of %v written, from the right", written, changed)
			if findings := run(t, project.Write, dir).Findings; len(findings) > 0 {
				t.Errorf("%s: %+v", situation, findings)
			}
			s.repaired.wantIn(t, dir, situation)
		}
	})
}
