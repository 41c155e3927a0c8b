package consumers_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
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
	env := []string{"GITHUB_ACTION_PATH=" + root, "RUNNER_TEMP=" + t.TempDir(), "PATHS=my deploy\n", "KUBE_VERSION=", "ARGS=--fail-on warning"}
	var last tools.Outcome
	for _, step := range action.Runs.Steps {
		last = tools.Exec(t, in(dir, tools.Command(env, "bash", "-eo", "pipefail", "-c", step.Run)))
	}
	if wantIn(t, last.Stdout, "::error file=my deploy/map.yaml,line=6,"); last.Status != 1 {
		t.Error(last)
	}
}

// It is slow, since pre-commit builds in a Go workspace of its own. It sees the last commit.
func TestPreCommitRunsTheHooks(t *testing.T) {
	tools.Slow(t)
	root, dir := tools.Root(t), newRepository(t)
	revision := strings.TrimSpace(tools.Must(t, in(root, exec.Command("git", "rev-parse", "HEAD"))))
	tools.Write(t, dir, ".pre-commit-config.yaml", "repos:\n- repo: file://"+root+"\n  rev: "+revision+"\n  hooks: [{id: kubetrue-check}, {id: kubetrue-fix}]\n")
	file := tools.Write(t, dir, "map.yaml", faultyMap)
	tools.Must(t, in(dir, exec.Command("git", "add", ".")))
	modules := strings.TrimSpace(tools.Must(t, exec.Command("go", "env", "GOMODCACHE")))
	env := []string{"PRE_COMMIT_HOME=" + t.TempDir(), "GOMODCACHE=" + modules}
	run := func() tools.Outcome {
		return tools.Exec(t, in(dir, tools.Command(env, filepath.Join(tools.Pip(t, "pre-commit==4.3.0"), "pre-commit"), "run", "--all-files")))
	}
	wantIn(t, run().String(), "[string-wanted]", "files were modified by this hook")
	if wantIn(t, tools.Read(t, file), `port: "80"`); run().Status != 0 {
		t.Error("the hooks fail after the fix")
	}
}

func TestPackagesWorkOutsideTheCheckout(t *testing.T) {
	tools.Slow(t)
	clone, unpacked := t.TempDir(), t.TempDir()
	tools.Must(t, exec.Command("git", "clone", "--quiet", tools.Root(t), clone))
	tools.Must(t, in(clone, exec.Command(filepath.Join(tools.Conda(t, "goreleaser=2.11.2"), "goreleaser"), "release", "--snapshot", "--clean", "--timeout", "1h")))
	archives, _ := filepath.Glob(filepath.Join(clone, "dist", "kubetrue_*_*_a*64.*[zp]"))
	packages, _ := filepath.Glob(filepath.Join(clone, "dist", "*_"+runtime.GOARCH+".deb"))
	if len(archives) != 6 || len(packages) != 1 {
		t.Fatal(archives, packages)
	}
	tools.Must(t, exec.Command("dpkg-deb", "--extract", packages[0], unpacked))
	cmd := in(unpacked, exec.Command("usr/bin/kubetrue", "fix", "-"))
	cmd.Stdin, cmd.Env = strings.NewReader(faultyMap), []string{}
	wantIn(t, tools.Must(t, cmd), `port: "80"`)
	wantIn(t, tools.Read(t, unpacked, "usr/share/bash-completion/completions/kubetrue"), "__start_kubetrue")
}
