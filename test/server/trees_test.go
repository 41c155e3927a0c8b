package server_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// treeCase is a case.json under testdata/trees.
type treeCase struct {
	Args, At       []string
	Render, Expect string
	// With a Topic the tree is a git repository, which the commands in Then change after its commit.
	Topic, Then string
	// Remote is the address of its origin, if it has one.
	Remote string
	// Server is "null" where no version is named.
	Server json.RawMessage
	// Changes has those of a diff, and New the rules of its findings.
	Changes []wantedChange
	New     []string
}

func TestTrees(t *testing.T) {
	cases, _ := filepath.Glob("testdata/trees/*/case.json")
	if len(cases) == 0 {
		t.Fatal("there are no trees")
	}
	for _, file := range cases {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) { holdTree(t, filepath.Dir(file)) })
	}
}

// copyTree lays the files of later folders over those of the first.
func copyTree(t *testing.T, folders ...string) (dir string) {
	dir = t.TempDir()
	for _, folder := range folders {
		for name, text := range filesOf(t, folder) {
			tools.Write(t, dir, name, text)
		}
	}
	return dir
}

func filesOf(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error { // a case may have no want/
		if path == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[path] = tools.Read(t, dir, path)
		}
		return err
	})
	return files
}

// tree is a case in a temporary folder, which is the current one.
type tree struct {
	*testing.T
	treeCase
	dir, original, want string
}

func holdTree(t *testing.T, dir string) {
	dir = filepath.Join(tools.Root(t), "test/server", dir)
	c := tree{T: t, original: filepath.Join(dir, "tree"), want: filepath.Join(dir, "want")}
	if err := json.Unmarshal([]byte(tools.Read(t, dir, "case.json")), &c.treeCase); err != nil {
		t.Fatal(err)
	}
	if string(c.Server) != "null" {
		c.Args = append([]string{"--kube-version", newest}, c.Args...)
	}
	c.dir = copyTree(t, c.original)
	t.Chdir(c.dir)
	if c.Topic != "" {
		tools.Commit(t, c.dir)
		shell(t, c.dir, c.Then)
	}
	if c.Remote != "" {
		shell(t, c.dir, "git remote add origin "+c.Remote)
	}
	map[string]func(){
		"clean": c.isClean, "reported": c.isReported, "fixed": c.isRepaired, "repairable": c.isRepaired,
		"fails": c.fails, "unharmed": c.isUnharmed, "hidden": c.isHidden, "tolerated": c.isTolerated, "differs": c.differs,
	}[c.Expect]()
}

func (c tree) run(args ...string) tools.Outcome { return tools.Run(c, "", append(args, c.Args...)...) }

func (c tree) wantFinding(severities ...string) {
	findings := tools.Check(c, "", c.Args...)
	isExpected := func(f tools.Finding) bool {
		isInPlace := c.At == nil || slices.Contains(c.At, f.File) || slices.Contains(c.At, fmt.Sprintf("%s:%d", f.File, f.Line))
		return isInPlace && slices.Contains(severities, f.Severity)
	}
	if !slices.ContainsFunc(findings, isExpected) {
		c.Errorf("%s at %v, and the findings are %+v", c.Expect, c.At, findings)
	}
}

func (c tree) isClean() {
	if outcome := c.run("check", "--fail-on", "warning"); outcome.Status != 0 {
		c.Error(outcome)
	}
	before := filesOf(c.T, c.dir)
	c.run("fix", "--unsafe")
	wantSame(c.T, filesOf(c.T, c.dir), before)
}

func (c tree) isReported() {
	c.wantFinding("error", "warning")
	c.run("fix")
	wantSame(c.T, filesOf(c.T, c.dir), filesOf(c.T, c.original))
}

func (c tree) isTolerated() {
	if outcome := c.run("check"); outcome.Status != 0 {
		c.Error(outcome)
	}
	c.run("fix", "--unsafe")
	wantSame(c.T, filesOf(c.T, c.dir), filesOf(c.T, c.original))
}

func (c tree) fails() {
	c.wantFinding("error")
	if c.Render == "" {
		return
	}
	// The real tools, or else the server, must refuse it too.
	outcome := tools.Exec(c, command(c.T, c.dir, c.Render))
	isRefused := func(document string) bool { return !apiserver.Shared(c, newest).Create(c, []byte(document)).OK() }
	switch documents := tools.Documents(outcome.Stdout); {
	case outcome.Status != 0:
	case c.Topic == "admission" && !isAdmitted(c.T, documents):
	case !slices.ContainsFunc(documents, isRefused):
		c.Error("all is accepted")
	}
}

// isAdmitted reports whether a cluster takes all of some documents, and the Pods of each.
func isAdmitted(t *testing.T, documents []string) bool {
	return strings.Join(apiserver.WithControllers(t, newest).Deploy(t, documents), "") == ""
}

func (c tree) isRepaired() {
	c.wantFinding("error", "warning")
	fix := []string{"fix"}
	if c.Expect == "repairable" {
		fix = append(fix, "--unsafe")
	}
	outcome := c.run(fix...)
	if left := tools.Check(c, "", c.Args...); outcome.Status != 0 || len(left) > 0 {
		c.Errorf("fix leaves %+v\n%v", left, outcome)
	}
	wanted := copyTree(c.T, c.original, c.want)
	if c.Render == "" {
		wantSame(c.T, filesOf(c.T, c.dir), filesOf(c.T, wanted))
	} else {
		wantSame(c.T, deployed(c.T, c.dir, c.Render), deployed(c.T, wanted, c.Render))
	}
}

func (c tree) isUnharmed() {
	c.wantFinding("error", "warning")
	c.run("fix")
	if c.Render == "" {
		wantSame(c.T, filesOf(c.T, c.dir), filesOf(c.T, c.original))
	} else {
		wantSame(c.T, shell(c.T, c.dir, c.Render), shell(c.T, c.original, c.Render))
	}
}

func (c tree) isHidden() {
	outcomes := []tools.Outcome{c.run("fix", "--unsafe", "--diff", "--verbose")}
	for _, format := range report.Formats {
		outcomes = append(outcomes, c.run("check", "--verbose", "--output", format))
	}
	for _, outcome := range outcomes {
		if outcome.Status != 1 || strings.Contains(outcome.String(), "CANARY") {
			c.Error(outcome.Status, outcome)
		}
	}
	c.isHiddenInDiff()
}

// command runs with the real tools.
func command(t *testing.T, dir, script string) *exec.Cmd {
	path := strings.Join([]string{tools.Helm(t), tools.Kustomize(t), tools.Flux(t), tools.Helmfile(t), os.Getenv("PATH")}, string(os.PathListSeparator))
	cmd := tools.Command([]string{"PATH=" + path}, "sh", "-c", script)
	cmd.Dir = dir
	return cmd
}

func shell(t *testing.T, dir, script string) string { return tools.Must(t, command(t, dir, script)) }

// deployed gives what a server stores of the objects that the real tools make.
func deployed(t *testing.T, dir, render string) (objects []map[string]any) {
	for _, document := range tools.Documents(shell(t, dir, render)) {
		// A Namespace may have been made for an object in it.
		if o := parsed[object](t, document); o["kind"] == "Namespace" {
			objects = append(objects, o)
		} else {
			objects = append(objects, stored(t, apiserver.Shared(t, newest), document))
		}
	}
	return objects
}
