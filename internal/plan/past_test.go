package plan_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/test/plans"
	"github.com/kubetrue/kubetrue/test/tools"
)

func git(t *testing.T, args ...string) string {
	t.Helper()
	return tools.Must(t, exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...))
}

// enter makes a folder a repository with one commit, and the current one.
func enter(t *testing.T, dir string) {
	t.Helper()
	tools.Commit(t, dir)
	t.Chdir(dir)
}

func unpack(t *testing.T, name string) (dir string) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	dir = t.TempDir()
	if err := errors.Join(err, txtar.Write(archive, dir)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func planAt(t *testing.T, today *plan.Plan, ref string) *plan.Plan {
	t.Helper()
	root := today.Inventory.Roots[0]
	commit, err := disk.OpenCommit(root, ref)
	if err != nil {
		t.Fatal(err)
	}
	then, err := today.At(today.Inventory.Snapshot.At(commit), root)
	if err != nil {
		t.Fatal(err)
	}
	return then
}

func outputOf(t *testing.T, p *plan.Plan, target *render.Target) *render.Output {
	t.Helper()
	output, err := p.Outputs.Of(target)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// spellOut has all that a plan knows of its files, and all that its targets give.
func spellOut(t *testing.T, p *plan.Plan) (lines []string) {
	t.Helper()
	add := func(values ...any) { lines = append(lines, fmt.Sprintln(values...)) }
	add(describe(p), p.Notes, p.Unchecked)
	for _, file := range p.Inventory.All {
		add(file.File, file.About.InChart, file.About.Template, file.About.Unclaimed, file.Marked, file.CRDTexts, file.Err, file.Setup.Key)
	}
	for _, target := range p.Targets {
		output := outputOf(t, p, target)
		add(target.ID, target.Label, target.Deployer, target.Basis, target.Server.Version, slices.Sorted(maps.Keys(target.Sources.Files)), target.Sources.Charts)
		add(target.Label, output.WhyPartial(), output.Objections, output.Release, len(output.AllSlips()), slices.Sorted(slices.Values(output.Covers)))
		if failure := output.Failure; failure != nil {
			add(target.Label, failure.Cause, failure.Message, failure.At.File.Path, failure.At.Start)
		}
		for _, d := range output.Documents {
			add(target.Label, d.Text, d.From.Path, d.HasUnknowns, d.IsGuess, d.IsPartial, d.SchemaOnly)
		}
	}
	return lines
}

var scalar = regexp.MustCompile(`(?m)[\w.-]+$`)

// damage changes one file or folder of the current repository.
func damage(t *testing.T, chance *rand.Rand) {
	t.Helper()
	names := strings.Split(strings.Trim(git(t, "ls-files", "-z"), "\x00"), "\x00")
	// Today's rules say what is ignored on both sides, and a mistake in the settings ends a run.
	namesCharts := disk.Exists(disk.ConfigName) && strings.Contains(tools.Read(t, disk.ConfigName), "charts:")
	names = slices.DeleteFunc(names, func(name string) bool {
		return !disk.Exists(name) || filepath.Base(name) == disk.ConfigName || filepath.Base(name) == ".gitignore"
	})
	if len(names) < 2 {
		return
	}
	name, other := names[chance.IntN(len(names))], names[chance.IntN(len(names))]
	text, beside := tools.Read(t, name), filepath.Join(filepath.Dir(other), "new-"+filepath.Base(name))
	var err error
	dir, lines, values := filepath.Dir(name), strings.SplitAfter(text, "\n"), scalar.FindAllStringIndex(text, -1)
	switch way := chance.IntN(9); {
	case way == 0 && !namesCharts:
		err = os.Remove(name)
	case way == 1 && !namesCharts:
		err = os.Rename(name, beside)
	case way == 2 && !namesCharts && dir != "." && !disk.Exists(dir+"-new"):
		err = os.Rename(dir, dir+"-new")
	case way == 3:
		tools.Write(t, ".", beside, text)
	case way == 4:
		tools.Write(t, filepath.Dir(other), filepath.Join("new", filepath.Base(name)), text)
	case way == 5 || values == nil:
		i := chance.IntN(len(lines))
		tools.Write(t, ".", name, strings.Join(slices.Delete(lines, i, i+1), ""))
	default:
		end := values[chance.IntN(len(values))][1]
		tools.Write(t, ".", name, text[:end]+"7"+text[end:])
	}
	if err != nil {
		t.Fatal(err)
	}
}

// holdAgainstCheckout leaves the commit checked out. It counts the outputs that the two sides have shared.
func holdAgainstCheckout(t *testing.T, ref string) (shared int) {
	t.Helper()
	today := plans.Of(t, ".")
	then := planAt(t, today, ref)
	got := spellOut(t, then)
	outputs := map[*render.Output]bool{}
	for _, target := range today.Targets {
		outputs[outputOf(t, today, target)] = true
	}
	for _, target := range then.Targets {
		if outputs[outputOf(t, then, target)] {
			shared++
		}
	}

	git(t, "add", "--all")
	changes := git(t, "diff", "--cached", ref)
	git(t, "reset", "--quiet", "--hard", ref)
	git(t, "clean", "--quiet", "--force", "-d")
	want := spellOut(t, plans.Of(t, "."))
	got, want = append(got, "the end"), append(want, "the end")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("the commit's side has\n%s\nand a checkout has\n%s\nfor\n%s", got[i], want[i], changes)
		}
	}
	return shared
}

