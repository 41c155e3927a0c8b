// Package parallel spreads work over the cores.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each works on all items, and returns when it is done. It starts no goroutine for a single one.
// A panic reaches the caller, so that a server can outlive it.
func Each[T any](items []T, work func(*T)) {
	var next atomic.Int64
	var group sync.WaitGroup
	var failure atomic.Pointer[string]
	worker := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			}
		}()
		for {
			i := int(next.Add(1)) - 1
			if i >= len(items) {
				return
			}
			work(&items[i])
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		group.Go(worker)
	}
	worker()
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Try is Each for work that can fail. It gives the error of the first item that has one.
func Try[T any](items []T, work func(T) error) error {
	type job struct {
		item T
		err  error
	}
	jobs := make([]job, len(items))
	for i, item := range items {
		jobs[i].item = item
	}
	Each(jobs, func(j *job) { j.err = work(j.item) })
	for _, j := range jobs {
		if j.err != nil {
			return j.err
		}
	}
	return nil
}
