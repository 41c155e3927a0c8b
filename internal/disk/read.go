package disk

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Limits on the files that are read whole.
const (
	// MaxSettings is for settings, kustomizations and .gitignore files.
	MaxSettings = 4 << 20
	// MaxSchemas is for a schema, or a file of CRDs.
	MaxSchemas = 128 << 20
)

// Read gives a regular file of a bounded size. A repository's link may lead to a device or a FIFO.
func Read(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is no regular file", path)
	case info.Size() > limit:
		return nil, tooLarge(path, limit)
	}
	data, err := readStart(path, make([]byte, info.Size()+1))
	if hasGrown := int64(len(data)) > info.Size(); hasGrown {
		return ReadNamed(path, limit)
	}
	return data, err
}

// ReadNamed is Read for a path on the command line, which may be a pipe such as <(helm show crds .).
func ReadNamed(path string, limit int64) ([]byte, error) {
	// A FIFO that nobody writes to then reads as empty, and does not block.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(path, limit)
	}
	if err == nil && len(data) == 0 && isPipe(file) {
		return nil, fmt.Errorf("%s is a pipe that nothing was written to", path)
	}
	return data, err
}

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func tooLarge(path string, limit int64) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
}

// readOptional gives nothing for a file that cannot be read.
func readOptional(path string) []byte {
	data, _ := Read(path, MaxSettings)
	return data
}

// isEndless reports whether a file is a device such as /dev/zero. A terminal ends when its user says so.
func isEndless(info fs.FileInfo) bool {
	if info.Mode()&fs.ModeDevice == 0 {
		return false
	}
	stdin, _ := os.Stdin.Stat()
	null, _ := os.Stat(os.DevNull)
	return !os.SameFile(info, stdin) && !os.SameFile(info, null)
}

// IsLink reports whether a path is a symbolic link itself.
func IsLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// Text gives a file as UTF-8. It gives "" for one that is not there, or is no text.
func Text(path string) string {
	data, _ := Read(path, MaxSchemas)
	text, _, _ := syntax.Decode(data)
	return text
}
