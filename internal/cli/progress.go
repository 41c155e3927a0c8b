package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// showProgress keeps a line on the terminal up to date once a run has taken a moment, until it is stopped.
func showProgress(progress func() (finished, total int, noun string)) (stop func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		const clearLine = "\r\x1b[K"
		start, ticks, ending := time.Now(), time.Tick(500*time.Millisecond), ""
		for {
			select {
			case <-ticks:
				finished, total, noun := progress()
				fmt.Fprintf(os.Stderr, "%s%d of %s, %.0f s", clearLine, finished, rule.Plural(total, noun), time.Since(start).Seconds())
				ending = clearLine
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
