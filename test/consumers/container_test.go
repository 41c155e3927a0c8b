package consumers_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/test/tools"
)

// These tests start no container. They run the lines of the recipe, and of the manual's job.

// instructions gives the arguments of those in the Containerfile that have a start.
func instructions(t *testing.T, start string) (found []string) {
	for line := range strings.Lines(tools.Read(t, tools.Root(t), "packaging/image/Containerfile")) {
		if rest, has := strings.CutPrefix(line, start); has {
			found = append(found, strings.TrimSpace(rest))
		}
	}
	return found
}

func TestTheRecipeCopiesAllThatIsBuilt(t *testing.T) {
	copied := strings.Fields(strings.Join(instructions(t, "COPY "), " "))
	for _, name := range builtFiles(t) {
		top, _, _ := strings.Cut(name, "/")
		isCopied := func(pattern string) bool {
			matches, _ := filepath.Match(pattern, top) // a bad pattern copies nothing
			return matches
		}
		if !slices.ContainsFunc(copied, isCopied) {
			t.Fatal("it lacks", name)
		}
	}
	release := strings.TrimSuffix(instructions(t, "FROM docker.io/library/golang:")[0], " AS build")
	wantIn(t, tools.Read(t, tools.Root(t), "go.mod"), "\ngo "+release+".")
}

func TestTheGitLabJobRunsInAnotherUsersCheckout(t *testing.T) {
	_, recipe, _ := strings.Cut(tools.Read(t, tools.Root(t), "docs/ci.md"), "```yaml\nclusters:\n")
	recipe, _, _ = strings.Cut(recipe, "```")
	var job struct {
		Variables map[string]string
		Script    []string
	}
	if err := yaml.Unmarshal([]byte(recipe), &job); err != nil {
		t.Fatal(err)
	}
	pull := newPullRequest(t, "mode: fast")
	dir := pull.checkout(t, "merge")
	env := []string{
		onPath(filepath.Dir(tools.Kubetrue(t))), "CI_MERGE_REQUEST_TARGET_BRANCH_SHA=" + git(t, pull.origin, "rev-parse", "main"),
		"GIT_TEST_ASSUME_DIFFERENT_OWNER=1", "GIT_CONFIG_SYSTEM=" + tools.Write(t, t.TempDir(), "system", ""), "GIT_CONFIG_GLOBAL=/dev/null",
	}
	for name, value := range job.Variables {
		env = append(env, name+"="+strings.ReplaceAll(value, "$CI_PROJECT_DIR", dir))
	}
	shell := func(lines ...string) *exec.Cmd {
		return in(dir, tools.Command(env, "sh", "-ec", strings.Join(lines, "\n")))
	}

	wantIn(t, tools.Exec(t, shell(job.Script...)).Stderr, "dubious ownership")
	tools.Must(t, shell("git config "+instructions(t, "RUN git config ")[0]))
	// What --online downloads lies in the checkout then, and is none of its manifests.
	tools.Write(t, dir, ".cache/kubetrue/checkouts/base/map.yaml", faultyMap)
	tools.Must(t, shell(job.Script...))
	summary := tools.Read(t, dir, "clusters.md")
	wantIn(t, summary, "slow -> fast")
	if strings.Contains(summary, ".cache") {
		t.Error("it tells of the cache:", summary)
	}
}
