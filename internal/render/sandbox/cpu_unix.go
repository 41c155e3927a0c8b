//go:build unix

package sandbox

import (
	"syscall"
	"time"
)

// cpuTime is what this process has used so far.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // a process can always ask for its own
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
