package service

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// limitMemory has Go collect garbage before the container's limit kills the process. GOMEMLIMIT overrides it.
func (p *Process) limitMemory(container memlimit.Provider) {
	if _, err := memlimit.Set(memlimit.WithProvider(container)); err != nil {
		p.Logger.Info("Go's memory limit is not set from a cgroup", "error", err)
	}
}

// SetDefaultGCPercent sets what GOGC would, unless the operator has set that.
func SetDefaultGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// adjustMemoryLimit keeps garbage from taking the process past a target. A fixed limit would
// have it collect without pause in a fleet that needs more, so this one rises with the live heap.
func adjustMemoryLimit(ctx context.Context, target func() int64) {
	ceiling, live := debug.SetMemoryLimit(-1), []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	defer debug.SetMemoryLimit(ceiling)
	for ticks := time.Tick(time.Second); ; {
		metrics.Read(live)
		debug.SetMemoryLimit(min(ceiling, max(target(), int64(live[0].Value.Uint64())*4/3)))
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
