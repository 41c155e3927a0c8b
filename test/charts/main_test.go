// Package charts_test holds rendering, tracing and repairs against the real Helm and a real server.
// KUBETRUE_CHARTS may name a folder of other charts, which are then tried in place of the one in testdata.
package charts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

const version = "1.34"

func TestMain(m *testing.M) {
	project.ServeRenders()
	apiserver.Main(m)
}

// charts gives copies, each in a folder of its own.
func charts(t *testing.T) (dirs []string) {
	folder := os.Getenv("KUBETRUE_CHARTS")
	if folder == "" {
		shop := filepath.Join(tools.Copy(t, "testdata"), "shop")
		tools.Must(t, helm(t, "dependency", "build", "--skip-refresh", shop))
		return []string{shop}
	}
	files, _ := filepath.Glob(filepath.Join(folder, "*", "Chart.yaml"))
	for _, file := range files {
		dirs = append(dirs, tools.Copy(t, filepath.Dir(file)))
	}
	return dirs
}

func helm(t *testing.T, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(tools.Helm(t), "helm"), args...)
}

// template gives the documents that Helm makes of a chart, unless it fails.
func template(t *testing.T, chart string, values ...string) (documents []string, rendered bool) {
	args := []string{"template", chart, "--kube-version", version + ".0", "--namespace", "default"}
	for _, file := range values {
		args = append(args, "--values", file)
	}
	outcome := tools.Exec(t, helm(t, args...))
	return tools.Documents(outcome.Stdout), outcome.Status == 0
}
