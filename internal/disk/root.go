package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kubetrue/kubetrue/internal/parallel"
)

// ErrOutside is the error for a path that a link or a ".." takes out of its repository.
var ErrOutside = errors.New("it leads out of the repository")

// borders keeps reading within repositories.
type borders struct {
	// admitted has the paths that are read wherever they lead.
	admitted parallel.Set[string]
	// roots is by folder.
	roots parallel.Memo[string, *os.Root]
}

// Admit takes a path that the user has named, or a download, which is read wherever it leads. It bounds what lies below it.
func (b *borders) Admit(abs string) {
	if isNew := b.admitted.Add(abs); isNew {
		b.roots.Forget(abs)
	}
}

// AdmitNamed admits the repository of a path, and the path itself if a link takes it out of that.
func (b *borders) AdmitNamed(abs string) {
	if repository := RepositoryOf(abs); repository != "" {
		b.Admit(repository)
	}
	for path := abs; !holds(b.rootOf(filepath.Dir(path)), path); path = filepath.Dir(path) {
		b.Admit(path)
	}
}

// rootOf gives the repository around a folder, or nil. The garbage collector closes it.
func (b *borders) rootOf(dir string) *os.Root {
	return b.roots.Value(dir, func() *os.Root {
		var root *os.Root
		if parent := filepath.Dir(dir); parent != dir && !b.admitted.Has(dir) {
			root = b.rootOf(parent)
		}
		// A link may lead to another repository, which is no part of this one.
		if b.admitted.Has(dir) || Exists(join(dir, ".git")) && holds(root, dir) {
			root, _ = os.OpenRoot(dir) // nothing can be read in a closed folder
		}
		return root
	})
}

func holds(root *os.Root, path string) bool {
	if root == nil {
		return true
	}
	_, err := within(root, path, root.Stat)
	return !errors.Is(err, ErrOutside)
}

func (b *borders) open(path string) (*os.File, error) {
	root := b.rootOf(filepath.Dir(path))
	if root == nil || b.admitted.Has(path) {
		return os.OpenFile(path, withoutWaiting, 0)
	}
	return within(root, path, func(name string) (*os.File, error) { return root.OpenFile(name, withoutWaiting, 0) })
}

// within calls a method of a root for an absolute path.
func within[T any](root *os.Root, path string, call func(name string) (T, error)) (T, error) {
	name, _ := filepath.Rel(root.Name(), path) // the call refuses an empty name
	result, err := call(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// A root also refuses an absolute link into itself.
		name, _ = filepath.Rel(RealPath(root.Name()), RealPath(path))
		if !filepath.IsLocal(name) {
			return result, &fs.PathError{Op: "open", Path: path, Err: ErrOutside}
		}
		result, err = call(name)
	}
	if failure, failed := errors.AsType[*fs.PathError](err); failed {
		failure.Op, failure.Path = "open", path
	}
	return result, err
}
