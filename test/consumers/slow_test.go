//go:build slow

package consumers_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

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
	if wantIn(t, tools.Read(t, file), `port: "80"`); run().Status != 0 {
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

// exceptions are the public manifests that stay troubled. docs/terraform.md says why.
var exceptions = []string{}

func TestTerraformAppliesPublicManifests(t *testing.T) {
	samples, s := tools.Corpus(t), apiserver.Start(t, newest)
	tf, sources, perKind := newTerraform(t, s, "terraform=1.15.5", "terraform", "3.1.0"), t.TempDir(), map[string]int{}
	for i, sample := range samples {
		if perKind[sample.Kind]++; sample.Verdict != "accepted" || perKind[sample.Kind] > 25 || sample.Kind == "Namespace" ||
			sample.Kind == "CustomResourceDefinition" || sample.Kind == "APIService" || strings.HasSuffix(sample.Kind, "Configuration") {
			continue // these would change the server for the others
		}
		if r := s.Create(t, []byte(sample.Text)); r.OK() {
			tools.Write(t, sources, fmt.Sprint(i, ".yaml"), withIdentity(t, s, sample.Text, r.Object(), i))
		}
	}
	dir := tf.module(t)
	if outcome := tools.Run(t, "", "fix", "--for", "terraform", "--kube-version", newest, "--disable", "duplicate-key", "--out", filepath.Join(dir, "manifests"), sources); outcome.Status != 0 {
		t.Fatal(outcome)
	}
	files, _ := os.ReadDir(filepath.Join(dir, "manifests"))
	troubled, output := tf.troubles(t, dir)
	t.Logf("%d of %d objects are clean", len(files)-len(troubled), len(files))
	if !slices.Equal(troubled, exceptions) || len(files)-len(troubled) < 100 {
		t.Errorf("%v are not clean:\n%s", troubled, output)
	}
}

var (
	metadataStart = regexp.MustCompile(`(?m)^metadata:.*\n(?:\s*#.*\n)*( +)`)
	jsonMetadata  = regexp.MustCompile(`"metadata": *\{`)
)

// withIdentity gives an object a namespace of its own, since many share a name. The rest of its text stays.
func withIdentity(t *testing.T, s *apiserver.Server, text string, stored map[string]any, number int) string {
	old, namespaced := stored["metadata"].(map[string]any)["namespace"].(string)
	if !namespaced {
		return text
	}
	namespace := fmt.Sprint("sample-", number)
	s.Path(t, "v1", "Pod", namespace)
	if line := regexp.MustCompile(`(?m)^  namespace: *"?` + old + `"? *$`); line.MatchString(text) {
		return line.ReplaceAllString(text, "  namespace: "+namespace)
	}
	if at := jsonMetadata.FindStringIndex(text); at != nil && text[0] == '{' {
		return text[:at[1]] + `"namespace": "` + namespace + `",` + text[at[1]:]
	}
	return metadataStart.ReplaceAllString(text, "${0}namespace: "+namespace+"\n${1}")
}
