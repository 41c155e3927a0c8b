package sandbox

import (
	"encoding/gob"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const workerVariable = "KUBETRUE_RENDER_WORKER"

// The exit statuses of a worker. The first is that of Go's runtime.
const (
	exitCrashed = iota + 2
	exitTooLarge
	exitTooSlow
)

// Job reads a request and writes its response.
type Job func(*gob.Decoder, *gob.Encoder) error

// NewJob turns a function into a job.
func NewJob[Request, Response any](do func(Request) Response) Job {
	return func(in *gob.Decoder, out *gob.Encoder) error {
		var request Request
		if err := in.Decode(&request); err != nil {
			return err
		}
		return out.Encode(do(request))
	}
}

// IsWorker reports whether a Pool has started this process.
func IsWorker() bool { return os.Getenv(workerVariable) != "" }

// Serve does jobs until the pool is gone, and then ends the process.
func Serve(jobs map[string]Job) {
	// Rendering makes much garbage and keeps little.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(MaxMemory / 4)
	debug.SetMaxStack(MaxMemory / 4)
	in, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	// Whatever a library prints must not mix with the responses.
	os.Stdout = os.Stderr
	// A terminal's Ctrl-C reaches the pool too, which then ends its workers.
	signal.Ignore(os.Interrupt)
	pool := os.Getppid()
	for {
		var name string
		if in.Decode(&name) != nil {
			os.Exit(0)
		}
		done := make(chan struct{})
		go watch(pool, done)
		if jobs[name](in, out) != nil {
			os.Exit(1)
		}
		close(done)
	}
}

// watch ends a job that goes past a limit, or that has outlived the process of its pool.
func watch(pool int, done <-chan struct{}) {
	start, ticks := cpuTime(), time.Tick(10*time.Millisecond)
	for {
		select {
		case <-done:
			return
		case <-ticks:
		}
		switch {
		case os.Getppid() != pool:
			os.Exit(1)
		case cpuTime()-start > MaxTime:
			os.Exit(exitTooSlow)
		case memoryInUse() > MaxMemory:
			os.Exit(exitTooLarge)
		}
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
