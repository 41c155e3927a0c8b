package disk

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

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
	// tree is where a file comes from.
	tree *tree
}

// Open reads a file. A pipe can be opened only once.
func (s *Snapshot) Open(file File) (c Content, err error) {
	switch {
	case s.IsUnsaved(file.Abs):
		return Content{spool: s.laid[file.Abs]}, nil
	case file.Pipe:
		return drain(file.Path)
	}
	if to, isChanged := s.changed(file.Path); isChanged {
		data, err := to.read(file.Path, MaxSchemas)
		return InMemory(data).Content(), err
	}
	c.tree, c.buffer = s.tree, readBuffers.Get().(*[smallFile]byte)
	c.data, err = readStart(file.Path, c.buffer[:])
	if err != nil || len(c.data) < smallFile {
		s.noteContent(file.Abs, c.data, err)
		return c, err
	}
	c.file, err = os.Open(file.Path)
	if err == nil {
		c.info, err = c.file.Stat()
	}
	if err == nil {
		s.noteStream(file.Abs, c.Reader())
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
	return c.tree.Replace(path, with.Reader(), unchanged)
}

// Replace is for a file of the snapshot. A commit that reads the file from the working tree goes on seeing the old bytes.
func (t *tree) Replace(path string, content io.Reader, unchanged func(*os.File) bool) error {
	if t != nil && t.replaced != nil {
		abs, _ := filepath.Abs(path) // the run has had its folder
		if data, err := Read(path, maxBlob); err == nil {
			t.replaced.LoadOrStore(RealPath(abs), data)
		}
	}
	return Replace(path, content, unchanged)
}
