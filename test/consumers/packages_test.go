//go:build slow

package consumers_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// The tests in this file see the last commit, not the working tree.

func TestPreCommitRunsTheHooks(t *testing.T) {
	root, dir := tools.Root(t), newRepository(t)
	revision := strings.TrimSpace(tools.Must(t, in(root, exec.Command("git", "rev-parse", "HEAD"))))
	hooks := "repos:\n- repo: file://" + root + "\n  rev: " + revision + "\n  hooks: [{id: kubetrue-check}, {id: kubetrue-fix}]\n"
	tools.Write(t, dir, ".pre-commit-config.yaml", hooks)
	file := tools.Write(t, dir, "map.yaml", faultyMap)
	fixture := tools.Write(t, dir, "testdata/map.yaml", faultyMap)
	tools.Must(t, exec.Command("cp", "-R", filepath.Join(root, "examples/chart"), dir))
	tools.Must(t, in(dir, exec.Command("git", "add", ".")))

	modules := strings.TrimSpace(tools.Must(t, exec.Command("go", "env", "GOMODCACHE")))
	home := t.TempDir()
	preCommit := filepath.Join(tools.Pip(t, "pre-commit==4.3.0"), "pre-commit")
	run := func() tools.Outcome {
		cmd := tools.Command([]string{"PRE_COMMIT_HOME=" + home, "GOMODCACHE=" + modules}, preCommit, "run", "--all-files")
		return tools.Exec(t, in(dir, cmd))
	}
	wantIn(t, run().String(), "[string-wanted]", "files were modified by this hook")
	wantIn(t, tools.Read(t, file), `port: "80"`)
	wantIn(t, tools.Read(t, dir, "chart/values.yaml"), `tag: "1.30"`)
	wantIn(t, tools.Read(t, fixture), "port: 80")
	if run().Status != 0 {
		t.Error("the hooks fail after the fix")
	}

	built, _ := filepath.Glob(filepath.Join(home, "*", "golangenv-*", "bin", "kubetrue"))
	if len(built) != 1 {
		t.Fatal(built)
	}
	wantReadmeExample(t, built[0])
}

func TestPackagesWorkOutsideTheCheckout(t *testing.T) {
	clone := t.TempDir()
	tools.Must(t, exec.Command("git", "clone", "--quiet", tools.Root(t), clone))
	goreleaser := filepath.Join(tools.Conda(t, "goreleaser=2.11.2"), "goreleaser")
	tools.Must(t, in(clone, exec.Command(goreleaser, "release", "--snapshot", "--clean", "--timeout", "1h")))
	archives, _ := filepath.Glob(filepath.Join(clone, "dist", "kubetrue_*_*_a*64.*[zp]"))
	packages, _ := filepath.Glob(filepath.Join(clone, "dist", "*_"+runtime.GOARCH+".deb"))
	if len(archives) != 6 || len(packages) != 1 {
		t.Fatal(archives, packages)
	}

	unpacked := t.TempDir()
	tools.Must(t, exec.Command("dpkg-deb", "--extract", packages[0], unpacked))
	wantReadmeExample(t, filepath.Join(unpacked, "usr/bin/kubetrue"))
	wantIn(t, tools.Read(t, unpacked, "usr/share/bash-completion/completions/kubetrue"), "__start_kubetrue")

	wantReadmeExample(t, entryPointOf(t, filepath.Join(clone, "dist", "kubetrue_image_"+runtime.GOARCH+".tar")))
}
