package appset_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset"
	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestMain(m *testing.M) {
	project.ServeRenders()
	os.Exit(m.Run())
}

// repository gives the root of one that is called "fleet".
func repository(t *testing.T, archive *txtar.Archive) string {
	dir := filepath.Join(t.TempDir(), "fleet")
	if err := errors.Join(txtar.Write(archive, dir), os.MkdirAll(filepath.Join(dir, "apps", "empty"), 0o755)); err != nil {
		t.Fatal(err)
	}
	tools.Must(t, exec.Command("git", "init", "--quiet", dir))
	tools.Must(t, exec.Command("git", "-C", dir, "remote", "add", "origin", "https://example.com/fleet.git"))
	return dir
}

// expand takes the spec of a set.
func expand(t *testing.T, dir, spec string) *render.Output {
	path, session := filepath.Join(dir, "set.txt"), tools.Session(t, nil)
	text := "spec:\n  " + strings.ReplaceAll(strings.TrimSpace(spec), "\n", "\n  ") + "\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	known := render.Known{Ref: render.Ref{Path: path}}
	var err error
	if known.Value, err = session.Object(known.Ref); err != nil || known.Node == nil {
		t.Fatal("the set does not parse", err)
	}
	isIgnored := func(path string) bool { return filepath.Base(path) == "ignored" }
	pointer := render.Pointer{Known: known, Label: "set", Files: session.Files, IsIgnored: isIgnored, Checkouts: render.Checkouts{Means: session.Means}}
	output, err := session.Of(appset.Target(pointer))
	if err != nil {
		t.Fatal(err)
	}
	return output
}

var causes = map[render.Cause]string{render.Broken: "broken", render.Refused: "refused", render.Unavailable: "left", render.TooLarge: "too large"}

// describe has a line for each Application, with all of its spec but what each has.
func describe(output *render.Output) string {
	if f := output.Failure; f != nil {
		return fmt.Sprintf("%s at %s: %s", causes[f.Cause], f.At.Text(), f.Message)
	}
	plain := strings.NewReplacer(`,"project":""`, "", `"project":""`, "", `,"destination":{}`, "", `"`, "")
	var lines []string
	for index := range output.Documents {
		object := output.Object(index)
		lines = append(lines, strings.TrimSuffix(object.At("metadata", "name").Str()+" "+plain.Replace(object.Field("spec").JSON()), " {}"))
	}
	for _, blank := range appset.Of(output).Blanks() {
		lines = append(lines, fmt.Sprintf("blank at %s: %s", blank.At.Text(), blank.Why))
	}
	return strings.Join(append(lines, output.Unread...), "\n")
}

// Each case is the spec of a set, a line "=>", and what comes of it.
func TestCases(t *testing.T) {
	files, err := txtar.ParseFile("testdata/repository.txtar")
	cases, otherErr := txtar.ParseFile("testdata/cases.txtar")
	if err := errors.Join(err, otherErr); err != nil {
		t.Fatal(err)
	}
	dir := repository(t, files)
	for _, c := range cases.Files {
		t.Run(c.Name, func(t *testing.T) {
			spec, want, _ := strings.Cut(string(c.Data), "=>\n")
			output := expand(t, dir, spec)
			if got := describe(output); got != strings.TrimSpace(want) {
				t.Errorf("got:\n%s", got)
			}
			// Each place of each Application leads to a file.
			for index := range output.Documents {
				object := output.Object(index)
				for n := range object.All() {
					if at := object.Doc.Value(n).Spot(); !strings.HasPrefix(at.File.Path, dir) || at.Text() == "" {
						t.Errorf("%s has no place", object.Doc.Path(object.Node, n))
					}
				}
			}
			output.Secrets()
		})
	}
}

func TestFilePatternsTakeWhatGitLists(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	archive := new(txtar.Archive)
	for range 40 {
		name := pick("a/", "b/", ".c/") + pick("", "a/", "ab/", "a/b/") + pick("x.json", "y.json", "xy.yaml")
		if !slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == name }) {
			archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte("{}")})
		}
	}
	dir, compared := repository(t, archive), 0
	tools.Must(t, exec.Command("git", "-C", dir, "add", "."))
	for range 150 {
		pattern := pick("", "", "./") + pick("a", "*", "[!a]", "?", "**") + pick("", "/a", "/*", "/**", "/a?") + pick("", "/x.json", "/*.json", "/[xy].*")
		listed, err := exec.Command("git", "-C", dir, "ls-files", "--", pattern).Output()
		if err != nil {
			t.Fatal(err)
		}
		output := expand(t, dir, fmt.Sprintf(`
generators: [{git: {repoURL: fleet, files: [{path: %q}, {path: set.txt, exclude: true}]}}]
template: {metadata: {name: '{{path}}/{{path.filename}}'}, spec: {}}`, pattern))
		// Where git lists nothing, the other globbing is tried.
		if want := strings.TrimSpace(string(listed)); want != "" {
			compared++
			if got := describe(output); got != want {
				t.Errorf("%s takes\n%s\nand git lists\n%s", pattern, got, want)
			}
		}
	}
	if compared < 75 {
		t.Errorf("only %d patterns take a file", compared)
	}
}

func TestAnyStringReachesItsApplication(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	parts := []string{"\n", "\n", " ", "\t", "a", "on", "1.10", ": ", "#", "- ", "\r", "\u2028", "é", `"`, "'", "---", "|", `\`, "null", "\x01"}
	var texts, elements []string
	for i := range 1000 {
		text := ""
		for range random.IntN(6) {
			text += parts[random.IntN(len(parts))]
		}
		texts, elements = append(texts, text), append(elements, fmt.Sprintf(`{name: n%d, text: %+q}`, i, text))
	}
	output := expand(t, repository(t, new(txtar.Archive)), "generators: [{list: {elements: ["+strings.Join(elements, ",")+"]}}]\n"+
		"template: {metadata: {name: '{{name}}'}, spec: {value: '{{text}}', lists: [['{{text}}'], ['{{text}}']], keys: {'{{text}}': x}}}")
	for i, text := range texts {
		var got struct {
			Spec struct {
				Value string
				Lists [][]string
				Keys  map[string]string
			}
		}
		err := yaml.Unmarshal([]byte(output.Documents[i].Text), &got)
		if err != nil || got.Spec.Value != text || got.Spec.Lists[0][0] != text || got.Spec.Keys[text] != "x" || output.Object(i).At("spec", "value").Str() != text {
			t.Errorf("%s has become %s: %v", syntax.Quote(text), output.Documents[i].Text, err)
		}
	}
}
