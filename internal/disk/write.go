package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pkg/xattr"

	"github.com/kubetrue/kubetrue/internal/interrupt"
)

// ErrChanged is the error for a file that somebody else wrote to after it was read.
var ErrChanged = errors.New("it changed while it was being repaired")

// Create puts a whole file at a path, or nothing. It replaces a link there, and does not follow it.
func Create(path string, data []byte, mode fs.FileMode) error {
	return swap(path, func(temporary *os.File) error {
		_, err := temporary.Write(data)
		return errors.Join(err, temporary.Chmod(mode))
	}, os.Rename)
}

// Replace puts new content in a file, all or nothing, and keeps its mode, its owner,
// its extended attributes and the links to it. Unchanged tells whether it still has what was read.
func Replace(path string, content io.Reader, unchanged func(*os.File) bool) error {
	err := replace(RealPath(path), content, unchanged)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // its path is the temporary one
	}
	if err != nil {
		return fmt.Errorf("%s is left as it was: %w", path, err)
	}
	return nil
}

func replace(path string, content io.Reader, unchanged func(*os.File) bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	fill := func(temporary *os.File) error {
		if _, err := io.Copy(temporary, content); err != nil {
			return err
		}
		if err := keepOwner(temporary, info); err != nil {
			return errors.New("its owner could not be kept")
		}
		if err := keepAttributes(temporary, path); err != nil {
			return errors.New("its extended attributes could not be kept")
		}
		return errors.Join(temporary.Chmod(info.Mode()), temporary.Sync())
	}
	rename := func(temporary, path string) error {
		// A rename needs no right to the file itself, so this is where that is tested.
		current, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		return whileLocked(current, func() bool { return unchanged(current) }, func() error { return os.Rename(temporary, path) })
	}
	return swap(path, fill, rename)
}

// keepAttributes copies the extended attributes, which hold ACLs and SELinux labels too.
func keepAttributes(file *os.File, original string) error {
	names, _ := xattr.List(original) // not every file system has them
	for _, name := range names {
		want, err := xattr.Get(original, name)
		if err != nil {
			return err
		}
		// Setting a label may be forbidden even where it is the same.
		if have, err := xattr.FGet(file, name); err == nil && bytes.Equal(have, want) {
			continue
		}
		if err := xattr.FSet(file, name, want); err != nil {
			return err
		}
	}
	return nil
}

func swap(path string, fill func(*os.File) error, rename func(from, to string) error) error {
	release := interrupt.Hold()
	defer release()
	if err := interrupt.Context().Err(); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".kubetrue-*.tmp")
	if err != nil {
		return err
	}
	err = errors.Join(fill(temporary), temporary.Close())
	if err == nil {
		err = rename(temporary.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name()) // the first error is the one to tell
	}
	return err
}

// Holds gives the test that a file has exactly one of some contents.
func Holds(contents ...[]byte) func(*os.File) bool {
	return func(file *os.File) bool {
		data, err := io.ReadAll(file)
		return err == nil && slices.ContainsFunc(contents, func(content []byte) bool { return bytes.Equal(data, content) })
	}
}

// StillIs gives the test that a file has not been written to since it was looked at.
func StillIs(before fs.FileInfo) func(*os.File) bool {
	return func(file *os.File) bool {
		now, err := file.Stat()
		return err == nil && os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
	}
}
