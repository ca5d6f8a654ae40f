package service

import (
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// limitMemory has Go collect garbage before the container's limit kills the process. GOMEMLIMIT overrides it.
func (p *Process) limitMemory(container memlimit.Provider) {
	if _, err := memlimit.Set(memlimit.WithProvider(container)); err != nil {
		p.Logger.Info("Go's memory limit is not set from a cgroup", "error", err)
	}
}

// DefaultGOGC sets how far the heap may grow between garbage collections, unless the operator has set GOGC.
func DefaultGOGC(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
