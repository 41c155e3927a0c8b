// Package interrupt lets a signal end the process without leaving a child or a temporary file behind.
// A signal is for the whole process, and so is this state.
package interrupt

import (
	"context"
	"os"
	"sync"
)

var (
	running, stop = context.WithCancel(context.Background())
	released      = sync.NewCond(new(sync.Mutex))
	holds         int
)

// Context is done once the process is to end.
func Context() context.Context { return running }

// Hold keeps Exit waiting, for work that is short or that minds the Context.
func Hold() (release func()) {
	count(1)
	return func() { count(-1) }
}

func count(change int) {
	released.L.Lock()
	defer released.L.Unlock()
	holds += change
	released.Broadcast()
}

// Defer has Exit undo something, unless the function that it gives has done so before.
func Defer(undo func()) (undoNow func()) {
	release := Hold()
	undoOnce := sync.OnceFunc(func() {
		undo()
		release()
	})
	forget := context.AfterFunc(running, undoOnce)
	return func() {
		forget()
		undoOnce()
	}
}

// Exit ends the process as soon as nothing holds it.
func Exit(status int) {
	stop()
	released.L.Lock()
	for holds > 0 {
		released.Wait()
	}
	os.Exit(status)
}

// Yield does not return once Exit is at work. What a run has come to by then may be wrong.
func Yield() {
	if running.Err() != nil {
		select {}
	}
}
