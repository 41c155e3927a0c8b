// Package release_test holds today's build against what each release promised.
// A folder in testdata has a release's API, flags and rule names, and the report that it gave for a project.
package release_test

import (
	"go/types"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/tools"
)

func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	releases, _ := filepath.Glob("testdata/*")
	if len(releases) == 0 {
		t.Fatal("there is no release")
	}
	for _, dir := range releases {
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, dir) })
	}
}

func TestTheAPIOnlyGrows(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		for name, today := range map[string]string{"kubetrue": "../..", "transport": "../../transport"} {
			for _, change := range apidiff.Changes(load(t, "./"+dir+"/api/"+name), load(t, today)).Changes {
				if !change.Compatible {
					t.Errorf("%s: %s", name, change.Message)
				}
			}
		}
	})
}

func load(t *testing.T, path string) *types.Package {
	// From its syntax, since a release's functions have no bodies to compile.
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedImports}, path)
	if err != nil || len(loaded) != 1 || loaded[0].Types.Scope().Lookup("Options") == nil {
		t.Fatal(path, err, loaded)
	}
	return loaded[0].Types
}

func TestFlagsAndRulesKeepTheirNames(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		for line := range strings.Lines(tools.Read(t, dir, "flags.txt")) {
			// The first --help may be taken for the flag's value.
			args := append(strings.Fields(line), "--help", "--help")
			if outcome := tools.Run(t, "", args...); strings.Contains(outcome.Stderr, "unknown") {
				t.Errorf("%s: %s", line, outcome.Stderr)
			}
		}
		rules := strings.Join(strings.Fields(tools.Read(t, dir, "rules.txt")), ",")
		if outcome := tools.Run(t, "{apiVersion: v1, kind: Namespace, metadata: {name: a}}", "check", "--disable", rules, "-"); outcome.Status != 0 {
			t.Error(outcome)
		}
	})
}

func TestSettingsAndCommentsGiveTheReleasesReport(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		cmd := exec.Command(tools.Kubetrue(t), "check", "--output", "json", ".")
		cmd.Dir = filepath.Join(dir, "project")
		outcome := tools.Exec(t, cmd)
		got, want := new(syntax.Parser).JSON(outcome.Stdout), new(syntax.Parser).JSON(tools.Read(t, dir, "report.json"))
		if outcome.Status != 1 || want.Root == nil {
			t.Fatal(outcome)
		}
		wantWithin(t, want, want.Root, got.Root)
	})
}

// wantWithin lets a map gain keys, and a message change its words.
func wantWithin(t *testing.T, doc *syntax.Document, want, got *syntax.Node) {
	switch {
	case want.Kind != got.Type(), want.Kind == syntax.List && want.Len() != got.Len():
		t.Errorf("%s is gone, or has another type or length", doc.Path(doc.Root, want))
	case want.Kind == syntax.Map:
		for entry := range want.Children() {
			wantWithin(t, doc, entry, got.Get(entry.Name()))
		}
	case want.Kind == syntax.List:
		items := slices.Collect(got.Children())
		for item := range want.Children() {
			wantWithin(t, doc, item, items[item.Index])
		}
	case want.Text != got.Text && want.Name() != "message":
		t.Errorf("%s was %s, and is %s", doc.Path(doc.Root, want), want.Text, got.Text)
	}
}
