package disk

import (
	"bufio"
	"context"
	"crypto/sha1" //nolint:gosec // it is how git names a file's bytes
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"strings"

	"github.com/kubetrue/kubetrue/internal/interrupt"
)

// maxBlob is above the limits of all that reads a file for a render.
const maxBlob = 64 << 20

// readBlobs gives the bytes that the commit has for each record, or nil for those past the limit.
func readBlobs(repository string, records []record) ([][]byte, error) {
	if len(records) == 0 {
		return nil, nil
	}
	var ids strings.Builder
	for _, r := range records {
		ids.WriteString(r.commit.id + "\n")
	}
	release := interrupt.Hold()
	defer release()
	ctx, cancel := context.WithCancel(interrupt.Context())
	git := gitCommand(ctx, repository, "cat-file", "--batch", "--buffer")
	git.Stdin = strings.NewReader(ids.String())
	pipe, err := git.StdoutPipe()
	if err == nil {
		err = git.Start()
	}
	defer git.Wait() //nolint:errcheck // what it failed to give is missed below
	defer cancel()

	contents, blobs := bufio.NewReader(pipe), make([][]byte, len(records))
	for i := 0; err == nil && i < len(records); i++ {
		blobs[i], err = nextBlob(contents, records[i].name)
	}
	return blobs, err
}

func nextBlob(contents *bufio.Reader, name string) ([]byte, error) {
	head, err := contents.ReadString('\n')
	_, length, isBlob := strings.Cut(strings.TrimSpace(head), " blob ")
	if err != nil || !isBlob {
		return nil, errors.New("git lacks " + name + "; a partial clone must fetch it first")
	}
	size := numberOf(length)
	if size > maxBlob {
		_, err := io.CopyN(io.Discard, contents, size+1)
		return nil, err
	}
	data := make([]byte, size+1) // a line break follows
	_, err = io.ReadFull(contents, data)
	return data[:size], err
}

// hasID reports whether git would give a file's bytes, as they are, that name.
func hasID(path string, size int64, id string) bool {
	digest := sha1.New() //nolint:gosec // as above
	if len(id) == 2*sha256.Size {
		digest = sha256.New()
	}
	_, _ = fmt.Fprintf(digest, "blob %d\x00", size) // a hash takes all
	return sumOf(path, digest) == id
}

// sumOf gives "" for a file that cannot be read.
func sumOf(path string, digest hash.Hash) string {
	buffer := readBuffers.Get().(*[smallFile]byte)
	defer readBuffers.Put(buffer)
	data, err := readStart(path, buffer[:])
	if len(data) < smallFile {
		digest.Write(data)
	} else {
		err = copyFile(digest, path)
	}
	if err != nil {
		return ""
	}
	return hex.EncodeToString(digest.Sum(nil))
}

func copyFile(to io.Writer, path string) error {
	file, err := os.OpenFile(path, withoutWaiting, 0)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	_, err = io.Copy(to, file)
	return err
}
