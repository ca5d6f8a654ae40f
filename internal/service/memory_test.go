package service

import (
	"runtime/debug"
	"testing"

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
