// Package sources_test is hard on the sources of charts, overlays and Terraform: it saves them in other forms,
// stops their repair half way, and fuzzes them.
package sources_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/settings"
	"github.com/kubetrue/kubetrue/test/tools"
)

const version = "1.34"

func TestMain(m *testing.M) {
	project.ServeRenders()
	os.Exit(m.Run())
}

// files has texts by their paths within a folder.
type files map[string]string

// sample is a txtar file in testdata. Its comment is the real tool's command, and each fault is marked as ⟦faulty→repaired⟧.
type sample struct {
	name, command    string
	faulty, repaired files
}

var mark = regexp.MustCompile(`(?s)⟦(.*?)→(.*?)⟧`)

func load(t testing.TB, name string) sample {
	archive := txtar.Parse([]byte(tools.Read(t, "testdata", name+".txtar")))
	s := sample{name: name, command: string(archive.Comment), faulty: files{}, repaired: files{}}
	for _, file := range archive.Files {
		s.faulty[file.Name] = mark.ReplaceAllString(string(file.Data), "$1")
		s.repaired[file.Name] = mark.ReplaceAllString(string(file.Data), "$2")
	}
	return s
}

func eachSample(t *testing.T, test func(*testing.T, sample)) {
	for _, name := range []string{"chart", "overlay", "module"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, load(t, name))
		})
	}
}

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

// with gives the same files but for one.
func (f files) with(name, text string) files {
	changed := maps.Clone(f)
	changed[name] = text
	return changed
}

// write makes a repository, so that no run looks into the folders of other tests.
func (f files) write(t testing.TB) (dir string) {
	dir = filepath.Join(t.TempDir(), "mein Bücher😀laden")
	tools.Write(t, dir, ".git/HEAD", "")
	for name, text := range f {
		tools.Write(t, dir, name, text)
	}
	return dir
}

// wantIn fails unless a folder has just these texts.
func (f files) wantIn(t *testing.T, dir, situation string) {
	t.Helper()
	for name, want := range f {
		if got := tools.Read(t, dir, name); got != want {
			t.Errorf("%s: %s differs:\n%q", situation, name, udiff.Unified("want", "got", want, got))
		}
	}
}

func run(t *testing.T, mode project.Mode, dir string) project.Result {
	t.Helper()
	p, err := project.Open(disk.WorkingTree(), project.Options{Mode: mode, Options: settings.Options{KubeVersion: version, Cache: cache.Off}}, []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	result, err := p.Run()
	if err != nil || result.Failures != nil {
		t.Fatal(err, result.Failures)
	}
	return result
}
