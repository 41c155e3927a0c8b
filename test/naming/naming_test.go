// Package naming_test holds every fixture against one promise: naming a file gives what the root gives for it.
package naming_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestMain(m *testing.M) {
	project.ServeRenders()
	os.Exit(m.Run())
}

// fixtures gives a function that writes each of them into a folder, by its name.
func fixtures(t *testing.T) map[string]func(dir string) error {
	all := map[string]func(string) error{}
	root := tools.Root(t)
	trees, _ := filepath.Glob(filepath.Join(root, "test/server/testdata/trees/*/tree"))
	if shared := os.Getenv("KUBETRUE_SHARED"); shared != "" {
		more, _ := filepath.Glob(filepath.Join(tools.Shared(t), "trees/*/tree"))
		trees = append(more, trees...)
	}
	for _, tree := range append(trees, filepath.Join(root, "examples/."), filepath.Join(root, "test/overlays/testdata/.")) {
		name := filepath.Base(strings.TrimSuffix(tree, "/tree"))
		all[name] = func(dir string) error { return os.CopyFS(dir, os.DirFS(tree)) }
	}
	scripts, _ := filepath.Glob(filepath.Join(root, "test/cli/testdata/*.txtar"))
	for _, script := range scripts {
		all[filepath.Base(script)] = func(dir string) error {
			archive, err := txtar.ParseFile(script)
			if err != nil {
				return err
			}
			return txtar.Write(archive, dir)
		}
	}
	return all
}

func TestNamingAFileGivesWhatTheRootGives(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	all := fixtures(t)
	compared := 0
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := all[name](dir); err != nil {
				t.Fatal(err)
			}
			tools.Must(t, exec.Command("git", "init", "--quiet", dir))
			t.Chdir(dir)
			compared += compareAll(t)
		})
	}
	t.Logf("%d files of %d fixtures", compared, len(all))
	if compared == 0 {
		t.Error("nothing was compared")
	}
}

func compareAll(t *testing.T) (compared int) {
	root, err := run(".", project.Options{})
	if errors.Is(err, cache.ErrStale) {
		t.Fatal(err)
	} else if err != nil {
		return 0 // a script's settings may be wrong on purpose
	}
	// Starting a process takes longer than most renders, so only the root gets new ones.
	pool := sandbox.NewPool()
	defer func() { pool.Close() }()
	files := slices.Concat(root.checked.Files, slices.Collect(maps.Keys(root.repaired)))
	for _, f := range root.checked.Findings {
		files = append(files, f.File)
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		// Naming test data makes it count, which the trees spare-test-data and spare-test-data-named show.
		// That does not hold for a hook.
		whole := root.checked.Plan
		isTestData := whole.Role(whole.Inventory.Settings.Absolute(file)).Why == plan.WhyTestData
		// After a render that was stopped, no report would be held against the cache.
		if pool.HasStopped() {
			pool.Close()
			pool = sandbox.NewPool()
		}
		named, err := run(file, project.Options{Pool: pool, IsFromHook: isTestData})
		if err != nil {
			t.Fatal(file, err)
		}
		if want, got := root.about(file), named.about(file); want != got {
			t.Errorf("the root gives for %s:\n%s\nand naming it gives:\n%s", file, want, got)
		}
		compared++
	}
	return compared
}

// outcome is what a check finds, and the text of each file that `fix --unsafe` would change.
type outcome struct {
	checked  project.Result
	repaired map[string]string
}

func run(path string, how project.Options) (o outcome, err error) {
	once := func(options project.Options) (project.Result, error) {
		options.Notify, options.Cache = func(string) {}, cache.Verify
		options.Pool, options.IsFromHook = how.Pool, how.IsFromHook
		p, err := project.Open(disk.WorkingTree(), options, []string{path})
		if err != nil {
			return project.Result{}, err
		}
		return p.Run()
	}
	if o.checked, err = once(project.Options{ListEdits: true}); err != nil {
		return o, err
	}
	o.repaired = map[string]string{}
	fixed, err := once(project.Options{Mode: project.Preview, Unsafe: true})
	for _, change := range fixed.Previews {
		o.repaired[change.File] = change.After
	}
	return o, err
}

func (o outcome) about(file string) string {
	var text strings.Builder
	for _, f := range o.checked.Findings {
		if f.File == file {
			fmt.Fprintln(&text, f.Place, f.Severity, f.Rule, f.Message, f.Related, f.Targets, cmp.Or(f.Fix, &finding.Fix{}))
		}
	}
	return text.String() + o.repaired[file]
}
