// Package sandbox runs renders in copies of this program. A template is a program of
// its own, and Go can neither stop a goroutine nor survive its stack overflow. A process can be killed.
package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/interrupt"
)

// The limits on one render. Its time is that on a CPU, so that neither a busy machine nor a pause counts.
const (
	MaxTime   = 15 * time.Second
	MaxMemory = 512 << 20
)

// Refusal is the error of a render that went past a limit.
type Refusal struct{ Why string }

func (r *Refusal) Error() string { return r.Why }

// ErrKilled is the error of a render that was ended from outside, which says nothing of its sources.
var ErrKilled = errors.New("a process that renders was killed, perhaps for lack of memory")

// Pool has a worker for each core, started on demand. It is safe for concurrent use.
type Pool struct {
	// turns has a slot for each worker at work.
	turns      chan struct{}
	mutex      sync.Mutex
	idle       []*worker
	calls      atomic.Int64
	hasStopped atomic.Bool
}

// NewPool starts no process yet.
func NewPool() *Pool { return &Pool{turns: make(chan struct{}, runtime.GOMAXPROCS(0))} }

type worker struct {
	process *exec.Cmd
	in      *bufio.Writer
	encoder *gob.Encoder
	decoder *gob.Decoder
	// stop ends the process, and waits for it.
	stop func()
	// topic is what it worked on last, and so has in its caches.
	topic string
}

// Task is one piece of work for a worker.
type Task[Request any] struct {
	Job string
	// Key covers all that the response depends on.
	Key cache.Key
	// Tasks with the same Topic go to the same worker if that is free, and their Request may then leave out what the worker has.
	Topic   string
	Request func(knowsTopic bool) Request
}

// Call gives the response to a task, from the cache or from a worker. A render that was stopped gives an error, and so is never kept.
func Call[Response, Request any](ctx context.Context, p *Pool, results *cache.Results, task Task[Request]) (Response, error) {
	return cache.Work[Response]{Key: task.Key, Do: func() (Response, error) { return Run[Response](ctx, p, task) }}.Through(results)
}

// Run is Call without the cache.
func Run[Response, Request any](ctx context.Context, p *Pool, task Task[Request]) (response Response, err error) {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return response, ctx.Err()
	}
	w, err := p.take(task.Topic)
	if err != nil {
		return response, fmt.Errorf("cannot start a process for rendering: %w", err)
	}
	p.calls.Add(1)
	keepAlive := context.AfterFunc(ctx, w.kill)
	err = errors.Join(w.encoder.Encode(task.Job), w.encoder.Encode(task.Request(w.topic == task.Topic)), w.in.Flush())
	if err == nil {
		err = w.decoder.Decode(&response)
	}
	if keepAlive() && err == nil {
		p.giveBack(w, task.Topic)
		return response, nil
	}
	w.stop()
	p.hasStopped.Store(true)
	return response, cmp.Or(ctx.Err(), causeOf(w.process.ProcessState))
}

func causeOf(end *os.ProcessState) error {
	switch end.ExitCode() {
	case exitTooSlow:
		return &Refusal{fmt.Sprintf("rendering takes more than the limit of %v", MaxTime)}
	case exitTooLarge:
		return &Refusal{fmt.Sprintf("rendering takes more than the limit of %d MiB of memory", MaxMemory>>20)}
	case exitCrashed:
		return &Refusal{"rendering crashed, as it does on endless recursion or for lack of memory"}
	}
	return ErrKilled
}

// Calls counts the tasks that workers have done.
func (p *Pool) Calls() int { return int(p.calls.Load()) }

// HasStopped reports whether any of those did not come to its end. Another run may get further.
func (p *Pool) HasStopped() bool { return p.hasStopped.Load() }

// Warm starts a worker unless one is idle, so that it is ready by the first call. That call tells of any failure.
func (p *Pool) Warm() {
	if w, err := p.take(""); err == nil {
		p.giveBack(w, w.topic)
	}
}

func (p *Pool) take(topic string) (*worker, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return start()
	}
	i := max(slices.IndexFunc(p.idle, func(w *worker) bool { return w.topic == topic }), 0)
	w := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return w, nil
}

func (p *Pool) giveBack(w *worker, topic string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	w.topic = topic
	p.idle = append(p.idle, w)
}

// Close ends the workers. No call may be under way.
func (p *Pool) Close() {
	for _, w := range p.idle {
		w.kill()
	}
	for _, w := range p.idle {
		w.stop()
	}
	p.idle = nil
}

func start() (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &worker{process: exec.Command(program)}
	// Without a PATH, no library can find a program to run.
	w.process.Env = []string{workerVariable + "=1"}
	in, inErr := w.process.StdinPipe()
	out, outErr := w.process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	w.in = bufio.NewWriterSize(in, 64<<10)
	w.encoder, w.decoder = gob.NewEncoder(w.in), gob.NewDecoder(out)
	release := interrupt.Hold()
	defer release()
	if err := w.process.Start(); err != nil {
		return nil, err
	}
	w.stop = interrupt.Defer(func() {
		w.kill()
		_ = w.process.Wait() // its state says it all
	})
	return w, nil
}

func (w *worker) kill() { _ = w.process.Process.Kill() } // it may have ended
