package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// minGarbage is how much a run may make between two collections. Go's own rule, as much as is alive, collects a small heap very often.
const minGarbage = 96 << 20

// collectSeldom is for a run that ends. It leaves a large heap, and a user's GOGC, as they are.
func collectSeldom() {
	if os.Getenv("GOGC") != "" {
		return
	}
	alive := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(alive)
	const least, most = 100, 1200
	percent := 100 * minGarbage / max(alive[0].Value.Uint64(), 1)
	debug.SetGCPercent(int(min(max(percent, least), most)))
	// The next collection frees this, and so has the share worked out again.
	runtime.AddCleanup(new(*byte), func(struct{}) { collectSeldom() }, struct{}{})
}
