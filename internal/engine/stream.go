package engine

import (
	"bufio"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// chunkSize is large enough to hide the cost of a goroutine, and small enough to stay in the cache.
const chunkSize = 128 << 10

// Stream is Run for input of any length: it uses every core, and memory that
// follows the largest document. With Fix, all of the input goes to out, repaired.
// A template among the documents is skipped, and the others are still checked.
func (e *Engine) Stream(in Input, r io.Reader, out io.Writer) (total Result, err error) {
	source := newChunkReader(r)
	group, ctx := errgroup.WithContext(context.Background())
	// The chunks are worked on at once, and collected in order.
	queue := make(chan chan outcome, runtime.GOMAXPROCS(0))
	end := syntax.Start
	group.Go(func() error {
		for next := range queue {
			done := <-next
			done.finish(end)
			end = shift(done.end, end)
			total.Add(done.Result)
			if e.Fix && ctx.Err() == nil {
				if _, err := out.Write(source.encoding.Encode(done.Output)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	err = source.each(func(c chunk) error {
		next := make(chan outcome, 1)
		select {
		case queue <- next:
		case <-ctx.Done():
			return ctx.Err()
		}
		group.Go(func() error {
			c.measure = true
			done, err := e.process(in, c)
			if e.Fix && done.Fixed == 0 {
				done.Output = []byte(c.text)
			}
			next <- done
			return err
		})
		return nil
	})
	close(queue)
	if failure := group.Wait(); failure != nil {
		return total, failure
	}
	if refusal, ok := errors.AsType[*syntax.Error](err); ok {
		rest := unreadable(in, refusal)
		(&outcome{Result: rest}).finish(end)
		if total.Add(rest); !e.Fix {
			return total, nil
		}
		return total, source.copyRest(out)
	}
	return total, err
}

// chunkReader cuts a stream between its documents.
type chunkReader struct {
	reader   *bufio.Reader
	encoding syntax.Encoding
	// text is decoded and not yet handed out. raw is not yet decoded.
	text string
	raw  []byte
}

func newChunkReader(r io.Reader) *chunkReader {
	reader := bufio.NewReaderSize(r, 16)
	start, _ := reader.Peek(2) // an error comes again with the next read
	return &chunkReader{reader: reader, encoding: syntax.DetectEncoding(start)}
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
		if c, s.text = cut(&splitter, nil, s.text, atEOF); c.text != "" {
			c.follows, follows = follows, true
			if err := visit(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// read doubles an unfinished document, so that searching it again and again stays linear.
func (s *chunkReader) read() (atEOF bool, err error) {
	size := max(chunkSize, min(len(s.text), syntax.MaxDocumentSize+4-len(s.text)))
	if s.encoding == syntax.UTF8 {
		var text strings.Builder
		text.Grow(len(s.text) + size)
		text.WriteString(s.text)
		s.raw = slices.Grow(s.raw[:0], chunkSize/4)
		count, err := io.CopyBuffer(&text, io.LimitReader(s.reader, int64(size)), s.raw[:cap(s.raw)])
		s.text = text.String()
		return count < int64(size), err
	}
	data, err := io.ReadAll(io.LimitReader(s.reader, int64(size)))
	if err != nil {
		return false, err
	}
	s.raw, atEOF = append(s.raw, data...), len(data) < size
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
	_, err := io.Copy(out, s.reader)
	return err
}
