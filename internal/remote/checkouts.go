package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/interrupt"
)

const checkoutFolder = "commits"

// checkouts are folders that are known by the digest of their files, so that any damage shows. The zero value is ready.
type checkouts struct {
	mutex sync.Mutex
	// intact has the folder of each digest that this run has verified.
	intact map[string]string
	// removals are for the folders that last only as long as the run.
	removals []func()
}

func (c *checkouts) folder(digest string) string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.intact[digest]
}

func (c *checkouts) check(digest []byte) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.has(string(digest)) {
		return errors.New("its checkout is damaged")
	}
	return nil
}

// has needs the mutex.
func (c *checkouts) has(digest string) bool {
	if c.intact[digest] != "" {
		return true
	}
	folder, err := cache.Dir(checkoutFolder)
	if err != nil || len(digest) != hex.EncodedLen(sha256.Size) {
		return false
	}
	home := filepath.Join(folder, digest)
	found, err := digestOf(home)
	if err != nil || found != digest {
		return false
	}
	c.remember(digest, home)
	return true
}

func (c *checkouts) remember(digest, dir string) {
	if c.intact == nil {
		c.intact = map[string]string{}
	}
	c.intact[digest] = dir
}

// add has a new folder filled, and gives its digest.
func (c *checkouts) add(fill func(dir string) error) (digest string, err error) {
	dir, isInCache, err := newFolder()
	if err != nil {
		return "", err
	}
	remove := func() { _ = os.RemoveAll(dir) } // at worst a temporary folder stays
	err = fill(dir)
	if err == nil {
		digest, err = digestOf(dir)
	}
	if err != nil {
		remove()
		return "", err
	}

	c.mutex.Lock()
	defer c.mutex.Unlock()
	home := filepath.Join(filepath.Dir(dir), digest)
	switch {
	case c.has(digest):
		remove()
	case isInCache && replace(home, dir) == nil:
		c.remember(digest, home)
	default:
		c.remember(digest, dir)
		c.removals = append(c.removals, interrupt.Defer(remove))
	}
	return digest, nil
}

func (c *checkouts) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, remove := range c.removals {
		remove()
	}
}

// newFolder makes one in the cache if it can, and else a temporary one.
func newFolder() (dir string, isInCache bool, err error) {
	folder, err := cache.Dir(checkoutFolder)
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err == nil {
		dir, err = os.MkdirTemp(folder, "new-")
	}
	if err == nil {
		return dir, true, nil
	}
	dir, err = os.MkdirTemp("", "kubetrue-")
	return dir, false, err
}

func replace(damaged, dir string) error {
	if err := os.RemoveAll(damaged); err != nil {
		return err
	}
	return os.Rename(dir, damaged)
}

// digestOf covers the name, the type and the content of all below a folder. It follows no link.
func digestOf(dir string) (string, error) {
	sum := sha256.New()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		content, err := contentOf(path, entry)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(sum, "%q %d %x\n", strings.TrimPrefix(path, dir), entry.Type(), sha256.Sum256(content))
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}

func contentOf(path string, entry fs.DirEntry) ([]byte, error) {
	switch entry.Type() {
	case fs.ModeDir:
		return nil, nil
	case fs.ModeSymlink:
		target, err := os.Readlink(path)
		return []byte(target), err
	}
	return disk.Read(path, cache.MaxEntry)
}
