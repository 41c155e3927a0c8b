package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// stream works on the chunks of an input at once, and collects them in order.
type stream struct {
	engine Engine
	in     Input
	reader chunkReader
	out    io.Writer

	total outcome
	// end is the position after the last chunk collected.
	end source.Position
}

// streams saves a garbage collection in a run over thousands of small files.
var streams = sync.Pool{New: func() any { return new(stream) }}

func (s *stream) run() error {
	first, err := s.reader.next()
	switch {
	case err == nil && first.last:
		return s.collect(s.engine.process(s.in, first))
	case err == nil:
		err = s.runInParallel(first)
	}
	if cause, refused := errors.AsType[*syntax.Error](err); refused {
		s.total.Add(finding.Result{Findings: []finding.Finding{refusal(s.in.Name, s.end, cause)}})
		if s.out == nil {
			return nil
		}
		return s.reader.copyRest(s.out)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// runInParallel gives the error that ended the reading, unless the work failed.
func (s *stream) runInParallel(c chunk) (readError error) {
	group, ctx := errgroup.WithContext(context.Background())
	queue := make(chan chan outcome, runtime.GOMAXPROCS(0))
	group.Go(func() error {
		for next := range queue {
			if err := s.collect(<-next); err != nil {
				return err
			}
		}
		return nil
	})
	for readError == nil {
		next := make(chan outcome, 1)
		select {
		case queue <- next:
			go s.engine.processInto(next, s.in, c)
			c, readError = s.reader.next()
		case <-ctx.Done():
			readError = ctx.Err()
		}
	}
	close(queue)
	return cmp.Or(group.Wait(), readError)
}

// processInto turns a panic into an error, since no caller could catch it in this goroutine.
func (e Engine) processInto(result chan<- outcome, in Input, c chunk) {
	defer func() {
		if cause := recover(); cause != nil {
			result <- outcome{err: fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())}
		}
	}()
	result <- e.process(in, c)
}

func (s *stream) collect(done outcome) error {
	defer done.chunk.recycle()
	if done.err != nil {
		return done.err
	}
	finding.Shift(done.Findings, s.end)
	finding.Shift(done.Repairs, s.end)
	shiftComments(done.Silenced, s.end.Line)
	s.end = done.end.From(s.end)
	s.total.Add(done.Result)
	s.total.ignored += done.ignored
	if s.in.Index != nil {
		s.in.Index.Add(done.reduced)
	}
	if s.out == nil {
		return nil
	}
	if done.Fixed == 0 {
		done.output = done.chunk.bytes()
	}
	_, err := s.out.Write(done.chunk.encoding.Encode(done.output))
	return err
}

const holdsNoObject = "it holds no Kubernetes object"

// account names what was left unchecked.
func (s *stream) account() {
	t := &s.total
	leave := func(reason finding.Reason, message string) {
		t.Unchecked = append(t.Unchecked, finding.Unchecked{File: s.in.Name, Reason: reason, Message: message})
	}
	switch {
	case t.Documents == 0 && t.ignored == 0 && len(t.Findings) == 0:
		leave(finding.Foreign, holdsNoObject)
	case t.Skipped > 0:
		leave(finding.Foreign, "it holds "+rule.Plural(t.Skipped, "document")+" of another tool")
	}
	if t.ignored > 0 {
		leave(finding.Ignored, "every rule is switched off for "+rule.Plural(t.ignored, "object"))
	}
	if len(t.Unknown) > 0 {
		for _, kind := range slices.Sorted(maps.Keys(t.Unknown)) {
			t.Unchecked = append(t.Unchecked, finding.WithoutSchema(s.in.Name, kind))
		}
	}
}
