package disk

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Limits on the files that are read whole.
const (
	// MaxSettings is for settings, kustomizations and .gitignore files.
	MaxSettings = 4 << 20
	// MaxSchemas is for a schema, or a file of CRDs.
	MaxSchemas = 128 << 20
)

// withoutWaiting opens a FIFO that nobody writes to as empty.
const withoutWaiting = os.O_RDONLY | syscall.O_NONBLOCK

// Read is Snapshot.Read for a file that is the user's or ours, and may lie anywhere.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, withoutWaiting, 0)
	if err != nil {
		return nil, err
	}
	return readRegular(path, file, limit)
}

// readRegular closes the file. A link may have led to a device or a FIFO.
func readRegular(path string, file *os.File, limit int64) ([]byte, error) {
	defer file.Close() //nolint:errcheck // it was only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is no regular file", path)
	}
	return readSized(path, file, info.Size(), limit)
}

// readSized allows for a file that has grown since its size was taken.
func readSized(path string, r io.Reader, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, tooLarge(path, limit)
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	size, err := data.ReadFrom(io.LimitReader(r, limit+1))
	if size > limit {
		return nil, tooLarge(path, limit)
	}
	return data.Bytes(), err
}

// ReadNamed is Read for a path on the command line, which may be a pipe such as <(helm show crds .).
func (s *Snapshot) ReadNamed(path string, limit int64) ([]byte, error) {
	if to, isChanged := s.changed(path); isChanged {
		if abs := Absolute(s.commit.workDir, path); s.IsUnsaved(abs) {
			return s.Read(abs, limit)
		}
		return to.read(path, limit)
	}
	file, err := os.OpenFile(path, withoutWaiting, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	data, err := readSized(path, file, 0, limit)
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
