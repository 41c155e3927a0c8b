package disk

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// FS is the disk, with unsaved text laid over it. It follows no link out of a repository, so no caller has to mind that.
// The zero value is ready. It is safe for concurrent use once the text is laid.
type FS struct {
	// unsaved is by absolute path.
	unsaved map[string]*Spool
	// admitted has the paths that are read wherever they lead.
	admitted parallel.Set[string]
	// roots is by folder.
	roots parallel.Memo[string, *os.Root]
}

// Lay puts a text in the place of a file, which need not exist.
func (f *FS) Lay(abs string, text *Spool) {
	if f.unsaved == nil {
		f.unsaved = map[string]*Spool{}
	}
	f.unsaved[abs] = text
}

// IsUnsaved reports whether a text is laid over a path.
func (f *FS) IsUnsaved(abs string) bool { return f.unsaved[abs] != nil }

// Unsaved lists the paths that a text is laid over.
func (f *FS) Unsaved() []string { return slices.Collect(maps.Keys(f.unsaved)) }

// Read gives a regular file of a bounded size.
func (f *FS) Read(abs string, limit int64) ([]byte, error) {
	if text := f.unsaved[abs]; text != nil {
		return readSized(abs, text.Reader(), text.size, limit)
	}
	file, err := f.open(abs)
	if err != nil {
		return nil, err
	}
	return readRegular(abs, file, limit)
}

// Text gives a file as UTF-8. It gives "" for one that cannot be read, is past the limit, or is no text.
func (f *FS) Text(abs string, limit int64) string {
	data, _ := f.Read(abs, limit)
	text, _, _ := syntax.Decode(data)
	return text
}

func (f *FS) readDir(dir string) ([]fs.DirEntry, error) {
	if !f.Reaches(dir, dir) {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: ErrOutside}
	}
	return os.ReadDir(dir)
}

// List gives the files and folders in a folder, unsaved ones too, in the order of their names. A link counts as what it leads to.
func (f *FS) List(dir string) ([]fs.FileInfo, error) {
	entries, err := f.readDir(dir)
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
