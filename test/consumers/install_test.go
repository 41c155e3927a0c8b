package consumers_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

var faultyMap = rule.ConfigMap("port: 80")

func in(dir string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = dir
	return cmd
}

func newRepository(t *testing.T) (dir string) {
	dir = t.TempDir()
	tools.Must(t, in(dir, exec.Command("git", "init", "--quiet")))
	return dir
}

func TestKubectlFindsThePlugin(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(tools.Kubetrue(t), filepath.Join(dir, "kubectl-true")); err != nil {
		t.Fatal(err)
	}
	kubectl := func(args ...string) string {
		return tools.Exec(t, tools.Command([]string{onPath(dir)}, apiserver.KubectlPath(t), append([]string{"true"}, args...)...)).Stdout
	}
	wantIn(t, kubectl("check", tools.Write(t, dir, "map.yaml", faultyMap)), "[string-wanted]")
	wantIn(t, kubectl("--help"), "kubectl true [command]")
}

func TestActionPassesActionlintAndRuns(t *testing.T) {
	root, dir := tools.Root(t), newRepository(t)
	tools.Write(t, dir, "tools/kubetrue/action.yml", tools.Read(t, root, "action.yml"))
	tools.Write(t, dir, ".github/workflows/manifests.yml", tools.Read(t, root, "examples/workflow.yml"))
	tools.Must(t, in(dir, exec.Command(filepath.Join(tools.Conda(t, "actionlint=1.7.12"), "actionlint"))))

	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(tools.Read(t, root, "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	tools.Write(t, dir, "my deploy/map.yaml", faultyMap)
	work := tools.Write(t, dir, "go.work", "go 1.26.0\n")
	env := []string{"GITHUB_ACTION_PATH=" + root, "GOWORK=" + work, "RUNNER_TEMP=" + t.TempDir(), "PATHS=my deploy\n", "KUBE_VERSION=", "ARGS=--fail-on warning"}
	var last tools.Outcome
	for _, step := range action.Runs.Steps {
		last = tools.Exec(t, in(dir, tools.Command(env, "bash", "-eo", "pipefail", "-c", step.Run)))
	}
	wantIn(t, last.Stdout, "::error file=my deploy/map.yaml,line=6,")
	if last.Status != 1 {
		t.Error(last)
	}
}
