package editor_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestInNeovim(t *testing.T) {
	dir, home := t.TempDir(), t.TempDir()
	for name, text := range chart {
		tools.Write(t, dir, name, text)
	}
	tools.Write(t, dir, "pod.yaml", rule.Container("env:", "- name: PORT", "  value: 1234"))

	path := "PATH=" + filepath.Dir(tools.Kubetrue(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	env := []string{path, "XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home, "XDG_STATE_HOME=" + home, "XDG_CACHE_HOME=" + home}
	nvim := tools.Command(env, filepath.Join(tools.Conda(t, "nvim=0.11"), "nvim"), "--headless", "-n",
		"-u", filepath.Join(tools.Root(t), "editors/neovim.lua"), "-l", filepath.Join(tools.Root(t), "test/editor/testdata/session.lua"))
	nvim.Dir = dir
	if outcome := tools.Exec(t, nvim); outcome.Status != 0 || !strings.Contains(outcome.String(), "all is well") {
		t.Fatal(outcome)
	}
	want(t, tools.Read(t, dir, "chart/values.yaml"), chart["chart/values.yaml"])
}

func TestTheExtensionForVSCodePackages(t *testing.T) {
	dir := tools.Copy(t, filepath.Join(tools.Root(t), "editors/vscode"))
	for _, args := range [][]string{{"install", "--no-audit", "--no-fund", "--ignore-scripts"}, {"run", "package"}} {
		npm := exec.Command("npm", args...)
		npm.Dir = dir
		tools.Must(t, npm)
	}

	archive, err := zip.OpenReader(filepath.Join(dir, "kubetrue.vsix"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close() //nolint:errcheck // it was only read
	for _, name := range []string{"extension/extension.js", "extension/node_modules/vscode-languageclient/node.js"} {
		if _, err := fs.Stat(archive, name); err != nil {
			t.Error(err)
		}
	}
}
