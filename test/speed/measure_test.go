package speed_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/test/tools"
)

// command has a file for its stdin, or "", and the exit status that it must have.
type command struct {
	args   []string
	stdin  string
	status int
	// cache is a folder for all its runs. Without one, each starts with an empty cache.
	cache string
}

func (c command) exec(b *testing.B, wrapper ...string) *exec.Cmd {
	args := slices.Concat(wrapper, c.args)
	cmd := tools.Command([]string{"XDG_CACHE_HOME=" + cmp.Or(c.cache, b.TempDir())}, args[0], args[1:]...)
	if c.stdin != "" {
		file, err := os.Open(c.stdin)
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = file.Close() })
		cmd.Stdin = file
	}
	return cmd
}

// asItEnds is for real inputs, which may have errors.
func (c command) asItEnds(b *testing.B) command {
	outcome := tools.Exec(b, c.exec(b))
	if c.status = outcome.Status; c.status > 1 {
		b.Fatalf("%v fails:\n%.3000v", c.args, outcome)
	}
	return c
}

func (c command) milliseconds(b *testing.B) float64 {
	cmd, start := c.exec(b), time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if cmd.ProcessState.ExitCode() != c.status {
		b.Fatalf("%v: %v\n%.3000v", c.args, err, tools.Exec(b, c.exec(b)))
	}
	return elapsed.Seconds() * 1000
}

// megabytes goes through a small process, since Linux counts the parent's peak towards a child's.
func (c command) megabytes(b *testing.B) float64 {
	const peak = `import os, sys
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
print(os.wait4(pid, 0)[2].ru_maxrss)`
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(tools.Must(b, c.exec(b, "python3", "-S", "-c", peak))), 64)
	if err != nil {
		b.Fatal(err)
	}
	return kilobytes / 1024
}

// totalMegabytes samples a command and its children, and counts the pages that they share once.
func (c command) totalMegabytes(b *testing.B) (peak float64) {
	cmd := c.exec(b)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case <-done:
			return peak
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, proportionalMegabytes(strconv.Itoa(cmd.Process.Pid)))
		}
	}
}

func proportionalMegabytes(pid string) (megabytes float64) {
	usage, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup") // the process may have ended
	_, size, _ := strings.Cut(string(usage), "\nPss:")
	_, _ = fmt.Sscan(size, &megabytes)
	megabytes /= 1024
	processes, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, process := range processes {
		status, _ := os.ReadFile(process)
		if strings.Contains(string(status), "\nPPid:\t"+pid+"\n") {
			megabytes += proportionalMegabytes(filepath.Base(filepath.Dir(process)))
		}
	}
	return megabytes
}

// timing has the medians of some pairs of runs, in milliseconds, and that of their ratios.
type timing struct{ first, second, secondByFirst float64 }

// inTurn runs two commands one after the other, again and again, so that both meet the same noise.
func inTurn(b *testing.B, first, second command, repeats int) timing {
	var firsts, seconds, ratios []float64
	for range repeats {
		one, other := first.milliseconds(b), second.milliseconds(b)
		firsts = append(firsts, one)
		seconds = append(seconds, other)
		ratios = append(ratios, other/one)
	}
	b.ReportMetric(0, "ns/op")
	return timing{median(firsts), median(seconds), median(ratios)}
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// wantFound makes sure that commands do their work, before they are timed.
func wantFound(b *testing.B, word string, commands ...command) {
	for _, c := range commands {
		outcome := tools.Exec(b, c.exec(b))
		if outcome.Status != 1 || !strings.Contains(outcome.Stdout, word) {
			b.Fatalf("%s misses the planted fault:\n%.3000v", c.args[0], outcome)
		}
	}
}
