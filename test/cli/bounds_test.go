package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

// capped runs kubetrue with 1 GB of memory.
func capped(t *testing.T, dir string, args ...string) tools.Outcome {
	// A result from the cache would pass without the work being done.
	env := []string{"XDG_CACHE_HOME=" + t.TempDir()}
	cmd := tools.Command(env, "sh", append([]string{"-c", `ulimit -d 1000000; exec "$0" "$@"`, tools.Kubetrue(t)}, args...)...)
	cmd.Dir = dir
	return tools.Exec(t, cmd)
}

func TestHugeInputsEndWithinTheirBounds(t *testing.T) {
	ones := func(count int) string { return "[" + strings.Repeat("1,", count-1) + "1]" }
	crd := rule.WidgetCRD("properties:",
		"  all: {type: array, items: {type: integer}, x-kubernetes-validations: [{rule: 'self.all(x, x > 0)'}]}",
		"  each: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: self > 5}]}}") + "---\n"
	for want, text := range map[string]string{
		"limit of 100000 faults":  rule.Container("args: " + ones(700_000)),
		"300000 errors":           strings.Repeat(rule.Container("args: "+ones(100))+"---\n", 3000),
		"50000 errors":            crd + rule.Widget("each: "+ones(50_000)),
		"too large to run a rule": crd + rule.Widget("all: "+ones(50_000)),
		"0 errors, 9000 warnings": rule.Manifest("example.com/v1", "Other", "spec: "+strings.Repeat("{on: ", 9000)+"1"+strings.Repeat("}", 9000)),
	} {
		outcome := capped(t, "", "check", tools.Write(t, t.TempDir(), "huge.yaml", text))
		if !strings.Contains(outcome.Stdout, want) || outcome.Status > 1 {
			t.Errorf("%s: %.600v", want, outcome)
		}
	}
}

func TestNestedIgnoreFilesAllCount(t *testing.T) {
	dir := t.TempDir()
	for depth, folder := 0, dir; depth < 600; depth, folder = depth+1, filepath.Join(folder, "d") {
		tools.Write(t, folder, ".gitignore", fmt.Sprintf("*.tmp\n/build\nskip%d.yaml\n", depth))
		tools.Write(t, folder, "kept.yaml", rule.ConfigMap("a: 1"))
		tools.Write(t, folder, "skip0.yaml", rule.ConfigMap("a: 1"))
	}
	if outcome := capped(t, dir, "check", "--max-findings", "1", "."); !strings.Contains(outcome.Stdout, "600 errors") {
		t.Errorf("%.600v", outcome)
	}
}
