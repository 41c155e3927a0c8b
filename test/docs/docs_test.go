// Package docs_test runs the commands that the manual shows, in a small project and against a real server.
package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestMain(m *testing.M) { apiserver.Main(m) }

var (
	// notRun has the starts of the commands that are the tests themselves, change the checkout or the machine, or need a container engine.
	notRun = []string{"go test", "go generate", "test/run", ".ci/run", "KUBETRUE_", "goreleaser", "sudo dpkg", "docker "}
	// onlyParsed has parts of the commands that would never end, or go online.
	onlyParsed = []string{"--source", "kubetrue proxy", "kubetrue lsp", "oci://"}
)

func TestCommandsOfTheManualWork(t *testing.T) {
	count := 0
	for _, page := range pages(t) {
		for _, e := range examplesIn(tools.Read(t, page)) {
			count++
			namespace := fmt.Sprint("example-", count)
			t.Run(filepath.Base(page), func(t *testing.T) { e.run(t, namespace) })
		}
	}
	if count < 30 {
		t.Errorf("only %d examples were found", count)
	}
}

func (e example) run(t *testing.T, namespace string) {
	dir, env := e.project(t), e.environment(t, namespace)
	for _, command := range e.commands {
		if slices.ContainsFunc(notRun, func(start string) bool { return strings.HasPrefix(command, start) }) {
			continue
		}
		if slices.ContainsFunc(onlyParsed, func(part string) bool { return strings.Contains(command, part) }) {
			command += " --help"
		}
		cmd := tools.Command(env, "bash", "-c", command)
		cmd.Dir = dir
		if strings.HasPrefix(command, "go ") {
			cmd.Dir = tools.Root(t)
			cmd.Env = append(os.Environ(), "GOBIN="+t.TempDir())
		}
		e.wantOutcome(t, command, tools.Exec(t, cmd))
	}
}

func (e example) wantOutcome(t *testing.T, command string, outcome tools.Outcome) {
	showsFindings := e.output != nil && outcome.Status == 1
	if outcome.Status != 0 && !showsFindings {
		t.Errorf("%s ends with %d:\n%v", command, outcome.Status, outcome)
	}
	for _, line := range e.output {
		if !strings.Contains(outcome.String(), line) {
			t.Errorf("%s does not print %q:\n%v", command, line, outcome)
		}
	}
}

// project gives a repository with what the manual takes for granted, and with the folders of ours that an example names.
func (e example) project(t *testing.T) (dir string) {
	dir = tools.Copy(t, "testdata/project")
	for _, folder := range []string{"examples", "packaging"} {
		if e.mentions(folder + "/") {
			tools.Must(t, exec.Command("cp", "-R", filepath.Join(tools.Root(t), folder), dir))
		}
	}
	cmd := exec.Command("sh", "-ec", "git init; git add .; git -c user.name=test -c user.email=test@example.com commit -m first; git branch origin/main")
	cmd.Dir = dir
	tools.Must(t, cmd)
	return dir
}

func (e example) environment(t *testing.T, namespace string) []string {
	server := apiserver.Shared(t, "1.34")
	server.Path(t, "v1", "Pod", namespace)
	home := t.TempDir()
	if err := os.Symlink(tools.Kubetrue(t), filepath.Join(home, "kubetrue")); err != nil {
		t.Fatal(err)
	}
	helm := tools.Conda(t, "kubernetes-helm=3.19.0")
	if e.mentions("helm plugin") {
		helm = tools.Helm(t)
	}
	path := []string{home, helm, filepath.Dir(apiserver.KubectlPath(t)), tools.Pip(t, "kubernetes==37.0.3"), os.Getenv("PATH")}
	return []string{
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
		"HOME=" + home, "XDG_DATA_HOME=" + home, "XDG_CACHE_HOME=" + home,
		"KUBECONFIG=" + server.Kubeconfig, "HELM_NAMESPACE=" + namespace,
		// With a folder as the catalog, --online has nothing to download.
		"KUBETRUE_CATALOG=" + t.TempDir(),
	}
}
