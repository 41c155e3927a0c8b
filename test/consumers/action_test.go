package consumers_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

const (
	pullBase = "github.event.pull_request.base.sha"
	pullHead = "github.event.pull_request.head.sha"
)

func git(t *testing.T, dir string, args ...string) string {
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	return strings.TrimSpace(tools.Must(t, in(dir, exec.Command("git", append(identity, args...)...))))
}

// pullRequest lies in a repository whose main branch has moved on twice: to the event's base, and then to that of the merge commit.
type pullRequest struct{ origin, base, head string }

func newPullRequest(t *testing.T, data string) pullRequest {
	dir := newRepository(t)
	commit := func(name, data string) string {
		text := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  " + data + "\n"
		tools.Write(t, dir, "deploy/"+name+".yaml", text)
		git(t, dir, "add", ".")
		git(t, dir, "commit", "--quiet", "--message", name)
		return git(t, dir, "rev-parse", "HEAD")
	}
	git(t, dir, "switch", "--quiet", "--create", "main")
	commit("faulty", "port: 80")
	commit("edited", "mode: slow")
	git(t, dir, "switch", "--quiet", "--create", "topic")
	commit("edited", "mode: medium")
	head := commit("edited", data)
	git(t, dir, "switch", "--quiet", "main")
	base := commit("gained-early", "a: b")
	commit("gained-late", "a: b")
	git(t, dir, "switch", "--quiet", "--create", "merge")
	git(t, dir, "merge", "--quiet", "--no-edit", "topic")
	return pullRequest{dir, base, head}
}

// checkout has one commit, as that of actions/checkout.
func (p pullRequest) checkout(t *testing.T, branch string) (dir string) {
	dir = t.TempDir()
	git(t, dir, "clone", "--quiet", "--depth=1", "--branch", branch, "file://"+p.origin, ".")
	return dir
}

func (p pullRequest) event() expressions {
	return expressions{"inputs.mode": "diff", pullBase: p.base, pullHead: p.head}
}

func (o actionOutcome) wantStatus(t *testing.T, status int) {
	t.Helper()
	if o.Status != status {
		t.Errorf("the status is %d, not %d: %s", o.Status, status, o.Outcome)
	}
}

func TestActionPassesActionlint(t *testing.T) {
	root, dir := tools.Root(t), newRepository(t)
	tools.Write(t, dir, "tools/kubetrue/action.yml", tools.Read(t, root, "action.yml"))
	tools.Write(t, dir, ".github/workflows/manifests.yml", tools.Read(t, root, "examples/workflow.yml"))
	_, recipe, _ := strings.Cut(tools.Read(t, root, "docs/ci.md"), "```yaml\nname: ")
	recipe, _, _ = strings.Cut(recipe, "```")
	tools.Write(t, dir, ".github/workflows/diff.yml", "name: "+recipe)
	tools.Must(t, in(dir, exec.Command(filepath.Join(tools.Conda(t, "actionlint=1.7.12"), "actionlint"))))
}

func TestActionRuns(t *testing.T) {
	a := newRunner(t, tools.Root(t))
	pull := newPullRequest(t, "mode: fast")
	wantOnlyThePull := func(t *testing.T, got actionOutcome) {
		got.wantStatus(t, 0)
		wantIn(t, got.summary, "slow -> fast")
		if all := got.summary + got.Stdout; strings.Contains(all, "gained") || strings.Contains(all, "faulty") {
			t.Errorf("it tells of more than the pull request: %s", all)
		}
	}

	t.Run("check by default", func(t *testing.T) {
		dir := newRepository(t)
		tools.Write(t, dir, "my deploy/map.yaml", faultyMap)
		got := a.run(t, dir, expressions{"inputs.paths": "my deploy\n", "inputs.args": "--fail-on warning"})
		wantIn(t, got.Stdout, "::error file=my deploy/map.yaml,line=6,")
		got.wantStatus(t, 1)
	})
	for _, branch := range []string{"merge", "topic"} {
		t.Run("diff of "+branch, func(t *testing.T) {
			wantOnlyThePull(t, a.run(t, pull.checkout(t, branch), pull.event()))
		})
	}
	t.Run("diff since a branch", func(t *testing.T) {
		wantOnlyThePull(t, a.run(t, pull.checkout(t, "merge"), expressions{"inputs.mode": "diff", "inputs.since": "origin/main"}))
	})
	t.Run("diff with a new error", func(t *testing.T) {
		faulty := newPullRequest(t, "mode: 1")
		got := a.run(t, faulty.checkout(t, "merge"), faulty.event())
		got.wantStatus(t, 1)
		wantIn(t, got.Stdout, "::error file=deploy/edited.yaml,line=6,")
		wantIn(t, got.summary, "1 error")
		file := got.values["steps.kubetrue.outputs.markdown-file"]
		if comment := tools.Read(t, file); comment != got.summary {
			t.Errorf("the file is not the summary: %s", comment)
		}
	})
	t.Run("the binary is built once", func(t *testing.T) { testBinaryCache(t, a) })
	t.Run("the results serve a fresh checkout", func(t *testing.T) { testResultsCache(t, a) })
	t.Run("what cannot be done", func(t *testing.T) {
		for message, given := range map[string]expressions{
			"'mode' is check or diff":        {"inputs.mode": "fix"},
			"needs 'since'":                  {"inputs.mode": "diff"},
			"fetch-depth: 0":                 {"inputs.mode": "diff", "inputs.since": "HEAD~1"},
			"does not have the pull request": pull.event(),
		} {
			got := a.run(t, pull.checkout(t, "main"), given)
			got.wantStatus(t, 2)
			wantIn(t, got.Stdout, message)
		}
	})
}
