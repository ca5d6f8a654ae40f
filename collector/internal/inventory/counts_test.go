package inventory_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

// fromKubelets is what stock Gardener can say: running pods in all, and nothing per namespace.
func fromKubelets(want *numbers, pods int) {
	want.Source, want.Pods, want.Namespaces = "kubelet", &pods, map[string]int{}
}

func withoutNodes(want *numbers) {
	want.Nodes, want.Ready, want.CPU, want.Memory, want.PodSlots = new(0), new(0), new(0), new(0), new(0)
	want.Pools, want.PoolsReady = map[string]int{"general": 0, "gpu": 0}, map[string]int{"general": 0, "gpu": 0}
}

// Each case changes the webshop cluster, and says how its numbers change with it.
// The control plane's pods are in the Prometheus of every one.
func TestCounts(t *testing.T) {
	t.Parallel()
	type (
		cluster = fundamentdb.Cluster
		shoot   = landscape.Shoot
	)
	for name, change := range map[string]func(*cluster, *shoot, *numbers){
		"both naming schemes, beside control-plane pods": func(*cluster, *shoot, *numbers) {},
		"stock Gardener": func(_ *cluster, s *shoot, want *numbers) {
			s.TenantMetrics = landscape.Absent
			fromKubelets(want, 4)
		},
		"an unrestricted kube-state-metrics": func(_ *cluster, s *shoot, want *numbers) {
			s.TenantMetrics, s.Unrestricted, want.Source = landscape.Absent, true, "kube-state-metrics"
		},
		"an unrestricted one whose only tenant pod has finished": func(_ *cluster, s *shoot, want *numbers) {
			s.TenantMetrics, s.Unrestricted, s.Pods = landscape.Absent, true, []landscape.Pod{s.Pods[0], {Namespace: api, Name: "job", Phase: "Succeeded"}}
			want.Source, want.Pods, want.Namespaces = "kube-state-metrics", new(1), map[string]int{"webshop/frontend": 0, "webshop/api": 0}
		},
		"tenant metrics down":      func(_ *cluster, s *shoot, want *numbers) { s.TenantMetrics = landscape.Down; fromKubelets(want, 4) },
		"tenant metrics half down": func(_ *cluster, s *shoot, want *numbers) { s.TenantMetrics = landscape.HalfDown; fromKubelets(want, 4) },
		"tenant metrics too old":   func(_ *cluster, s *shoot, want *numbers) { s.TenantMetrics = landscape.Stale; fromKubelets(want, 4) },
		"tenant metrics not synced": func(_ *cluster, s *shoot, want *numbers) {
			s.TenantMetrics = landscape.Unsynced
			fromKubelets(want, 4)
		},
		"tenant metrics not synced, and no kubelet in reach": func(_ *cluster, s *shoot, want *numbers) {
			s.TenantMetrics, s.Nodes[0].KubeletDown, s.Nodes[1].KubeletDown, s.Nodes[2].KubeletDown = landscape.Unsynced, true, true, true
			want.Pods, want.Source, want.Namespaces = nil, "", map[string]int{}
		},
		"two replicas export every object": func(_ *cluster, s *shoot, _ *numbers) { s.TwoReplicas = true },
		"a node with two label sets": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes[0].Relabelled, s.TenantMetrics = true, landscape.Absent
			fromKubelets(want, 4)
		},
		"finished pods": func(_ *cluster, s *shoot, _ *numbers) {
			s.Pods = append(s.Pods, landscape.Pod{Namespace: api, Name: "done", Phase: "Succeeded"}, landscape.Pod{Namespace: api, Name: "oom", Phase: "Failed"})
		},
		"nodes whose Ready is unknown or false": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes[0].Ready, s.Nodes[2].Ready = "Unknown", "False"
			want.Ready, want.PoolsReady = new(1), map[string]int{"general": 1, "gpu": 0}
		},
		"one dead kubelet": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes[0].KubeletDown, s.TenantMetrics = true, landscape.Absent
			fromKubelets(want, 2)
		},
		"a pool's nodes have a label that we cannot match": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes[0].Pool, s.Nodes[1].Pool = "", "general"
			want.Pools, want.PoolsReady = map[string]int{"gpu": 1}, map[string]int{"gpu": 1}
		},
		"no node has a pool label": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes[0].Pool, s.Nodes[1].Pool, s.Nodes[2].Pool = "", "", ""
			want.Pools, want.PoolsReady = map[string]int{}, map[string]int{}
		},
		"two nodes are in no pool": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes[0].Pool, s.Nodes[1].Pool = "", ""
			want.Pools["general"], want.PoolsReady["general"] = 0, 0
		},
		"a pool scaled to zero, and a deleted one": func(c *cluster, _ *shoot, want *numbers) {
			c.Pools = append(c.Pools, &fundamentdb.Pool{Name: "spare"}, &fundamentdb.Pool{Name: "gpu", Deleted: true})
			want.Pools["spare"], want.PoolsReady["spare"] = 0, 0
		},
		"no pool rows": func(c *cluster, _ *shoot, want *numbers) {
			c.Pools, want.Pools, want.PoolsReady = nil, map[string]int{}, map[string]int{}
		},
		"no nodes, with tenant metrics": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes, s.Pods = nil, s.Pods[3:4]
			withoutNodes(want)
			want.Pods, want.Namespaces = new(1), map[string]int{"webshop/frontend": 1, "webshop/api": 0}
		},
		"no nodes, on stock Gardener": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes, s.TenantMetrics = nil, landscape.Absent
			withoutNodes(want)
			want.Pods, want.Source, want.Namespaces = nil, "", map[string]int{}
		},
		"workerless, whatever its Prometheus says": func(_ *cluster, s *shoot, want *numbers) {
			s.Workerless, s.Fault = true, landscape.Unavailable
			withoutNodes(want)
			want.Pods, want.Source, want.Namespaces = new(0), "kube-state-metrics", map[string]int{"webshop/frontend": 0, "webshop/api": 0}
		},
		"a stranger's namespace with the bare name": func(_ *cluster, s *shoot, want *numbers) {
			s.Pods, want.Pods = append(s.Pods, landscape.Pod{Namespace: "frontend", Name: "web-0", Node: "a"}), new(7)
		},
		"one namespace under both names": func(_ *cluster, s *shoot, want *numbers) {
			s.Pods = append(s.Pods, landscape.Pod{Namespace: "tnt-webshop--frontend", Name: "web-0", Node: "a"})
			want.Pods, want.Namespaces["webshop/frontend"] = new(7), 4
		},
		"a name that fits two namespaces": func(c *cluster, _ *shoot, _ *numbers) {
			c.Projects = append(c.Projects,
				&fundamentdb.Project{Name: "a--b", Namespaces: []*fundamentdb.Namespace{{Name: "c"}}},
				&fundamentdb.Project{Name: "a", Namespaces: []*fundamentdb.Namespace{{Name: "b--c"}}})
		},
		"deleted rows with live names": func(c *cluster, _ *shoot, _ *numbers) {
			c.Projects[0].Namespaces = append(c.Projects[0].Namespaces, &fundamentdb.Namespace{Name: "api", Deleted: true})
			c.Projects = append(c.Projects, &fundamentdb.Project{Name: "webshop", Deleted: true, Namespaces: []*fundamentdb.Namespace{{Name: "api"}}})
		},
		"capacity is rounded to the nearest": func(_ *cluster, s *shoot, want *numbers) {
			s.Nodes[0].CPUMillis, s.Nodes[0].MemoryBytes = 3919, 16<<30+600<<10
			want.CPU, want.Memory = new(11_919), new(48<<10+1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, s := webshop()
			want := webshopNumbers()
			change(c, s, &want)
			w := newWorld(t)
			w.add(c, s)

			result := w.collect(c)
			require.Equal(t, inventory.Collected, result.Outcome, result.Message)
			got := w.numbers(c)
			want.Observed = got.Observed
			assert.Equal(t, want, got)
			assert.NotZero(t, s.Queries())
			assert.LessOrEqual(t, s.Queries(), int64(1), "one request per shoot")
		})
	}
}

