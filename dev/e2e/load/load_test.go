//go:build e2e && linux

// Package load_test holds the real processes to their bounds on memory.
package load_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/hostileload"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// These are end-to-end tests because the race detector would slow the simulator down more than the load can bear.

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheWorstAnswersLeaveTheCollectorSmallAndWorking(t *testing.T) {
	peak, err := hostileload.Collector(t.Context(), testfleet.NewTest(t, pgtest.New(t), hostileload.BadShoots+50).Fleet)
	require.NoError(t, err)
	t.Logf("%.0f MiB", peak)
	assert.Less(t, peak, 256.0)
}

func TestATenantAtEveryLimitLeavesTheAPISmallAndWorking(t *testing.T) {
	result, err := hostileload.Tenant(t.Context(), testfleet.NewTest(t, pgtest.New(t), 0).Fleet, 20*time.Second)
	require.NoError(t, err)
	t.Logf("%+v", result)
	assert.Less(t, result.PeakMiB, 384.0)
	assert.Positive(t, result.Served)
	assert.Positive(t, result.Refused, "the load reached a limit")
}

func TestAShootWith5000NamespacesFits(t *testing.T) {
	const namespaces = 5000
	shoot := landscape.Crowded(namespaces)
	shoot.Unrestricted = true // so that both jobs name each namespace
	target, err := landscape.New(t, shoot).Resolver(t, promresolver.Options{}).Resolve(t.Context(), uuid.MustParse(shoot.ClusterID))
	require.NoError(t, err)

	inventory, err := shootmetrics.ReadInventory(t.Context(), target)
	require.NoError(t, err)
	assert.Len(t, inventory.Pods.ByNamespace, namespaces)
	usage, err := shootmetrics.ReadUsage(t.Context(), target)
	require.NoError(t, err)
	assert.Len(t, usage.Namespaces.Cores, namespaces)
	assert.Len(t, usage.Namespaces.MemoryBytesLimit, namespaces)
}
