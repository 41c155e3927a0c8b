package execute

import (
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// fileSystem has the files of a request, and no others. A build calls only the methods below.
type fileSystem struct {
	filesys.FileSystem
	Request
	dirs map[string]bool
}

func newFileSystem(request Request) *fileSystem {
	f := &fileSystem{FileSystem: filesys.MakeFsInMemory(), Request: request, dirs: map[string]bool{}}
	for path := range request.Files {
		for dir := filepath.Dir(path); !f.dirs[dir]; dir = filepath.Dir(dir) {
			f.dirs[dir] = true
		}
	}
	return f
}

func (f *fileSystem) resolve(path string) string {
	path = filepath.Clean(path)
	if target, isLink := f.Links[path]; isLink {
		return target
	}
	return path
}

func (f *fileSystem) IsDir(path string) bool { return f.dirs[f.resolve(path)] }

func (f *fileSystem) Exists(path string) bool {
	_, isFile := f.Files[f.resolve(path)]
	return isFile || f.IsDir(path)
}

func (f *fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	path = f.resolve(path)
	switch {
	case f.dirs[path]:
		return filesys.ConfirmedDir(path), "", nil
	case f.Exists(path):
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	return "", "", &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
}

func (f *fileSystem) ReadFile(path string) ([]byte, error) {
	text, isFile := f.Files[f.resolve(path)]
	if !isFile {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return []byte(text), nil
}
