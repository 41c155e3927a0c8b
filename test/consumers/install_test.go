package consumers_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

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
