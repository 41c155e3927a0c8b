package engine

import (
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Stream is Run for input of any length: it uses every core, and memory that
// follows the largest document. With Fix, all of the input goes to out, repaired.
// A template among the documents is skipped, and the others are still checked.
func (e Engine) Stream(in Input, r io.Reader, out io.Writer) (total Result, err error) {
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
			source.recycle(c)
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
