package cli

import (
	"bytes"
	"io"
	"io/fs"
	"os"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// input is one file or pipe, and what came of it.
type input struct {
	disk.File
	engine *engine.Engine
	// spool has what was read of a pipe.
	spool *disk.Spool
	crds  [][]byte

	done    bool
	result  engine.Result
	diff    string
	objects []objectFile
	err     error
}

// content is the bytes of an input: in memory if they are few, else in a file or a spool.
type content struct {
	data  []byte
	file  *os.File
	info  fs.FileInfo
	spool *disk.Spool
}

func (in *input) open(buffer []byte) (c content, err error) {
	if in.Pipe {
		err = in.drain()
		return content{spool: in.spool}, err
	}
	if c.data, err = disk.ReadStart(in.Path, buffer); err != nil || len(c.data) < len(buffer) {
		return c, err
	}
	if c.file, err = os.Open(in.Path); err == nil {
		c.info, err = c.file.Stat()
	}
	return c, err
}

func (in *input) drain() (err error) {
	if in.spool != nil {
		return nil
	}
	pipe := os.Stdin
	if in.spool = new(disk.Spool); in.Path != stdinName {
		if pipe, err = os.Open(in.Path); err != nil {
			return err
		}
		defer pipe.Close() //nolint:errcheck // it was only read
	}
	return in.spool.Take(pipe)
}

func (c content) isLarge() bool { return c.file != nil || c.spool != nil }

// reader starts from the beginning each time.
func (c content) reader() io.Reader {
	switch {
	case c.file != nil:
		return io.NewSectionReader(c.file, 0, c.info.Size())
	case c.spool != nil:
		return c.spool.Reader()
	}
	return bytes.NewReader(c.data)
}

// mayHold searches the raw bytes, which is much faster than cutting them into documents.
// Large content is read through the buffer.
func (c content) mayHold(word, buffer []byte) bool {
	if !c.isLarge() {
		return bytes.Contains(c.data, word) || syntax.DetectEncoding(c.data) != syntax.UTF8
	}
	for r, kept := c.reader(), 0; ; kept = copy(buffer, buffer[len(buffer)-len(word):]) {
		count, err := io.ReadFull(r, buffer[kept:])
		if found := (content{data: buffer[:kept+count]}).mayHold(word, nil); found || err != nil {
			return found // a failure to read comes again in the check
		}
	}
}

func (c content) close() {
	if c.file != nil {
		_ = c.file.Close() // it was only read
	}
}
