// Package cache keeps downloads and the results of dear work in the user's cache folder.
// Nothing depends on it: what is missing or damaged is fetched or worked out again.
package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kubetrue/kubetrue/internal/disk"
)

// The limits on the whole, and on one entry.
const (
	MaxSize  = 1 << 30
	MaxEntry = 256 << 20
)

// Dir gives the folder for one kind of entries, each of which is a file or a folder.
func Dir(name string) (string, error) {
	// Go heeds it on neither macOS nor Windows.
	if dir := os.Getenv("XDG_CACHE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "kubetrue", name), nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "kubetrue", name), err
}

func path(folder, key string) (string, error) {
	dir, err := Dir(folder)
	return filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(key)))), err
}

// Read gives nil if there is no entry.
func Read(folder, key string) (data []byte, age time.Duration) {
	name, err := path(folder, key)
	if err != nil {
		return nil, 0
	}
	info, err := os.Stat(name)
	entry, _ := disk.Read(name, MaxEntry+sha256.Size) // one that cannot be read has no checksum
	if err != nil || len(entry) < sha256.Size {
		return nil, 0
	}
	data = entry[sha256.Size:]
	if sum := sha256.Sum256(data); !bytes.HasPrefix(entry, sum[:]) {
		return nil, 0
	}
	return data, time.Since(info.ModTime())
}

// Write stores an entry after its checksum, if it can.
func Write(folder, key string, data []byte) {
	name, err := path(folder, key)
	if err != nil {
		return
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return
	}
	sum := sha256.Sum256(data)
	_ = disk.Create(name, append(sum[:], data...), 0o600) // the next run downloads it again
}

// Remove drops an entry, if it can.
func Remove(folder, key string) {
	if name, err := path(folder, key); err == nil {
		_ = os.Remove(name) // mostly there is none
	}
}

// Trim drops the oldest entries until the rest are within a size.
func Trim(size int64) {
	if root, err := Dir(""); err == nil {
		trim(root, "*/*", size)
	}
}

func trim(root, pattern string, size int64) {
	// A small file takes a whole block.
	const block = 4 << 10
	type entry struct {
		path string
		size int64
		time time.Time
	}
	var entries []entry
	names, _ := fs.Glob(os.DirFS(root), pattern) // the pattern is valid
	for _, name := range names {
		path := filepath.Join(root, name)
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		own := info.Size()
		if info.IsDir() {
			own = SizeOf(path)
		}
		entries = append(entries, entry{path, max(own, block), info.ModTime()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.time.Compare(a.time) })
	for _, e := range entries {
		size -= e.size
		if size < 0 {
			_ = os.RemoveAll(e.path) // the next run tries again
		}
	}
}

// SizeOf adds up the files at a path, and below it.
func SizeOf(path string) (size int64) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error { // another run may be trimming too
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return nil
	})
	return size
}
