package overlays_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/test/tools"
)

// buildable gives each folder that we can build, with the files that it reads. The real kustomize would go online for the others.
func buildable(t *testing.T, root string) (outputs map[string]*render.Output) {
	session := tools.Session(t, schema.Release.APIVersions)
	outputs = map[string]*render.Output{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !slices.Contains(kustomize.FileNames, entry.Name()) {
			return err
		}
		file, err := session.Files.Read(path)
		if err != nil {
			return err
		}
		output, err := kustomize.Job{Dir: filepath.Dir(path), At: file.Line(1)}.Render(session)
		if err == nil && (output.Failure == nil || output.Failure.Cause != render.Unavailable) {
			outputs[filepath.Dir(path)] = output
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return outputs
}

func TestObjectsAreKustomizes(t *testing.T) {
	var builds, objects int
	for dir, output := range buildable(t, tree(t)) {
		var texts []string
		for _, document := range output.Documents {
			texts = append(texts, document.Text)
		}
		ours, theirs := asJSON(texts), build(t, dir)
		if !slices.Equal(ours, theirs) {
			t.Errorf("%s: %+v, and %d objects for kustomize's %d", dir, output.Failure, len(ours), len(theirs))
		}
		builds, objects = builds+1, objects+len(theirs)
	}
	t.Logf("%d builds, %d objects", builds, objects)
	if objects == 0 {
		t.Error("nothing was compared")
	}
}
