package cli

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/kubetrue/kubetrue/internal/report"
)

// progress counts the finished inputs.
type progress struct{ done atomic.Int64 }

// show keeps a line on the terminal up to date once a run has taken a moment, until it is stopped.
func (p *progress) show(total int) (stop func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		const clearLine = "\r\x1b[K"
		start, ending := time.Now(), ""
		for ticks := time.Tick(500 * time.Millisecond); ; ending = clearLine {
			select {
			case <-ticks:
				fmt.Fprintf(os.Stderr, "%s%d of %s, %.0f s", clearLine, p.done.Load(), report.Plural(total, "file"), time.Since(start).Seconds())
			case <-stopping:
				fmt.Fprint(os.Stderr, ending)
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
