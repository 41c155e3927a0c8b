//go:build unix

package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

func textAt(s *Snapshot, path string) string {
	data, err := s.Read(path, MaxSettings)
	switch {
	case errors.Is(err, ErrOutside):
		return "<outside>"
	case s.Stat(path) == Nothing && err != nil:
		return absent
	case err != nil:
		return "<unreadable>"
	}
	return string(data)
}

var steps = []string{"a", "b.yaml", "dir"}

// scatter puts files, folders and links in the place of each other.
func scatter(root string, chance *rand.Rand) {
	somewhere := func() (name string) {
		for range 1 + chance.IntN(2) {
			name = filepath.Join(name, steps[chance.IntN(len(steps))])
		}
		return name
	}
	for range 1 + chance.IntN(6) {
		path := filepath.Join(root, somewhere())
		if info, err := os.Lstat(filepath.Dir(path)); err != nil || !info.IsDir() {
			_ = errors.Join(os.Remove(filepath.Dir(path)), os.Mkdir(filepath.Dir(path), 0o700)) // whatever comes of it will do
		}
		_ = os.RemoveAll(path)
		switch chance.IntN(5) {
		case 0:
		case 1, 2:
			_ = os.Symlink([]string{"", "../", root + "/", "../../"}[chance.IntN(4)]+somewhere(), path)
		default:
			_ = os.WriteFile(path, []byte(strconv.Itoa(chance.IntN(9))), 0o600)
		}
	}
}

// look asks a snapshot all about a path, and about those below it.
func look(s *Snapshot, root, path string, depth int) (seen []string) {
	listed, _ := s.List(path)
	var names []string
	for _, info := range listed {
		names = append(names, fs.FormatFileInfo(info))
	}
	seen = []string{fmt.Sprintln(path, s.Stat(path), s.IsLink(path), s.RealPath(path), s.Reaches(root, path), textAt(s, path), names)}
	for _, step := range steps[:min(depth*len(steps), len(steps))] {
		seen = append(seen, look(s, root, filepath.Join(path, step), depth-1)...)
	}
	return seen
}

func walk(s *Snapshot, root string) string {
	finder := Finder{Snapshot: s}
	finder.Add(root)
	return fmt.Sprintln(finder.Files, finder.Passed, finder.Linked, finder.Errors)
}

func TestACommitsSnapshotIsItsCheckout(t *testing.T) {
	root := inRepository(t, "echo outside >../a")
	for seed := range uint64(100) {
		chance := rand.New(rand.NewPCG(seed, 23))
		scatter(root, chance)
		shell(t, root, "save; git clean -qfd")
		scatter(root, chance)
		// Git knows nothing of an empty folder, so that is there on both sides.
		status := shell(t, root, "find . -path ./.git -prune -o -type d -empty -exec rmdir {} + 2>/dev/null || true; git status --short")
		_, then, _ := snapshotAt(t, root, "HEAD")
		got := append(look(then, root, root, 3), walk(then, root))

		shell(t, root, "git add -A; git reset -q --hard; git clean -qfd")
		real := WorkingTree()
		real.AdmitNamed(root)
		for i, want := range slices.Concat(look(real, root, root, 3), []string{walk(real, root)}) {
			if got[i] != want {
				t.Fatalf("seed %d: the snapshot has\n%sand a checkout has\n%sfor\n%s", seed, got[i], want, status)
			}
		}
	}
}
