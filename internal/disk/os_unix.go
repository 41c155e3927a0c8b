//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// readStart fills buffer from a regular file, as far as that goes. It makes
// three system calls, where os.ReadFile makes ten, which cost more than the check.
func readStart(path string, buffer []byte) ([]byte, error) {
	fd, err := retry(func() (int, error) {
		return syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer syscall.Close(fd) //nolint:errcheck // it was only read
	for size := 0; ; {
		count, err := retry(func() (int, error) { return syscall.Read(fd, buffer[size:]) })
		if err != nil {
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		}
		// Some file systems stop at the end of a block. Anywhere else, a short read is the end.
		size += count
		if count == 0 || size%512 != 0 || size == len(buffer) {
			return buffer[:size], nil
		}
	}
}

func retry(call func() (int, error)) (int, error) {
	for {
		if result, err := call(); !errors.Is(err, syscall.EINTR) {
			return result, err
		}
	}
}

// statusOf follows no link.
func statusOf(path string) (s status) {
	var info unix.Stat_t
	if _, err := retry(func() (int, error) { return 0, unix.Lstat(path, &info) }); err != nil {
		return s
	}
	s = status{exists: true, stamp: stamp{size: info.Size, modified: time.Unix(info.Mtim.Unix()), changed: time.Unix(info.Ctim.Unix())}}
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		s.mode = fs.ModeDir
	case unix.S_IFLNK:
		s.mode = fs.ModeSymlink
	default:
		s.mode = fs.ModeIrregular
	}
	return s
}

// IsOwn reports whether a file belongs to the user.
func IsOwn(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

func keepOwner(file *os.File, original fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	want, have := original.Sys().(*syscall.Stat_t), info.Sys().(*syscall.Stat_t)
	if want.Uid == have.Uid && want.Gid == have.Gid {
		return nil
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}

// whileLocked closes the file. The lock keeps another run from coming between the test and the rename.
func whileLocked(file *os.File, unchanged func() bool, rename func() error) error {
	defer file.Close()                                 //nolint:errcheck // it was only read
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) // not every file system has locks
	if !unchanged() {
		return ErrChanged
	}
	return rename()
}
