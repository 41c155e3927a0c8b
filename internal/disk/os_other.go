//go:build !unix

package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// readStart fills buffer from a regular file, as far as that goes.
func readStart(path string, buffer []byte) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	size, err := io.ReadFull(file, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return buffer[:size], err
}

// statusOf follows no link.
func statusOf(path string) status {
	info, err := os.Lstat(path)
	if err != nil {
		return status{}
	}
	return status{exists: true, mode: info.Mode().Type(), stamp: stamp{size: info.Size(), modified: info.ModTime()}}
}

// IsOwn leaves the question to the folder's access rules.
func IsOwn(fs.FileInfo) bool { return true }

func keepOwner(*os.File, fs.FileInfo) error { return nil }

// whileLocked closes the file first, since Windows cannot replace an open one.
func whileLocked(file *os.File, unchanged func() bool, rename func() error) error {
	same := unchanged()
	if err := file.Close(); err != nil {
		return err
	}
	if !same {
		return ErrChanged
	}
	return rename()
}
