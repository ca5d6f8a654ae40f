package shootmetrics_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// usageShoot has both tenant jobs, and in "shop" two running pods, a pending one and a finished one.
func usageShoot() *landscape.Shoot {
	pending, finished := landscape.NewPod("shop", "pending", ""), landscape.NewPod("shop", "finished", "a")
	pending.Phase, finished.Phase = corev1.PodPending, corev1.PodSucceeded
	return &landscape.Shoot{
		ClusterID: uuid.NewString(), TenantMetrics: landscape.Up, TenantCadvisor: landscape.Up,
		Nodes: []landscape.Node{landscape.NewNode("a", "pool"), landscape.NewNode("b", "pool")},
		Pods: []landscape.Pod{
			landscape.NewPod("kube-system", "dns", "a"), landscape.NewPod("shop", "one", "a"), landscape.NewPod("shop", "two", "b"), pending, finished,
		},
	}
}

// usageTarget resolves the shoot in a landscape that holds a neighbour too, which no answer may include.
func usageTarget(t *testing.T, shoot *landscape.Shoot, central bool) (*landscape.Landscape, promresolver.Target) {
	t.Helper()
	l := landscape.New(t, shoot, usageShoot())
	settings := gardenconn.Prometheus{Mode: gardenconn.PerShoot}
	if central {
		settings.Mode = gardenconn.Mode(l.CentralURL)
	}
	source, err := gardenconn.Open(gardenconn.Settings{Access: gardenconn.Access{Kubeconfig: l.Kubeconfig}}, settings, slog.New(slog.DiscardHandler), nil)
	require.NoError(t, err)
	t.Cleanup(source.Follow(t.Context()))
	target, err := source.Resolver.Resolve(t.Context(), uuid.MustParse(shoot.ClusterID))
	require.NoError(t, err)
	return l, target
}

// amounts writes numbers to six digits, and "-" for one that is unknown.
func amounts(values ...*float64) string {
	text := ""
	for _, value := range values {
		if value == nil {
			text += " -"
		} else {
			text += fmt.Sprintf(" %.6g", *value)
		}
	}
	return text[1:]
}

func inGiB(bytes *float64) *float64 {
	if bytes == nil {
		return nil
	}
	return new(*bytes / (1 << 30))
}

func resources(r shootmetrics.Resources) string {
	return amounts(r.Cores, inGiB(r.MemoryBytes), r.Pods)
}

func inShop(n shootmetrics.NamespaceUsage) string {
	of := func(measure shootmetrics.PerNamespace) *float64 {
		if measure == nil {
			return nil
		}
		return new(measure["shop"])
	}
	return amounts(of(n.Cores), inGiB(of(n.MemoryBytes)), of(n.ReceiveBytesPerSecond), of(n.TransmitBytesPerSecond)) + " | " +
		amounts(of(n.CoresRequested), of(n.CoresLimit), inGiB(of(n.MemoryBytesRequested)), inGiB(of(n.MemoryBytesLimit)))
}

func TestUsageMeasuresStandAlone(t *testing.T) {
	t.Parallel()
	const used, capacity, measured, reserved = "2 8 4", "8 32 220", "0.25 0.25 40000 20000", "0.75 1.5 0.75 1.5"
	type shoot = landscape.Shoot
	for name, c := range map[string]struct {
		change               func(*shoot)
		used, capacity, shop string
	}{
		"every job":        {func(*shoot) {}, used, capacity, measured + " | " + reserved},
		"exported twice":   {func(s *shoot) { s.TwoReplicas, s.Nodes[0].Relabelled = true, true }, used, capacity, measured + " | " + reserved},
		"stock Gardener":   {func(s *shoot) { s.TenantMetrics, s.TenantCadvisor = landscape.Absent, landscape.Absent }, "2 8 3", capacity, "- - - - | - - - -"},
		"no cAdvisor":      {func(s *shoot) { s.TenantCadvisor = landscape.Down }, used, capacity, "- - - - | " + reserved},
		"empty cAdvisor":   {func(s *shoot) { s.TenantCadvisor = landscape.Unsynced }, used, capacity, "- - - - | " + reserved},
		"old pod series":   {func(s *shoot) { s.TenantMetrics = landscape.Stale }, "2 8 3", capacity, measured + " | - - - -"},
		"empty pod series": {func(s *shoot) { s.TenantMetrics = landscape.Unsynced }, "2 8 3", capacity, measured + " | - - - -"},
		"no node-exporter": {func(s *shoot) { s.NodeExporter = landscape.Down }, "- - 4", capacity, measured + " | " + reserved},
		"no node state":    {func(s *shoot) { s.KubeState = landscape.HalfDown }, used, "- - -", measured + " | " + reserved},
		"one dead node":    {func(s *shoot) { s.Nodes[1].KubeletDown = true }, "1 4 4", capacity, "0.125 0.125 20000 10000 | " + reserved},
		"no nodes":         {func(s *shoot) { s.Nodes, s.Pods = nil, nil }, "0 0 0", "0 0 0", "0 0 0 0 | 0 0 0 0"},
		"workerless":       {func(s *shoot) { s.Workerless = true }, "0 0 0", "0 0 0", "0 0 0 0 | 0 0 0 0"},
		"an empty result":  {func(s *shoot) { s.Fault = landscape.EmptyResult }, "- - -", "- - -", "- - - - | - - - -"},
	} {
		t.Run(name, func(t *testing.T) {
			s := usageShoot()
			c.change(s)
			_, target := usageTarget(t, s, false)
			usage, err := shootmetrics.ReadUsage(t.Context(), target)
			require.NoError(t, err)
			assert.Equal(t, []string{c.used, c.capacity, c.shop}, []string{resources(usage.Used), resources(usage.Capacity), inShop(usage.Namespaces)})
			assert.Equal(t, !s.Workerless, s.Queries() == 1)
		})
	}
}

func TestUsageListsADeadNodeWithoutNumbers(t *testing.T) {
	t.Parallel()
	for _, central := range []bool{false, true} {
		shoot := usageShoot()
		shoot.Nodes[1].KubeletDown = true
		_, target := usageTarget(t, shoot, central)
		usage, err := shootmetrics.ReadUsage(t.Context(), target)
		require.NoError(t, err)
		var nodes []string
		for _, node := range usage.Nodes {
			nodes = append(nodes, node.Name+": "+resources(node.Used)+" of "+resources(node.Capacity))
		}
		assert.Equal(t, []string{"a: 1 4 2 of 4 16 110", "b: - - - of 4 16 110"}, nodes)
	}
}

// Thanos would otherwise downsample, leave out a store that is down, or answer from its cache.
func TestACentralStoreIsAskedForRawWholeAndFreshData(t *testing.T) {
	t.Parallel()
	_, target := usageTarget(t, usageShoot(), true)
	var requests atomic.Int32
	target.Client = observed{target.Client, func(request *http.Request, form url.Values) {
		requests.Add(1)
		assert.Equal(t, []string{"0s", "false", "no-store"},
			[]string{form.Get("max_source_resolution"), form.Get("partial_response"), request.Header.Get("Cache-Control")})
	}}
	for name, read := range readings {
		_, err := read(t.Context(), target)
		require.NoError(t, err, name)
	}
	assert.GreaterOrEqual(t, int(requests.Load()), len(readings))
}
