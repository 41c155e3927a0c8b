package disk

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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

// smallFile is the size from which a file is streamed.
const smallFile = 256 << 10

var readBuffers = sync.Pool{New: func() any { return new([smallFile]byte) }}

// Content is the bytes of a file: in memory if they are few, else in the open file or a spool.
type Content struct {
	// data lies in buffer.
	data   []byte
	buffer *[smallFile]byte
	file   *os.File
	info   fs.FileInfo
	spool  *Spool
}

// Open reads a file. A pipe can be opened only once.
func (f *FS) Open(file File) (c Content, err error) {
	switch {
	case f.IsUnsaved(file.Abs):
		return Content{spool: f.unsaved[file.Abs]}, nil
	case file.Pipe:
		return drain(file.Path)
	}
	c.buffer = readBuffers.Get().(*[smallFile]byte)
	c.data, err = readStart(file.Path, c.buffer[:])
	if err != nil || len(c.data) < smallFile {
		return c, err
	}
	c.file, err = os.Open(file.Path)
	if err == nil {
		c.info, err = c.file.Stat()
	}
	return c, err
}

// Content gives what is in the spool.
func (s *Spool) Content() Content { return Content{spool: s} }

func drain(path string) (Content, error) {
	pipe, err := os.Open(path)
	if err != nil {
		return Content{}, err
	}
	defer pipe.Close() //nolint:errcheck // it was only read
	c := Content{spool: new(Spool)}
	_, err = io.Copy(c.spool, pipe)
	return c, err
}

// Reader starts from the beginning each time.
func (c Content) Reader() io.Reader {
	switch {
	case c.file != nil:
		return io.NewSectionReader(c.file, 0, c.info.Size())
	case c.spool != nil:
		return c.spool.Reader()
	}
	return bytes.NewReader(c.data)
}

// IsSmall reports whether the content is that of a small file.
func (c Content) IsSmall() bool { return c.file == nil && c.spool == nil }

// Close ends the use of a file's content. That of a pipe or of unsaved text stays.
func (c Content) Close() {
	if c.buffer != nil {
		readBuffers.Put(c.buffer)
	}
	if c.file != nil {
		_ = c.file.Close() // it was only read
	}
}

// Rewrite replaces the file that the content came from, unless somebody else has written to it since.
func (c Content) Rewrite(path string, with *Spool) error {
	// A file that another run has just given the same repair is as good as unchanged.
	unchanged := Holds(c.data, with.memory)
	if c.file != nil {
		unchanged = StillIs(c.info)
	}
	return Replace(path, with.Reader(), unchanged)
}
