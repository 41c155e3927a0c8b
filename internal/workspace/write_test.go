package workspace_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/workspace"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestAFileThatChangedIsLeftAlone(t *testing.T) {
	path := tools.Write(t, t.TempDir(), "a.yaml", "as read")
	info, _ := os.Stat(path)
	tools.Write(t, "", path, "as saved since")
	for _, unchanged := range []func(*os.File) bool{workspace.Holds([]byte("as read")), workspace.StillIs(info)} {
		if err := workspace.Replace(path, strings.NewReader("repaired"), unchanged); !errors.Is(err, workspace.ErrChanged) || tools.Read(t, path) != "as saved since" {
			t.Errorf("%v, and the file is %q", err, tools.Read(t, path))
		}
	}
}
