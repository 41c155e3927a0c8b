package sandbox

import (
	"syscall"
	"time"
)

// cpuTime is what this process has used so far.
func cpuTime() time.Duration {
	var start, end, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess() // a process can always ask for its own
	_ = syscall.GetProcessTimes(process, &start, &end, &kernel, &user)
	return durationOf(kernel) + durationOf(user)
}

func durationOf(t syscall.Filetime) time.Duration {
	ticks := int64(t.HighDateTime)<<32 | int64(t.LowDateTime)
	return time.Duration(ticks) * 100 * time.Nanosecond
}
