// Package parallel spreads work over the cores.
package parallel

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each works on all items, and returns when it is done. It starts no goroutine for a single one.
// A panic reaches the caller, so that a server can outlive it.
func Each[T any](items []T, work func(*T)) { inStripes(items, 1, work) }

// inStripes cuts the items into runs of neighbours. Each core starts on a run of its own, and then helps with the others.
func inStripes[T any](items []T, count int, work func(*T)) {
	taken := make([]atomic.Int64, count)
	var group sync.WaitGroup
	var failure atomic.Pointer[string]
	worker := func(own int) {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			}
		}()
		for step := range count {
			number := (own + step) % count
			stripe := items[number*len(items)/count : (number+1)*len(items)/count]
			drain(stripe, &taken[number], work)
		}
	}
	for other := range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		group.Go(func() { worker(other + 1) })
	}
	worker(0)
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

func drain[T any](items []T, taken *atomic.Int64, work func(*T)) {
	for {
		i := int(taken.Add(1)) - 1
		if i >= len(items) {
			return
		}
		work(&items[i])
	}
}

// Try is Each for work that can fail. It gives the error of the first item that has one.
// Neighbours mostly stay on one core, so that only one process has to load a chart for all its sets of values.
func Try[T any](items []T, work func(T) error) error {
	_, err := Map(items, func(item T) (struct{}, error) { return struct{}{}, work(item) })
	return err
}

// Map is Try for work that gives something.
func Map[T, R any](items []T, work func(T) (R, error)) ([]R, error) {
	places, results, errs := make([]int, len(items)), make([]R, len(items)), make([]error, len(items))
	for i := range places {
		places[i] = i
	}
	inStripes(places, runtime.GOMAXPROCS(0), func(i *int) { results[*i], errs[*i] = work(items[*i]) })
	return results, cmp.Or(errs...)
}
