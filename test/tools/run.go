package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Outcome is what a program left behind.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

func (o Outcome) String() string { return strings.TrimSpace(o.Stdout + "\n" + o.Stderr) }

// Exec runs a program to its end. Any exit status is an outcome.
func Exec(t testing.TB, cmd *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Must fails the test unless a program succeeds.
func Must(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	outcome := Exec(t, cmd)
	if outcome.Status != 0 {
		t.Fatalf("%v ended with %d:\n%v", cmd.Args, outcome.Status, outcome)
	}
	return outcome.Stdout
}

// Command is a program with more variables in its environment, such as "KUBECONFIG=…".
func Command(env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), env...)
	return cmd
}

// Run runs kubetrue with some input.
func Run(t testing.TB, stdin string, args ...string) Outcome {
	t.Helper()
	// Each run checks the cache too, and leaves the user's own alone.
	env := []string{"KUBETRUE_VERIFY_CACHE=1", "XDG_CACHE_HOME=" + cmp.Or(os.Getenv("XDG_CACHE_HOME"), cacheDir(t, "results"))}
	cmd := Command(env, Kubetrue(t), args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Exec(t, cmd)
}

// Finding is one of the JSON report's.
type Finding struct {
	File, Kind, Name, Path, Rule, Severity, Message string
	Line, Column                                    int
	With                                            []string
	Fix                                             *struct{ Safety string }
}

// Check runs `kubetrue check`, and gives its findings.
func Check(t testing.TB, stdin string, args ...string) []Finding {
	t.Helper()
	outcome := Run(t, stdin, append([]string{"check", "--output", "json"}, args...)...)
	var report struct{ Findings []Finding }
	if err := json.Unmarshal([]byte(outcome.Stdout), &report); err != nil || outcome.Status > 1 {
		t.Fatalf("check %v: %v\n%v", args, err, outcome)
	}
	return report.Findings
}

// Read gives a file's text.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Write puts text into a file, in a folder that it makes if need be, and gives the file's path.
func Write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Copy gives a copy of a folder, under its own name in a temporary one.
func Copy(t testing.TB, dir string) string {
	t.Helper()
	copied := filepath.Join(t.TempDir(), filepath.Base(dir))
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return copied
}

// Rendered gives the targets that `kubetrue check` renders.
func Rendered(t testing.TB, args ...string) (targets []string) {
	for line := range strings.Lines(Run(t, "", append([]string{"check", "--verbose"}, args...)...).Stdout) {
		if target, isRendered := strings.CutPrefix(line, "rendered: "); isRendered {
			targets = append(targets, strings.TrimSpace(target))
		}
	}
	return targets
}

// Commit makes a folder a git repository, with all that is in it.
func Commit(t testing.TB, dir string) {
	t.Helper()
	for _, args := range []string{"init --quiet", "add --all", "-c user.name=test -c user.email=test@example.com commit --quiet --message=start"} {
		Must(t, exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...))
	}
}
