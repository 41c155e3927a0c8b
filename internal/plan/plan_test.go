package plan_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/test/plans"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestMain(m *testing.M) {
	project.ServeRenders()
	os.Exit(m.Run())
}

// Each archive is a git repository. Its comment has, after each "$ PATH...", the plan for those arguments.
func TestPlans(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			dir := t.TempDir()
			if err := errors.Join(err, txtar.Write(archive, dir)); err != nil {
				t.Fatal(err)
			}
			tools.Must(t, exec.Command("git", "init", "--quiet", dir))
			t.Chdir(dir)
			for _, part := range strings.Split(string(archive.Comment), "\n$ ")[1:] {
				paths, want, _ := strings.Cut(part, "\n")
				if got := describe(plans.Of(t, strings.Fields(paths)...)); got != strings.TrimSpace(want) {
					t.Errorf("$ %s\n%s", paths, got)
				}
			}
		})
	}
}

var bases = map[render.Basis]string{render.Declared: "declared", render.Conventional: "conventional", render.Spare: "spare"}

// describe has a line for each target that the arguments select, and for each named file that is not deployed.
func describe(p *plan.Plan) string {
	var lines []string
	selected := p.Select(p.Inventory.Named)
	for t := range selected {
		line := bases[t.Basis] + ": " + t.Label
		if id := t.ID.Cluster; id != (render.ClusterID{}) {
			line += " in " + strings.TrimSpace(p.Inventory.Name(id.Root)+" "+id.Destination)
		}
		if t.Server.IsNamed {
			line += fmt.Sprint(" at ", t.Server.Release)
		}
		lines = append(lines, line)
	}
	for _, file := range p.Inventory.Named {
		if role := p.Role(file.Abs); role.Basis == render.Spare && !role.IsListed {
			lines = append(lines, "file "+file.Path+": "+role.Why+role.Tool)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
