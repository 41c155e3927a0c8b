// Package speed_test times the whole command beside kubeconform. See docs/performance.md.
package speed_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

const documents = 7200

// command has a file for its stdin, or "", and the exit status that it must have.
type command struct {
	args   []string
	stdin  string
	status int
}

func (c command) exec(b *testing.B, wrapper ...string) *exec.Cmd {
	args := slices.Concat(wrapper, c.args)
	cmd := exec.Command(args[0], args[1:]...)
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

func (c command) time(b *testing.B) time.Duration {
	cmd, start := c.exec(b), time.Now()
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != c.status {
		b.Fatalf("%v: %v\n%.1000v", c.args, err, tools.Exec(b, c.exec(b)))
	}
	return time.Since(start)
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

func kubeconform(b *testing.B) string {
	return tools.GoInstall(b, "github.com/yannh/kubeconform/cmd/kubeconform", "v0.8.0")
}

// medians runs two commands in turn, so that both meet the same noise, and gives milliseconds.
func medians(b *testing.B, first, second command, repeats int) (float64, float64) {
	var firsts, seconds []time.Duration
	for b.Loop() {
		for range repeats {
			firsts, seconds = append(firsts, first.time(b)), append(seconds, second.time(b))
		}
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	return median(firsts), median(seconds)
}

func BenchmarkAgainstKubeconform(b *testing.B) {
	crd := rule.WidgetCRD("properties: {min: {type: integer}, max: {type: integer}, hosts: {type: array, maxItems: 16, items: {type: string, maxLength: 64}}}",
		`x-kubernetes-validations: [{rule: self.min <= self.max}, {rule: "self.hosts.all(h, h.endsWith('.example.com'))"}]`)
	kubeconform := []string{kubeconform(b), "-strict", "-schema-location", writeSchemas(b, crd)}
	check := []string{tools.Kubetrue(b), "check", "--kube-version", "1.34"}
	with := func(program []string, args ...string) command { return command{args: slices.Concat(program, args)} }

	texts := manifests(b, documents)
	planted := writeFiles(b, append(texts[:20:20], withFault(texts[0])))
	for _, program := range [][]string{kubeconform, check} {
		if outcome := tools.Exec(b, with(program, planted).exec(b)); outcome.Status != 1 || !strings.Contains(outcome.Stdout, "20.yaml") {
			b.Fatalf("%s misses the planted fault:\n%v", program[0], outcome)
		}
	}
	files, stream, one := writeFiles(b, texts), writeStream(b, texts), writeStream(b, texts[:1])
	faulty := writeStream(b, []string{withFault(strings.Join(texts, "---\n"))})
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
			ours, theirs := medians(b, c.ours, c.theirs, c.repeats)
			b.ReportMetric(theirs/ours, "x-faster")
			b.ReportMetric(ours, "ms")
			b.ReportMetric(theirs, "kubeconform-ms")
			b.ReportMetric(c.ours.megabytes(b), "MB")
			b.ReportMetric(c.theirs.megabytes(b), "kubeconform-MB")
		})
	}
}

// BenchmarkGrowth gives how much longer ten times the input takes.
func BenchmarkGrowth(b *testing.B) {
	entries := func(count int, form string) string {
		lines := make([]string, count)
		for i := range lines {
			lines[i] = fmt.Sprintf(form, i)
		}
		return writeStream(b, []string{rule.ConfigMap(lines...)})
	}
	list := func(count int) string {
		var text strings.Builder
		for _, item := range manifests(b, count) {
			text.WriteString("- " + strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ") + "\n")
		}
		return "apiVersion: v1\nkind: List\nitems:\n" + text.String()
	}
	for _, c := range []struct {
		name, verb string
		status     int
		input      func(scale int) string
	}{
		{"files", "check", 0, func(scale int) string { return writeFiles(b, manifests(b, 3000*scale)) }},
		{"stream", "check", 0, func(scale int) string { return writeStream(b, manifests(b, documents*scale)) }},
		{"list", "check", 0, func(scale int) string { return writeStream(b, []string{list(3000 * scale)}) }},
		{"keys", "check", 0, func(scale int) string { return entries(10_000*scale, "key%d: a") }},
		{"one-line-json", "check", 1, func(scale int) string {
			text, _ := yaml.YAMLToJSON([]byte(withFault(list(1000 * scale))))
			return writeStream(b, []string{string(text)})
		}},
		{"fault-on-every-line", "check", 1, func(scale int) string { return entries(5000*scale, "key%d: 1") }},
		{"fix-on-every-line", "fix", 0, func(scale int) string { return entries(5000*scale, "key%d: 1") }},
	} {
		b.Run(c.name, func(b *testing.B) {
			at := func(scale int) command {
				if c.verb == "fix" {
					return command{[]string{tools.Kubetrue(b), "fix", "-"}, c.input(scale), c.status}
				}
				return command{[]string{tools.Kubetrue(b), "check", c.input(scale)}, "", c.status}
			}
			small, large := at(1), at(10)
			short, long := medians(b, small, large, 5)
			b.ReportMetric(long/short, "x-longer")
			b.ReportMetric(long, "ms")
			b.ReportMetric(small.megabytes(b), "small-MB")
			b.ReportMetric(large.megabytes(b), "large-MB")
		})
	}
}
