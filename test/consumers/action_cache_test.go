package consumers_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// builtFiles gives those of the repository that the command is made from.
func builtFiles(t *testing.T) []string {
	const format = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{println .}}{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{println .}}{{end}}{{end}}`
	root := tools.Root(t)
	paths := tools.Must(t, in(root, exec.Command("go", "list", "-deps", "-f", format, "./cmd/kubetrue")))
	return append(strings.Fields(strings.ReplaceAll(paths, root+"/", "")), "go.mod", "go.sum")
}

func TestTheActionsKeyCoversAllThatIsBuilt(t *testing.T) {
	root, action := tools.Root(t), filepath.Join(t.TempDir(), "no git")
	built := append(builtFiles(t), "action.yml")
	for _, name := range built {
		tools.Write(t, action, name, tools.Read(t, root, name))
	}
	r := newRunner(t, action)
	keyWith := func(env ...string) string {
		values := expressions{}
		if outcome := r.script(t, t.TempDir(), r.Runs.Steps[0], values, env); outcome.Status != 0 {
			t.Fatal(outcome)
		}
		return values["steps.keys.outputs.binary-key"]
	}

	key := keyWith()
	for _, name := range []string{"docs/ci.md", "internal/cli/new_test.go", "internal/cli/testdata/a.yaml"} {
		tools.Write(t, action, name, "new")
	}
	if keyWith() != key {
		t.Error("the key changes with what is not built")
	}
	for _, variable := range []string{"RUNNER_OS=macOS", "RUNNER_ARCH=ARM64", "ImageOS=another"} {
		if keyWith(variable) == key {
			t.Error("the key lacks", variable)
		}
	}
	// One file stands for those of its type in a folder at the top.
	type sort struct{ top, extension string }
	tried := map[sort]bool{}
	for _, name := range built {
		top, _, _ := strings.Cut(name, "/")
		if s := (sort{top, filepath.Ext(name)}); !tried[s] {
			tried[s] = true
			tools.Write(t, action, name, tools.Read(t, action, name)+"\n")
			before := key
			if key = keyWith(); key == before {
				t.Error("the key lacks", name)
			}
		}
	}
}

func testBinaryCache(t *testing.T, r *runner) {
	dir := newRepository(t)
	tools.Write(t, dir, "map.yaml", faultyMap)
	r.run(t, dir, nil).wantStatus(t, 1)

	// A flag that Go does not know fails any build.
	noBuild := "GOENV=" + tools.Write(t, t.TempDir(), "env", "GOFLAGS=-no-build\n")
	got := r.run(t, dir, nil, noBuild)
	wantIn(t, got.Stdout, "::error file=map.yaml")
	if len(got.saved) > 0 {
		t.Error("it is saved again:", got.saved)
	}
	wantIn(t, r.run(t, dir, expressions{"inputs.cache": "false"}, noBuild).Stderr, "-no-build")

	// One that does not start is built anew.
	tools.Write(t, "", got.values["steps.keys.outputs.binary"], "damaged")
	build := r.Runs.Steps[slices.IndexFunc(r.Runs.Steps, func(step actionStep) bool { return strings.Contains(step.Run, "go build") })]
	wantIn(t, r.script(t, dir, build, got.values, []string{noBuild}).Stderr, "-no-build")
}

func testResultsCache(t *testing.T, r *runner) {
	origin, workspace := tools.Copy(t, filepath.Join(tools.Root(t), "examples/chart")), filepath.Join(t.TempDir(), "workspace")
	tools.Commit(t, origin)
	job := func() actionOutcome {
		if err := os.RemoveAll(workspace); err != nil {
			t.Fatal(err)
		}
		git(t, origin, "clone", "--quiet", origin, workspace)
		got := r.run(t, workspace, expressions{"inputs.kube-version": "1.33"})
		got.wantStatus(t, 1)
		return got
	}
	results := filepath.Join(r.temp, "kubetrue-cache/kubetrue/results")
	entries := func(tests ...string) []string {
		return strings.Fields(tools.Must(t, exec.Command("find", append([]string{results, "-type", "f"}, tests...)...)))
	}
	// age puts the entries into the cache as if nothing had used them for some days.
	age := func(days string) {
		tools.Must(t, exec.Command("touch", append([]string{"-d", days + " days ago"}, entries()...)...))
		tools.Must(t, exec.Command("tar", "-cPf", filepath.Join(r.store, r.keys[len(r.keys)-1]), results))
	}

	first := job()
	if !slices.Contains(first.saved, first.values["steps.pruned.outputs.key"]) {
		t.Fatal("a job that fails has not kept its results:", first.saved)
	}
	age("2")
	kept := entries()
	second := job()
	if len(entries("-mtime", "0")) == 0 || second.Stdout != first.Stdout {
		t.Errorf("no result was used, or the report differs: %s", second.Outcome)
	}
	// A slow run adds its whole report, in two entries, where the first was too quick for that.
	if added := len(entries()) - len(kept); added > 2 || added == 0 && len(second.saved) > 0 {
		t.Errorf("it has added %d entries, and saved %v", added, second.saved)
	}

	age("8")
	tools.Write(t, origin, "values.yaml", tools.Read(t, origin, "values.yaml")+"unread: 1\n")
	git(t, origin, "commit", "--quiet", "--all", "--message", "edit")
	third := job()
	isGone := func(entry string) bool { return !slices.Contains(entries(), entry) }
	if len(third.saved) != 1 || !slices.ContainsFunc(kept, isGone) || len(entries("-mtime", "+0")) > 0 {
		t.Errorf("the old entries stay, or the new ones are not saved: %v", third.saved)
	}
}
