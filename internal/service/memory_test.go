package service

import (
	"runtime"
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

func TestGoKeepsBelowTheContainersMemoryLimit(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	NewProcess("test", settings.Process{}).limitMemory(memlimit.Limit(1000 << 20))
	assert.EqualValues(t, 900<<20, debug.SetMemoryLimit(-1))
}

func TestTheTargetGivesWayToALargerHeapButNotPastTheLimit(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(400 << 20))
	synctest.Test(t, func(t *testing.T) {
		go adjustMemoryLimit(t.Context(), func() int64 { return 100 << 20 })
		for _, c := range []struct{ liveMiB, wantMiB int }{{0, 100}, {210, 280}, {330, 400}, {0, 100}} {
			live := make([]byte, c.liveMiB<<20)
			runtime.GC()
			time.Sleep(time.Second)
			synctest.Wait()
			assert.InDelta(t, c.wantMiB, debug.SetMemoryLimit(-1)>>20, 10)
			runtime.KeepAlive(live)
		}
	})
}
