package lsp

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

const (
	// pause is the rest in typing after which the other open files are checked.
	pause = 100 * time.Millisecond
	// grace lets a stale render end by itself, since a cancelled one costs a new process.
	grace = 200 * time.Millisecond
)

// checker keeps the diagnostics current, with one check at a time.
type checker struct {
	server *server
	wakeUp chan struct{}

	mutex sync.Mutex
	// first is the file that has changed last, and makeStale ends the work on the state before that.
	first     string
	makeStale context.CancelFunc
	// verdicts is by the path of an open file.
	verdicts map[string]verdict

	// published has the files that the editor shows findings in, and complaint what it was last told could not be done.
	published map[string]bool
	complaint string
}

// verdict is the findings of one file's check, some of which may be in other files.
type verdict struct {
	findings []finding.Finding
	revision int
}

func (c *checker) wake(path string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.first = cmp.Or(path, c.first)
	if c.makeStale != nil {
		c.makeStale()
	}
	select {
	case c.wakeUp <- struct{}{}:
	default:
	}
}

func (c *checker) run(ctx context.Context) {
	c.published = map[string]bool{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wakeUp:
			c.round(ctx)
		}
	}
}

// round checks the file that has changed at once, and the others once nothing more comes.
func (c *checker) round(ctx context.Context) {
	current, makeStale := context.WithCancel(ctx)
	defer makeStale()
	c.mutex.Lock()
	first, now := c.first, c.server.documents.snapshot()
	c.first, c.makeStale = "", makeStale
	maps.DeleteFunc(c.verdicts, func(path string, _ verdict) bool { return now.open[path].uri == "" })
	c.mutex.Unlock()

	if _, isOpen := now.open[first]; isOpen {
		c.check(current, now, first)
		select {
		case <-current.Done():
		case <-time.After(pause):
		}
	}
	for _, path := range slices.Sorted(maps.Keys(now.open)) {
		if path != first && current.Err() == nil {
			c.check(current, now, path)
		}
	}
	if len(now.open) == 0 {
		c.publish(now, "")
	}
}

func (c *checker) check(current context.Context, now snapshot, path string) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(current))
	defer cancel()
	defer context.AfterFunc(current, func() { time.AfterFunc(grace, cancel) })()

	var findings []finding.Finding
	err := attempt(func() (err error) {
		findings, err = c.server.findingsOf(ctx, now, path)
		return err
	})
	if current.Err() != nil {
		return
	}
	c.complain(err)

	c.mutex.Lock()
	if c.verdicts == nil {
		c.verdicts = map[string]verdict{}
	}
	c.verdicts[path] = verdict{findings, now.revision}
	c.mutex.Unlock()
	c.server.guard(func() error {
		c.publish(now, path)
		return nil
	})
}

// complain tells each failure once, and not at each keystroke.
func (c *checker) complain(err error) {
	if err != nil && err.Error() != c.complaint {
		c.complaint = err.Error()
		message := "kubetrue: " + rule.Printable(c.complaint)
		notify(c.server, "window/showMessage", protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: message})
	}
}

// known gives the findings of a file's check, if they are current.
func (c *checker) known(now snapshot, path string) (findings []finding.Finding, isCurrent bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	v, isKnown := c.verdicts[path]
	return v.findings, isKnown && v.revision == now.revision
}

// publish sends the findings in the file that was checked, and in those that are not open. Any other has a check of its own.
func (c *checker) publish(now snapshot, checked string) {
	byFile := map[string][]finding.Finding{}
	for path := range c.published {
		byFile[path] = nil
	}
	if checked != "" {
		byFile[checked] = nil
	}
	c.mutex.Lock()
	for _, source := range slices.Sorted(maps.Keys(c.verdicts)) {
		for _, f := range c.verdicts[source].findings {
			if path := filepath.FromSlash(f.File); path != checked || source == checked {
				byFile[path] = append(byFile[path], f)
			}
		}
	}
	c.mutex.Unlock()

	for path, findings := range byFile {
		d, isOpen := now.open[path]
		if isOpen && path != checked {
			continue
		}
		params := protocol.PublishDiagnosticsParams{URI: now.uriOf(path), Diagnostics: c.server.diagnostics(now, findings)}
		if isOpen {
			params.Version = protocol.NewOptional(d.version)
		}
		notify(c.server, "textDocument/publishDiagnostics", params)
		c.published[path] = true
		if findings == nil {
			delete(c.published, path)
		}
	}
}