func TestANamespaceEmptiesAndThenBecomesUnknown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cluster, shoot := webshop()
	w.add(cluster, shoot)
	w.collect(cluster)

	w.landscape.Update(shoot, func(s *landscape.Shoot) {
		s.Pods = slices.DeleteFunc(s.Pods, func(pod landscape.Pod) bool { return pod.Namespace == api })
	})
	w.collect(cluster)
	assert.Equal(t, map[string]int{"webshop/frontend": 3, "webshop/api": 0}, w.numbers(cluster).Namespaces)

	w.landscape.Update(shoot, func(s *landscape.Shoot) { s.TenantMetrics = landscape.Down })
	w.collect(cluster)
	assert.Empty(t, w.numbers(cluster).Namespaces)
	var untouched int
	require.NoError(t, w.db.Admin.QueryRow(t.Context(), "SELECT sum(pods) FROM fleetview.namespace_snapshots").Scan(&untouched))
	assert.Equal(t, 3, untouched)
}

func TestMockModeInventsStableNumbers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cluster, shoot := webshop()
	w.add(cluster, shoot)
	w.collector.Shoots = shoots.Mock{}

	w.collect(cluster)
	first := w.numbers(cluster)
	assert.Equal(t, "mock", first.Source)
	assert.Equal(t, map[string]int{"general": 2, "gpu": 1}, first.Pools)
	assert.Equal(t, *first.Pods, first.Namespaces["webshop/frontend"]+first.Namespaces["webshop/api"])
	assert.NotEqual(t, first.Namespaces["webshop/frontend"], first.Namespaces["webshop/api"])
	w.collect(cluster)
	assert.Equal(t, first.Namespaces, w.numbers(cluster).Namespaces)
	assert.Zero(t, shoot.Queries())
}
