// Package overlays_test holds builds, tracing and downloads against the real kustomize, Helm, git, an OCI registry and a server.
// KUBETRUE_OVERLAYS may name a folder of other kustomizations, which are then tried in place of those in testdata.
package overlays_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

const version = "1.34"

func TestMain(m *testing.M) {
	project.ServeRenders()
	apiserver.Main(m)
}

// tree gives a copy.
func tree(t *testing.T) string {
	return tools.Copy(t, cmp.Or(os.Getenv("KUBETRUE_OVERLAYS"), "testdata"))
}

// build gives the objects that kustomize makes of a folder, as JSON and sorted, or nil if it fails.
func build(t *testing.T, dir string) []string {
	outcome := tools.Exec(t, exec.Command(filepath.Join(tools.Kustomize(t), "kustomize"), "build", dir))
	if outcome.Status != 0 {
		return nil
	}
	return asJSON(tools.Documents(outcome.Stdout))
}

func asJSON(documents []string) (objects []string) {
	for _, document := range documents {
		object, _ := yaml.YAMLToJSON([]byte(document))
		objects = append(objects, string(object))
	}
	slices.Sort(objects)
	return objects
}
