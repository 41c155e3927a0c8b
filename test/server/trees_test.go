package server_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// treeCase is a case.json under testdata/trees.
type treeCase struct {
	Args, At       []string
	Render, Expect string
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
		if err == nil && !entry.IsDir() {
			files[path] = tools.Read(t, dir, path)
		}
		return err
	})
	return files
}

func holdTree(t *testing.T, dir string) {
	var c treeCase
	if err := json.Unmarshal([]byte(tools.Read(t, dir, "case.json")), &c); err != nil {
		t.Fatal(err)
	}
	original := filepath.Join(dir, "tree")
	tree := copyTree(t, original)
	t.Chdir(tree)
	original, dir = filepath.Join(tools.Root(t), "test/server", original), filepath.Join(tools.Root(t), "test/server", dir)
	args := append([]string{"--kube-version", newest}, c.Args...)

	findings := tools.Check(t, "", args...)
	isInPlace := func(f tools.Finding) bool {
		return slices.Contains(c.At, f.File) || slices.Contains(c.At, fmt.Sprintf("%s:%d", f.File, f.Line))
	}
	isAsExpected := slices.ContainsFunc(findings, isInPlace)
	if c.Expect == "clean" {
		isAsExpected = len(findings) == 0
	}
	if !isAsExpected {
		t.Errorf("%s at %v, and the findings are %+v", c.Expect, c.At, findings)
	}

	fix := append([]string{"fix"}, args...)
	if c.Expect == "clean" || c.Expect == "repairable" {
		fix = append(fix, "--unsafe")
	}
	outcome := tools.Run(t, "", fix...)
	if c.Expect == "clean" || c.Expect == "reported" {
		wantSame(t, filesOf(t, tree), filesOf(t, original))
		return
	}
	if left := tools.Check(t, "", args...); outcome.Status != 0 || len(left) > 0 {
		t.Errorf("fix leaves %+v\n%v", left, outcome)
	}
	wanted := copyTree(t, original, filepath.Join(dir, "want"))
	if c.Render == "" {
		wantSame(t, filesOf(t, tree), filesOf(t, wanted))
	} else {
		wantSame(t, deployed(t, tree, c.Render), deployed(t, wanted, c.Render))
	}
}

// deployed gives what a server stores of the objects that the real tools make.
func deployed(t *testing.T, dir, render string) (objects []map[string]any) {
	path := strings.Join([]string{tools.Helm(t), tools.Kustomize(t), os.Getenv("PATH")}, string(os.PathListSeparator))
	cmd := tools.Command([]string{"PATH=" + path}, "sh", "-c", render)
	cmd.Dir = dir
	for _, document := range tools.Documents(tools.Must(t, cmd)) {
		objects = append(objects, stored(t, apiserver.Shared(t, newest), document))
	}
	return objects
}
