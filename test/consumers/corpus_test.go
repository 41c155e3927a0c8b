//go:build slow

package consumers_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// This test and the next see the last commit, not the working tree.
func TestPreCommitRunsTheHooks(t *testing.T) {
	root, dir := tools.Root(t), newRepository(t)
	revision := strings.TrimSpace(tools.Must(t, in(root, exec.Command("git", "rev-parse", "HEAD"))))
	tools.Write(t, dir, ".pre-commit-config.yaml", "repos:\n- repo: file://"+root+"\n  rev: "+revision+"\n  hooks: [{id: kubetrue-check}, {id: kubetrue-fix}]\n")
	file := tools.Write(t, dir, "map.yaml", faultyMap)
	tools.Must(t, in(dir, exec.Command("git", "add", ".")))
	modules := strings.TrimSpace(tools.Must(t, exec.Command("go", "env", "GOMODCACHE")))
	env := []string{"PRE_COMMIT_HOME=" + t.TempDir(), "GOMODCACHE=" + modules}
	run := func() tools.Outcome {
		return tools.Exec(t, in(dir, tools.Command(env, filepath.Join(tools.Pip(t, "pre-commit==4.3.0"), "pre-commit"), "run", "--all-files")))
	}
	wantIn(t, run().String(), "[string-wanted]", "files were modified by this hook")
	wantIn(t, tools.Read(t, file), `port: "80"`)
	if run().Status != 0 {
		t.Error("the hooks fail after the fix")
	}
}

func TestPackagesWorkOutsideTheCheckout(t *testing.T) {
	clone, unpacked := t.TempDir(), t.TempDir()
	tools.Must(t, exec.Command("git", "clone", "--quiet", tools.Root(t), clone))
	tools.Must(t, in(clone, exec.Command(filepath.Join(tools.Conda(t, "goreleaser=2.11.2"), "goreleaser"), "release", "--snapshot", "--clean", "--timeout", "1h")))
	archives, _ := filepath.Glob(filepath.Join(clone, "dist", "kubetrue_*_*_a*64.*[zp]"))
	packages, _ := filepath.Glob(filepath.Join(clone, "dist", "*_"+runtime.GOARCH+".deb"))
	if len(archives) != 6 || len(packages) != 1 {
		t.Fatal(archives, packages)
	}
	tools.Must(t, exec.Command("dpkg-deb", "--extract", packages[0], unpacked))
	cmd := in(unpacked, exec.Command("usr/bin/kubetrue", "fix", "-"))
	cmd.Stdin, cmd.Env = strings.NewReader(faultyMap), []string{}
	wantIn(t, tools.Must(t, cmd), `port: "80"`)
	wantIn(t, tools.Read(t, unpacked, "usr/share/bash-completion/completions/kubetrue"), "__start_kubetrue")
}

func TestTerraformAppliesPublicManifests(t *testing.T) {
	samples, s := tools.Corpus(t), apiserver.Start(t, newest)
	tf, sources, perKind := newTerraform(t, s, "terraform=1.15.5", "terraform", "3.1.0"), t.TempDir(), map[string]int{}
	for i, sample := range samples {
		if perKind[sample.Kind]++; sample.Verdict != "accepted" || perKind[sample.Kind] > 25 || sample.Kind == "Namespace" ||
			sample.Kind == "CustomResourceDefinition" || sample.Kind == "APIService" || strings.HasSuffix(sample.Kind, "Configuration") {
			continue // these would change the server for the others
		}
		// A second object with the name of a cluster-wide one would be refused.
		r := s.Create(t, []byte(sample.Text))
		if metadata, _ := r.Object()["metadata"].(map[string]any); r.OK() && metadata["namespace"] != nil {
			tools.Write(t, sources, fmt.Sprint(i, ".yaml"), inOwnNamespace(t, s, sample.Text, i))
		} else if r.OK() {
			tools.Write(t, sources, fmt.Sprint(sample.Kind, metadata["name"], ".yaml"), sample.Text)
		}
	}
	dir := tf.module(t)
	if outcome := tools.Run(t, "", "fix", "--for", "terraform", "--kube-version", newest, "--disable", "duplicate-key", "--out", filepath.Join(dir, "manifests"), sources); outcome.Status != 0 {
		t.Fatal(outcome)
	}
	files, _ := os.ReadDir(filepath.Join(dir, "manifests"))
	troubled, output := tf.troubles(t, dir)
	t.Logf("%d of %d objects are clean", len(files)-len(troubled), len(files))
	if troubled != nil || len(files) < 100 {
		t.Errorf("%v are not clean:\n%s", troubled, output)
	}
}

// inOwnNamespace keeps apart the many objects that share a name. The rest of the text stays.
func inOwnNamespace(t *testing.T, s *apiserver.Server, text string, number int) string {
	namespace := fmt.Sprint("sample-", number)
	s.Path(t, "v1", "Pod", namespace)
	metadata := new(syntax.Parser).YAML(text).Root.Get("metadata")
	if old := metadata.Get("namespace"); old.IsSet() {
		return text[:old.Start] + syntax.Quote(namespace) + text[old.End:]
	}
	at, separator := int(metadata.First.Key.Start), ", "
	if metadata.Style == syntax.Block {
		separator = text[strings.LastIndexByte(text[:at], '\n'):at]
	}
	return text[:at] + `"namespace": ` + syntax.Quote(namespace) + separator + text[at:]
}