func TestACommitIsPlannedAsItsCheckoutIs(t *testing.T) {
	trees, _ := filepath.Glob(filepath.Join(tools.Root(t), "test", "server", "testdata", "trees", "*", "tree"))
	archives, _ := filepath.Glob(filepath.Join(tools.Root(t), "internal", "plan", "testdata", "*.txtar"))
	shared := 0
	for seed, source := range slices.Concat(trees, archives, archives, archives) {
		t.Run(filepath.Base(strings.TrimSuffix(source, "tree")), func(t *testing.T) {
			if strings.HasSuffix(source, ".txtar") {
				enter(t, unpack(t, source))
			} else {
				enter(t, tools.Copy(t, source))
			}
			chance := rand.New(rand.NewPCG(uint64(seed), 23))
			for range 1 + chance.IntN(3) {
				damage(t, chance)
			}
			// In every other case it is the commit that is damaged.
			if seed%2 == 1 {
				git(t, "add", "--all")
				git(t, "commit", "--quiet", "--allow-empty", "--message=damage")
				git(t, "restore", "--source=HEAD~", ".")
			}
			shared += holdAgainstCheckout(t, "HEAD")
		})
	}
	if len(trees) == 0 || shared == 0 {
		t.Errorf("%d outputs were shared in %d trees", shared, len(trees))
	}
}

// Most of the edits change an output, and none of that target's sources.
func TestAnOutputIsSharedOnlyIfAllThatItHangsOnIsTheSame(t *testing.T) {
	type edit struct{ name, old, new, unshared string }
	for title, e := range map[string]edit{
		"nothing that is read":   {"README.md", "", "words", ""},
		"a source":               {"alone/map.yaml", "one", "two", "alone"},
		"a second kustomization": {"alone/kustomization.yml", "", "resources: []", "alone"},
		"a variable":             {"cluster/variables.yaml", "north", "south", "apps"},
		"a variable's holder":    {"cluster/variables.yaml", "name: zone", "name: other", "apps"},
		"the version of Flux":    {"cluster/gotk-components.yaml", "v2.9.0", "v2.8.0", "apps"},
		"a CRD":                  {"crds/crd.yaml", "name: v1", "name: v2", "chart library"},
		"a subchart's own":       {"library/templates/map.yaml", "one", "two", "chart library"},
		"the release":            {".kubetrue.yaml", "1.33", "1.34", "alone apps chart library"},
		"a .sourceignore":        {".sourceignore", "", "apps/map.yaml", "alone apps chart library"},
	} {
		t.Run(title, func(t *testing.T) {
			enter(t, unpack(t, filepath.Join(tools.Root(t), "internal", "plan", "testdata", "past", "shared.txtar")))
			text, _ := os.ReadFile(e.name) // it may be new
			tools.Write(t, ".", e.name, strings.Replace(string(text), e.old, e.new, 1))
			today := plans.Of(t, ".")
			then := planAt(t, today, "HEAD")
			var unshared []string
			for _, before := range then.Targets {
				i := slices.IndexFunc(today.Targets, func(after *render.Target) bool { return after.ID == before.ID })
				if outputOf(t, then, before) != outputOf(t, today, today.Targets[i]) {
					unshared = append(unshared, filepath.Base(before.ID.Name))
				}
			}
			slices.Sort(unshared)
			if got := strings.Join(unshared, " "); got != e.unshared {
				t.Errorf("%q are rendered again, and not %q", got, e.unshared)
			}
			holdAgainstCheckout(t, "HEAD")
		})
	}
}
