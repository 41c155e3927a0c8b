package sandbox

import (
	"encoding/gob"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	workerVariable = "KUBETRUE_RENDER_WORKER"
	exitTooLarge   = 3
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
	for {
		var name string
		if in.Decode(&name) != nil {
			os.Exit(0)
		}
		done := make(chan struct{})
		go watch(done)
		if jobs[name](in, out) != nil {
			os.Exit(1)
		}
		close(done)
	}
}

// watch ends a job that grows too large, or that has outlived its pool.
func watch(done <-chan struct{}) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	ticks, orphaned := time.Tick(10*time.Millisecond), time.After(2*MaxTime)
	for {
		select {
		case <-done:
			return
		case <-orphaned:
			os.Exit(1)
		case <-ticks:
			metrics.Read(samples)
			if samples[0].Value.Uint64()-samples[1].Value.Uint64() > MaxMemory {
				os.Exit(exitTooLarge)
			}
		}
	}
}
