package engine

import (
	"bufio"
	"errors"
	"io"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// chunkSize is large enough to hide the cost of a goroutine, and small enough to stay in the cache.
const chunkSize = 128 << 10

// chunk is some whole documents of an input.
type chunk struct {
	text   string
	pieces []syntax.Piece
	// buffer is the memory of text, if that can be used again.
	buffer []byte
	// measure asks for the position at the end.
	measure bool
	// follows is set on all but an input's first chunk.
	follows bool
}

// cut takes the whole documents from the start of text.
func cut(splitter *syntax.Splitter, text string, atEOF bool) (c chunk, rest string) {
	var pieces []syntax.Piece
	for rest = text; ; {
		piece, ok := splitter.Next(rest, atEOF)
		if !ok {
			return chunk{text: text[:len(text)-len(rest)], pieces: pieces}, rest
		}
		pieces, rest = append(pieces, piece), rest[piece.Whole:]
	}
}

// chunkReader cuts a stream between its documents.
type chunkReader struct {
	reader   *bufio.Reader
	encoding syntax.Encoding
	// text is decoded and not yet handed out. It lies in buffer. Raw is not yet decoded.
	text        string
	buffer, raw []byte
	spare       chan []byte
}

func newChunkReader(r io.Reader) *chunkReader {
	reader := bufio.NewReaderSize(r, 16)
	start, _ := reader.Peek(2) // an error comes again with the next read
	return &chunkReader{reader: reader, encoding: syntax.DetectEncoding(start), spare: make(chan []byte, 16)}
}

// each fails with a *syntax.Error where the rest of the input cannot be cut.
func (s *chunkReader) each(visit func(chunk) error) error {
	var splitter syntax.Splitter
	for atEOF, follows := false, false; !atEOF; {
		if len(s.text) > syntax.MaxDocumentSize {
			return syntax.ErrTooLarge
		}
		var err error
		if atEOF, err = s.read(); err != nil {
			return err
		}
		var c chunk
		if c, s.text = cut(&splitter, s.text, atEOF); c.text != "" {
			c.buffer, c.follows, follows = s.buffer, follows, true
			if err := visit(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// recycle takes a chunk back. A stream then makes no garbage, and the collector never runs.
func (s *chunkReader) recycle(c chunk) {
	if cap(c.buffer) == chunkSize {
		select {
		case s.spare <- c.buffer:
		default:
		}
	}
}

// newBuffer has room for as much again as an unfinished document, so that searching that again and again stays linear.
func (s *chunkReader) newBuffer() []byte {
	if size := min(2*len(s.text), syntax.MaxDocumentSize+8); size > chunkSize {
		return make([]byte, size)
	}
	select {
	case buffer := <-s.spare:
		return buffer
	default:
		return make([]byte, chunkSize)
	}
}

func (s *chunkReader) read() (atEOF bool, err error) {
	buffer := s.newBuffer()
	kept := copy(buffer, s.text)
	count, err := io.ReadFull(s.reader, buffer[kept:])
	if atEOF = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !atEOF {
		return false, err
	}
	if s.encoding == syntax.UTF8 {
		s.text, s.buffer = syntax.View(buffer[:kept+count]), buffer
		return atEOF, nil
	}
	s.raw = append(s.raw, buffer[kept:][:count]...)
	text, used, err := s.encoding.DecodePart(s.raw)
	if err != nil || atEOF && used < len(s.raw) {
		return false, &syntax.Error{Cause: syntax.ErrBrokenUTF16.Error()}
	}
	s.text, s.raw = s.text+text, s.raw[used:]
	return atEOF, nil
}

func (s *chunkReader) copyRest(out io.Writer) error {
	if _, err := out.Write(append(s.encoding.Encode([]byte(s.text)), s.raw...)); err != nil {
		return err
	}
	_, err := io.Copy(out, struct{ io.Reader }{s.reader}) // its own WriteTo would go through its tiny buffer
	return err
}
