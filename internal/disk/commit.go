package disk

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Commit is a repository as it once was, in a temporary folder.
type Commit struct {
	// Root is that of the repository, and Copy is the same in the temporary folder.
	Root, Copy string
}

// maxExported is above the limits of all that reads a file for a render.
const maxExported = 64 << 20

// Export copies the files of a commit. It runs no filter and no hook, and leaves the repository as it is.
func Export(root, ref string) (*Commit, error) {
	id, err := resolve(root, ref)
	if err != nil {
		return nil, err
	}
	temporary, err := os.MkdirTemp("", "kubetrue-")
	if err != nil {
		return nil, err
	}
	c := &Commit{Root: root, Copy: filepath.Join(temporary, filepath.Base(root))}
	if err := c.fill(id); err != nil {
		c.Remove()
		return nil, fmt.Errorf("cannot read the files of %s: %w; a partial clone must fetch them first", ref, err)
	}
	return c, nil
}

// Remove deletes the copy.
func (c *Commit) Remove() {
	_ = os.RemoveAll(filepath.Dir(c.Copy)) // at worst a temporary folder stays
}

// Then gives the path in the copy for one of today. What lies outside the repository is the same in both.
func (c *Commit) Then(path string) string { return rebase(path, c.Root, c.Copy) }

// Now is the reverse of Then.
func (c *Commit) Now(path string) string { return rebase(path, c.Copy, c.Root) }

func rebase(path, from, to string) string {
	if !Contains(from, path) {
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

// treeEntry is a line of `git ls-tree --long`.
type treeEntry struct {
	mode, id, path string
	size           int64
}

const linkMode, submoduleMode = "120000", "160000"

func (c *Commit) fill(id string) error {
	entries, err := c.list(id)
	if err != nil {
		return err
	}
	if err := os.Mkdir(c.Copy, 0o700); err != nil {
		return err
	}
	// Through a Root, neither a path nor a link in the commit can lead a write elsewhere.
	folder, err := os.OpenRoot(c.Copy)
	if err != nil {
		return err
	}
	defer folder.Close() //nolint:errcheck // it holds no data

	blobs := slices.DeleteFunc(slices.Clone(entries), func(e treeEntry) bool { return e.mode == submoduleMode })
	if err := c.writeBlobs(folder, blobs); err != nil {
		return err
	}
	c.borrow(folder, entries)

	// Flux's and Argo CD's paths count from the root, and their URLs are held against the remotes.
	gitDir, err := askGit(c.Root, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return causeOf(err)
	}
	return folder.WriteFile(".git", append([]byte("gitdir: "), gitDir...), 0o600)
}

func (c *Commit) list(id string) (entries []treeEntry, err error) {
	out, err := askGit(c.Root, "ls-tree", "-r", "-z", "--long", id)
	if err != nil {
		return nil, causeOf(err)
	}
	isGitDir := func(step string) bool { return strings.EqualFold(step, ".git") }
	for line := range strings.SplitSeq(string(out), "\x00") {
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		if len(fields) != 4 || slices.ContainsFunc(strings.Split(path, "/"), isGitDir) {
			continue
		}
		size, _ := strconv.ParseInt(fields[3], 10, 64) // a submodule has none
		if size <= maxExported {
			entries = append(entries, treeEntry{mode: fields[0], id: fields[2], path: filepath.FromSlash(path), size: size})
		}
	}
	return entries, nil
}

func (c *Commit) writeBlobs(folder *os.Root, blobs []treeEntry) error {
	var ids strings.Builder
	for _, blob := range blobs {
		ids.WriteString(blob.id + "\n")
	}
	ctx, cancel := context.WithCancel(context.Background())
	git := gitCommand(ctx, c.Root, "cat-file", "--batch", "--buffer")
	git.Stdin = strings.NewReader(ids.String())
	pipe, err := git.StdoutPipe()
	if err == nil {
		err = git.Start()
	}
	defer git.Wait() //nolint:errcheck // what it failed to give is missed below
	defer cancel()

	contents := bufio.NewReader(pipe)
	for i := 0; err == nil && i < len(blobs); i++ {
		err = writeBlob(folder, blobs[i], contents)
	}
	return err
}

func writeBlob(folder *os.Root, blob treeEntry, contents *bufio.Reader) error {
	head, err := contents.ReadString('\n')
	if err != nil || !strings.Contains(head, " blob ") {
		return errors.New("git lacks " + blob.path)
	}
	data := make([]byte, blob.size+1) // a line break follows
	if _, err := io.ReadFull(contents, data); err != nil {
		return err
	}
	data = data[:blob.size]

	if err := folder.MkdirAll(filepath.Dir(blob.path), 0o700); err != nil {
		return err
	}
	if blob.mode == linkMode {
		return folder.Symlink(string(data), blob.path)
	}
	return folder.WriteFile(blob.path, data, 0o600)
}

// borrow links to today's copy of what no commit holds: submodules, and the dependencies that Helm has downloaded.
func (c *Commit) borrow(folder *os.Root, entries []treeEntry) {
	for _, e := range entries {
		path := e.path
		if filepath.Base(path) == "Chart.yaml" {
			path = filepath.Join(filepath.Dir(path), "charts")
		} else if e.mode != submoduleMode {
			continue
		}
		// Where this fails, the commit has its own, or a render will say what it lacks.
		if today := filepath.Join(c.Root, path); Exists(today) && folder.MkdirAll(filepath.Dir(path), 0o700) == nil {
			_ = folder.Symlink(today, path)
		}
	}
}
