package sources_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/test/tools"
)

// slowChart wants `| quote` with its defaults. Its other values speak against that, after some millions of empty turns.
func slowChart(millions int) files {
	return files{
		"Chart.yaml":       "{apiVersion: v2, name: app, version: 1.0.0}\n",
		"values.yaml":      "{id: 1234, turns: 0}\n",
		"values-prod.yaml": fmt.Sprintf(`{id: '"7"', turns: %d}`, millions*1000),
		"templates/map.yaml": "{{ range int .Values.turns }}{{ range 1000 }}{{ end }}{{ end }}\n" +
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n  id: {{ .Values.id }}\n",
	}
}

const endless = 1_000_000

// running is a run in a group of its own, as a shell starts it.
type running struct {
	*exec.Cmd
	output bytes.Buffer
}

func begin(t *testing.T, dir string, env []string, args ...string) *running {
	// With a result in the cache there would be no render to wait for.
	env = append(env, "XDG_CACHE_HOME="+t.TempDir())
	r := &running{Cmd: tools.Command(env, tools.Kubetrue(t), args...)}
	r.Dir, r.Stdout, r.Stderr = dir, &r.output, &r.output
	r.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Process.Kill() }) // it has ended, unless the test has failed
	return r
}

func (r *running) status() int {
	_ = r.Wait() // its state says it all
	return r.ProcessState.ExitCode()
}

// busyWorker waits for a child that has been on a CPU for longer than a start and a quick render take.
func (r *running) busyWorker(t *testing.T) (pid int) {
	const parentField, userTimeField, enoughTicks = 1, 11, 30
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		paths, _ := filepath.Glob("/proc/[0-9]*/stat")
		for _, path := range paths {
			stat, _ := os.ReadFile(path) // it may have ended
			fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
			if len(fields) == 0 || fields[parentField] != strconv.Itoa(r.Process.Pid) {
				continue
			}
			if ticks, _ := strconv.Atoi(fields[userTimeField]); ticks > enoughTicks {
				pid, _ = strconv.Atoi(filepath.Base(filepath.Dir(path)))
				return pid
			}
		}
	}
	t.Fatal("no render is under way")
	return 0
}

func send(t *testing.T, pid int, signal syscall.Signal) {
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
}

func TestAKilledRenderFailsTheRun(t *testing.T) {
	chart := slowChart(endless)
	dir := chart.write(t)
	r := begin(t, dir, nil, "fix", "--unsafe", ".")
	send(t, r.busyWorker(t), syscall.SIGKILL)
	if status := r.status(); status != 2 || !strings.Contains(r.output.String(), "was killed") {
		t.Error(status, r.output.String())
	}
	chart.wantIn(t, dir, "after a killed render")
}

func TestARenderPastItsLimitLeavesWhatItReads(t *testing.T) {
	t.Parallel()
	chart := slowChart(endless)
	dir := chart.write(t)
	outcome := tools.Run(t, "", "fix", "--unsafe", dir)
	if outcome.Status != 2 || !strings.Contains(outcome.Stderr, "map.yaml is left as it was") {
		t.Error(outcome)
	}
	chart.wantIn(t, dir, "after a render past its limit")
}

func TestAPauseDoesNotCountAgainstTheLimit(t *testing.T) {
	t.Parallel()
	r := begin(t, slowChart(30).write(t), nil, "check", "values-prod.yaml")
	r.busyWorker(t)
	send(t, -r.Process.Pid, syscall.SIGSTOP)
	time.Sleep(sandbox.MaxTime + time.Second)
	send(t, -r.Process.Pid, syscall.SIGCONT)
	if status := r.status(); status != 0 || !strings.Contains(r.output.String(), "1 document in") || strings.Contains(r.output.String(), "Checked in part") {
		t.Error(status, r.output.String())
	}
}

func TestASignalLeavesNothingBehind(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		dir, temporary := slowChart(endless).write(t), t.TempDir()
		if err := os.RemoveAll(filepath.Join(dir, ".git")); err != nil {
			t.Fatal(err)
		}
		tools.Commit(t, dir)
		// Only the commit is slow, so the render that is under way is one of then.
		tools.Write(t, dir, "values-prod.yaml", "{id: text}")
		r := begin(t, dir, []string{"TMPDIR=" + temporary}, "check", "--since", "HEAD", ".")
		worker := r.busyWorker(t)
		if made, _ := os.ReadDir(temporary); len(made) > 0 {
			t.Fatal("there is a copy of the commit")
		}
		send(t, r.Process.Pid, signal)
		status := r.status()
		left, _ := os.ReadDir(temporary)
		if isAlive := syscall.Kill(worker, 0) == nil; status != 128+int(signal) || len(left) > 0 || isAlive {
			t.Errorf("%v: the status is %d, %v is left, and the worker is alive: %t", signal, status, left, isAlive)
		}
	}
}
