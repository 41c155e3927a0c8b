package disk_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestAFileThatChangedIsLeftAlone(t *testing.T) {
	path := tools.Write(t, t.TempDir(), "a.yaml", "as read")
	info, _ := os.Stat(path)
	tools.Write(t, "", path, "as saved since")
	for _, unchanged := range []func(*os.File) bool{disk.Holds([]byte("as read")), disk.StillIs(info)} {
		if err := disk.Replace(path, strings.NewReader("repaired"), unchanged); !errors.Is(err, disk.ErrChanged) || tools.Read(t, path) != "as saved since" {
			t.Errorf("%v, and the file is %q", err, tools.Read(t, path))
		}
	}
}
