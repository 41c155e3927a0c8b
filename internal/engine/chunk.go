package engine

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"math/bits"
	"sync"
	"testing"
	"unsafe"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// chunkSize is large enough to hide the cost of a goroutine, and small enough to stay in the cache.
const chunkSize = 128 << 10

// buffers lets a run make almost no garbage. Each pool has those of twice the size as the one before, for large documents.
var buffers [7]sync.Pool

// bufferFor gives an empty one with at least that room.
func bufferFor(size int) []byte {
	class := bits.Len(uint(max(size-1, 0) / chunkSize))
	if class >= len(buffers) {
		return make([]byte, 0, size)
	}
	if start, isUsed := buffers[class].Get().(*byte); isUsed {
		return unsafe.Slice(start, chunkSize<<class)[:0]
	}
	return make([]byte, 0, chunkSize<<class)
}

// recycle ends the life of a buffer's text, and of every string that was cut from it.
func recycle(buffer []byte) {
	class := bits.Len(uint(cap(buffer)/chunkSize)) - 1
	if class < 0 || class >= len(buffers) || cap(buffer) != chunkSize<<class {
		return
	}
	// A string that should have been cloned then shows at once, and not once in a while.
	if testing.Testing() {
		for i := range buffer {
			buffer[i] = '?'
		}
	}
	buffers[class].Put(unsafe.SliceData(buffer))
}

// chunk is some whole documents of an input.
type chunk struct {
	// text lies in buffer.
	text     string
	buffer   []byte
	pieces   []syntax.Piece
	encoding syntax.Encoding
	// follows is set on all but an input's first chunk, and last on its last.
	follows, last bool
}

func (c chunk) bytes() []byte { return c.buffer[:len(c.text)] }

func (c chunk) recycle() { recycle(c.buffer) }

// documents yields the text of each document, with its piece.
func (c chunk) documents() iter.Seq2[string, syntax.Piece] {
	return func(yield func(string, syntax.Piece) bool) {
		rest := c.text
		for _, piece := range c.pieces {
			if !yield(rest[:piece.Size], piece) {
				return
			}
			rest = rest[piece.Whole:]
		}
	}
}

// cut takes the whole documents from the start of text.
func cut(splitter *syntax.Splitter, text string, atEOF bool) (c chunk, rest string) {
	const usualSize = 512
	rest, c.pieces = text, make([]syntax.Piece, 0, min(len(text), chunkSize)/usualSize+1)
	for {
		piece, ok := splitter.Next(rest, atEOF)
		if !ok {
			c.text = text[:len(text)-len(rest)]
			return c, rest
		}
		c.pieces = append(c.pieces, piece)
		rest = rest[piece.Whole:]
	}
}

// chunkReader cuts a stream between its documents.
type chunkReader struct {
	reader   io.Reader
	splitter syntax.Splitter
	encoding syntax.Encoding
	// pending is decoded and not yet handed out, and raw is not yet decoded.
	pending, raw            []byte
	started, follows, atEOF bool
}

// next fails with io.EOF at the end, and with a *syntax.Error where the rest of the input cannot be cut.
func (s *chunkReader) next() (chunk, error) {
	for !s.atEOF {
		if len(s.pending) > syntax.MaxDocumentSize {
			return chunk{}, syntax.ErrTooLarge
		}
		if err := s.read(); err != nil {
			return chunk{}, err
		}
		c, rest := cut(&s.splitter, syntax.View(s.pending), s.atEOF)
		if c.text == "" {
			continue
		}
		c.buffer, c.encoding, c.follows, c.last = s.pending, s.encoding, s.follows, s.atEOF
		s.pending, s.follows = nil, true
		if rest != "" {
			s.pending = append(bufferFor(len(rest)), rest...)
		}
		return c, nil
	}
	return chunk{}, io.EOF
}

func (s *chunkReader) read() error {
	if s.pending == nil {
		s.pending = bufferFor(chunkSize)
	}
	// With room for as much again as an unfinished document, searching that again and again stays linear.
	kept := len(s.pending)
	if size := min(2*kept, syntax.MaxDocumentSize+8); size > cap(s.pending) {
		small := s.pending
		s.pending = append(bufferFor(size), small...)
		recycle(small)
	}
	count, err := io.ReadFull(s.reader, s.pending[kept:cap(s.pending)])
	s.atEOF = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !s.atEOF {
		return err
	}
	s.pending = s.pending[:kept+count]
	if !s.started {
		s.started, s.encoding = true, syntax.DetectEncoding(s.pending)
	}
	if s.encoding == syntax.UTF8 {
		return nil
	}
	s.raw = append(s.raw, s.pending[kept:]...)
	s.pending = s.pending[:kept]
	text, used, err := s.encoding.DecodePart(s.raw)
	if err != nil || s.atEOF && used < len(s.raw) {
		return &syntax.Error{Cause: syntax.ErrBrokenUTF16.Error()}
	}
	s.pending, s.raw = append(s.pending, text...), s.raw[used:]
	return nil
}

func (s *chunkReader) copyRest(out io.Writer) error {
	pending := s.encoding.Encode(s.pending)
	_, err := io.Copy(out, io.MultiReader(bytes.NewReader(pending), bytes.NewReader(s.raw), s.reader))
	return err
}
