package disk

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/interrupt"
)

// Commit is a repository as it once was. Snapshot.At reads it.
type Commit struct {
	// Root is that of the repository, and copy is the same in a temporary folder.
	Root, copy string
	// Changed has the absolute paths of all that differs in the working tree, in order. What git ignores is the same.
	Changed []string
	// Remove deletes the copy.
	Remove func()
}

// maxExported is above the limits of all that reads a file for a render.
const maxExported = maxBlob

// Export copies the files of a commit. It runs no filter and no hook, and leaves the repository as it is.
func Export(root, ref string) (*Commit, error) {
	id, err := resolve(root, ref)
	if err != nil {
		return nil, err
	}
	release := interrupt.Hold()
	defer release()
	temporary, err := os.MkdirTemp("", "kubetrue-")
	if err != nil {
		return nil, err
	}
	c := &Commit{Root: root, copy: filepath.Join(temporary, filepath.Base(root))}
	found, err := compare(root, id)
	if err == nil {
		c.Changed = slices.Sorted(maps.Keys(found.changes))
		err = c.create(id)
	}
	// Only now, since a removal would miss the files that are written after it.
	c.Remove = interrupt.Defer(func() { _ = os.RemoveAll(temporary) }) // at worst a temporary folder stays
	if err != nil {
		c.Remove()
		return nil, fmt.Errorf("cannot read the files of %s: %w; a partial clone must fetch them first", ref, err)
	}
	return c, nil
}

func rebase(path, from, to string) string {
	if !IsBelow(from, path) {
		return path
	}
	return filepath.Join(to, strings.TrimPrefix(path, from))
}

func resolve(root, ref string) (id string, err error) {
	// In one step, a ref such as ":/text" would take the suffix as its own.
	out, err := askGit(root, "rev-parse", "--verify", "--end-of-options", ref)
	if err == nil {
		out, err = askGit(root, "rev-parse", "--verify", "--end-of-options", strings.TrimSpace(string(out))+"^{commit}")
	}
	if err == nil {
		return strings.TrimSpace(string(out)), nil
	}

	isShallow, gitErr := askGit(root, "rev-parse", "--is-shallow-repository")
	switch {
	case gitErr != nil:
		return "", fmt.Errorf("git cannot read the repository: %w", causeOf(gitErr))
	case bytes.HasPrefix(isShallow, []byte("true")):
		return "", fmt.Errorf("this shallow clone lacks %q; run `git fetch --unshallow`, or set `fetch-depth: 0` for actions/checkout", ref)
	}
	return "", fmt.Errorf("git knows no commit %q; check its name, or get it with `git fetch`", ref)
}

func (c *Commit) create(id string) error {
	if err := os.Mkdir(c.copy, 0o700); err != nil {
		return err
	}
	// Through a Root, neither a path nor a link in the commit can lead a write elsewhere.
	folder, err := os.OpenRoot(c.copy)
	if err != nil {
		return err
	}
	defer folder.Close() //nolint:errcheck // it holds no data

	if err := (checkout{c.Root, folder}).write(id); err != nil {
		return err
	}
	c.borrowIgnored(folder)
	return nil
}

// borrowIgnored takes today's copy of what no commit holds, and a render may read: a chart's dependencies, or a file with a password.
// Where that fails, the render will say what it lacks.
func (c *Commit) borrowIgnored(folder *os.Root) {
	ignored, _ := gitIgnored(c.Root)
	today := WorkingTree()
	today.Admit(c.Root)
	for path := range ignored {
		then := rebase(path, c.Root, c.copy)
		if Exists(then) || !c.isInTarget(then) {
			continue
		}
		borrow := func(file string, entry fs.DirEntry, err error) error {
			isOtherFolder := err == nil && entry.IsDir() && filepath.Base(path) != "charts"
			if isOtherFolder {
				return fs.SkipAll
			}
			if data, err := today.Read(file, maxExported); err == nil {
				name, _ := filepath.Rel(c.Root, file)
				_ = folder.MkdirAll(filepath.Dir(name), 0o700)
				_ = folder.WriteFile(name, data, 0o600)
			}
			return interrupt.Context().Err()
		}
		_ = filepath.WalkDir(path, borrow)
	}
}

func (c *Commit) isInTarget(path string) bool {
	for dir := filepath.Dir(path); Contains(c.copy, dir); dir = filepath.Dir(dir) {
		for _, name := range []string{"Chart.yaml", "kustomization.yaml", "kustomization.yml", "Kustomization"} {
			if Exists(filepath.Join(dir, name)) {
				return true
			}
		}
	}
	return false
}
