package disk

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Commit is how a repository once differed from its working tree. Snapshot.At reads it.
type Commit struct {
	// Root is that of the repository.
	Root string
	// Changed has the absolute paths of the files, links and submodules that differ, in order. What git ignores does not.
	Changed []string

	realRoot string
	// pasts is by real path. It also has the folders that have come or gone.
	pasts map[string]past
	// names has those of the pasts, by their folder.
	names map[string][]string
}

// OpenCommit reads what has changed since a commit. It runs no filter and no hook, and leaves the repository as it is.
func OpenCommit(root, ref string) (*Commit, error) {
	id, err := resolve(root, ref)
	if err != nil {
		return nil, err
	}
	found, err := compare(RealPath(root), id)
	if err != nil {
		return nil, fmt.Errorf("cannot read the files of %s: %w", ref, err)
	}
	c := &Commit{Root: root, realRoot: found.root, pasts: maps.Clone(found.changes), names: map[string][]string{}}
	for _, path := range slices.Sorted(maps.Keys(found.changes)) {
		c.Changed = append(c.Changed, rebase(path, found.root, root))
	}
	c.addFolders(found)
	for path := range c.pasts {
		dir := filepath.Dir(path)
		c.names[dir] = append(c.names[dir], filepath.Base(path))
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

// addFolders adds those that have come or gone with their files, of which git says nothing.
func (c *Commit) addFolders(found *comparison) {
	var added []string
	isSeen := map[string]bool{found.root: true}
	for path := range found.changes {
		for ; !isSeen[path]; path = filepath.Dir(path) {
			isSeen[path] = true
			then, isChange := found.changes[path]
			switch {
			case found.folders[path] && !then.existed && (isChange || !found.isFolder(path)):
				c.pasts[path] = past{existed: true, mode: fs.ModeDir, isWhole: true}
			case !found.folders[path] && !isChange:
				c.pasts[path], added = past{}, append(added, path)
			}
		}
	}
	if added != nil {
		c.keepIgnored(found, added)
	}
}

// keepIgnored keeps a new folder that has what no commit holds, and a render may read: a chart's dependencies, or a file with a password.
func (c *Commit) keepIgnored(found *comparison, added []string) {
	ignored, _ := gitIgnored(found.root) // without an answer, the render will say what it lacks
	for path := range ignored {
		if !found.wasInTarget(path) {
			continue
		}
		for dir := filepath.Dir(path); slices.Contains(added, dir); dir = filepath.Dir(dir) {
			delete(c.pasts, dir)
		}
	}
}

func (c *comparison) isFolder(path string) bool {
	return c.today.entryAt(path).kind == Folder && !c.today.hasLink(c.root, path)
}

func (c *comparison) wasInTarget(path string) bool {
	for dir := filepath.Dir(path); IsBelow(c.root, dir) && dir != path; path, dir = dir, filepath.Dir(dir) {
		for _, name := range []string{"Chart.yaml", "kustomization.yaml", "kustomization.yml", "Kustomization"} {
			then, isChange := c.changes[join(dir, name)]
			if then.existed || !isChange && c.today.entryAt(join(dir, name)).kind != Nothing {
				return true
			}
		}
	}
	return false
}
