package main

import (
	"os"
	"runtime"

	"github.com/fleetview-dev/fleetview/internal/service"
)

// leastThreads covers one tenant's decoder and encoder, the garbage collector, and one that is free for the other tenants.
const leastThreads = 4

// tuneRuntime keeps one busy tenant from slowing the others. GOGC and GOMAXPROCS override it.
func tuneRuntime() {
	// Large answers are garbage at once, and the memory target bounds them.
	service.SetDefaultGCPercent(300)
	// While all its threads compute, Go looks at the network only every 10 ms, and a call waits for that at each query.
	// If a CPU limit has left Go fewer threads than cores, more would only be throttled.
	if cores := runtime.NumCPU(); os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) == cores && cores < leastThreads {
		runtime.GOMAXPROCS(leastThreads)
	}
}
