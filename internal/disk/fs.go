package disk

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// FS is the disk, with unsaved text laid over it. The zero value has none.
// It is safe for concurrent use once the text is laid.
type FS struct {
	// unsaved is by absolute path.
	unsaved map[string]*Spool
}

// Lay puts a text in the place of a file, which need not exist.
func (f *FS) Lay(abs string, text *Spool) {
	if f.unsaved == nil {
		f.unsaved = map[string]*Spool{}
	}
	f.unsaved[abs] = text
}

// IsUnsaved reports whether a text is laid over a path.
func (f *FS) IsUnsaved(abs string) bool { return f != nil && f.unsaved[abs] != nil }

// Unsaved lists the paths that a text is laid over.
func (f *FS) Unsaved() []string { return slices.Collect(maps.Keys(f.unsaved)) }

// Read is the package's Read, with the unsaved text.
func (f *FS) Read(abs string, limit int64) ([]byte, error) {
	text := f.unsaved[abs]
	switch {
	case text == nil:
		return Read(abs, limit)
	case text.size > limit:
		return nil, tooLarge(abs, limit)
	}
	return io.ReadAll(text.Reader())
}

// List gives the files and folders in a folder, unsaved ones too, in the order of their names. It follows links.
func (f *FS) List(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	var listed []fs.FileInfo
	for _, entry := range entries {
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			if info, err := os.Stat(join(dir, entry.Name())); err == nil {
				mode = info.Mode()
			}
		}
		if mode.IsDir() || mode.IsRegular() {
			listed = append(listed, name{entry.Name(), mode.Type()})
		}
	}
	for path := range f.unsaved {
		rest, isBelow := strings.CutPrefix(path, join(dir, ""))
		first, _, isDeeper := strings.Cut(rest, string(filepath.Separator))
		isListed := slices.ContainsFunc(listed, func(info fs.FileInfo) bool { return info.Name() == first })
		if !isBelow || isListed {
			continue
		}
		entry := name{name: first}
		if isDeeper {
			entry.mode = fs.ModeDir
		}
		listed, err = append(listed, entry), nil
	}
	slices.SortFunc(listed, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return listed, err
}

// name is as much of a FileInfo as a folder's listing gives without a call for each file.
type name struct {
	name string
	mode fs.FileMode
}

func (n name) Name() string       { return n.name }
func (n name) Mode() fs.FileMode  { return n.mode }
func (n name) IsDir() bool        { return n.mode.IsDir() }
func (n name) Size() int64        { return 0 }
func (n name) ModTime() time.Time { return time.Time{} }
func (n name) Sys() any           { return nil }
