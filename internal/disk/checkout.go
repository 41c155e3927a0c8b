package disk

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/interrupt"
)

// checkout writes the files of a commit into a folder.
type checkout struct {
	// repository is the working tree of today.
	repository string
	folder     *os.Root
}

// treeEntry is a line of `git ls-tree --long`.
type treeEntry struct {
	mode, id, path string
	size           int64
}

func (c checkout) write(commit string) error {
	entries, err := c.list(commit)
	if err != nil {
		return err
	}
	var blobs []treeEntry
	for _, e := range entries {
		if e.mode == submoduleMode {
			c.writeSubmodule(e)
		} else {
			blobs = append(blobs, e)
		}
	}
	return c.writeBlobs(blobs)
}

// writeSubmodule leaves out one that was never fetched. A render that needs it will say so.
func (c checkout) writeSubmodule(e treeEntry) {
	repository := filepath.Join(c.repository, e.path)
	if !Exists(filepath.Join(repository, ".git")) || c.folder.MkdirAll(e.path, 0o700) != nil {
		return
	}
	if folder, err := c.folder.OpenRoot(e.path); err == nil {
		_ = checkout{repository, folder}.write(e.id)
		_ = folder.Close()
	}
}

func (c checkout) list(commit string) (entries []treeEntry, err error) {
	out, err := askGit(c.repository, "ls-tree", "-r", "-z", "--long", commit)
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

func (c checkout) writeBlobs(blobs []treeEntry) error {
	var ids strings.Builder
	for _, blob := range blobs {
		ids.WriteString(blob.id + "\n")
	}
	ctx, cancel := context.WithCancel(interrupt.Context())
	git := gitCommand(ctx, c.repository, "cat-file", "--batch", "--buffer")
	git.Stdin = strings.NewReader(ids.String())
	pipe, err := git.StdoutPipe()
	if err == nil {
		err = git.Start()
	}
	defer git.Wait() //nolint:errcheck // what it failed to give is missed below
	defer cancel()

	contents := bufio.NewReader(pipe)
	for i := 0; err == nil && i < len(blobs); i++ {
		err = c.writeBlob(blobs[i], contents)
	}
	return err
}

func (c checkout) writeBlob(blob treeEntry, contents *bufio.Reader) error {
	head, err := contents.ReadString('\n')
	if err != nil || !strings.Contains(head, " blob ") {
		return errors.New("git lacks " + blob.path)
	}
	data := make([]byte, blob.size+1) // a line break follows
	if _, err := io.ReadFull(contents, data); err != nil {
		return err
	}
	data = data[:blob.size]

	if err := c.folder.MkdirAll(filepath.Dir(blob.path), 0o700); err != nil {
		return err
	}
	if blob.mode == linkMode {
		return c.folder.Symlink(string(data), blob.path)
	}
	return c.folder.WriteFile(blob.path, c.withTodaysLineEnds(blob, data), 0o600)
}

// withTodaysLineEnds keeps git's conversion to CRLF from counting as a change.
func (c checkout) withTodaysLineEnds(blob treeEntry, data []byte) []byte {
	path := filepath.Join(c.repository, blob.path)
	if info, err := os.Stat(path); err != nil || info.Size() <= blob.size {
		return data
	}
	today, _ := Read(path, maxExported) // what cannot be read is not the same
	if len(today) > 0 && bytes.Equal(bytes.ReplaceAll(today, []byte("\r\n"), []byte("\n")), data) {
		return today
	}
	return data
}
