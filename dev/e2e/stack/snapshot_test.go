//go:build e2e

package stack

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/kubename"
)

// snapshot is what the collector stored for a database's only cluster. The maps are keyed by the host's names.
type snapshot struct {
	Nodes      realstack.NodeCount
	Pods       int
	PodsSource string
	Pools      map[string]realstack.NodeCount
	Namespaces map[string]int

	PodsAllocatable, CPUAllocatableM, MemoryAllocatableMi int64
}

// collect runs the real collector for one round under its own role.
func collect(t *testing.T, db *pgtest.DB, kubeconfig string) snapshot {
	t.Helper()
	result := process.Exec(t, "collector", process.Env{
		"DATABASE_URL": db.URL(database.LoginCollector), "GARDENER_KUBECONFIG": kubeconfig, "INVENTORY_TIMEOUT": "2m",
	}, "once")
	require.Zero(t, result.ExitCode, "%s\n%s", result.Stdout, result.Stderr)
	return stored(t, db)
}

func stored(t *testing.T, db *pgtest.DB) snapshot {
	t.Helper()
	s := snapshot{Pools: map[string]realstack.NodeCount{}, Namespaces: map[string]int{}}
	require.NoError(t, db.Admin.QueryRow(t.Context(), `
		SELECT nodes, nodes_ready, pods, pods_source, pods_allocatable, cpu_allocatable_m, memory_allocatable_mi
		FROM fleetview.cluster_snapshots`,
	).Scan(&s.Nodes.Total, &s.Nodes.Ready, &s.Pods, &s.PodsSource, &s.PodsAllocatable, &s.CPUAllocatableM, &s.MemoryAllocatableMi))

	var name string
	var nodes realstack.NodeCount
	var pods int
	rows, _ := db.Admin.Query(t.Context(), // ForEachRow returns the error
		"SELECT name, nodes, nodes_ready FROM fleetview.node_pool_snapshots JOIN tenant.node_pools p ON p.id = node_pool_id")
	_, err := pgx.ForEachRow(rows, []any{&name, &nodes.Total, &nodes.Ready}, func() error { s.Pools[name] = nodes; return nil })
	require.NoError(t, err)
	rows, _ = db.Admin.Query(t.Context(),
		"SELECT name, pods FROM fleetview.namespace_snapshots JOIN tenant.namespaces n ON n.id = namespace_id WHERE pods IS NOT NULL")
	_, err = pgx.ForEachRow(rows, []any{&name, &pods}, func() error { s.Namespaces[name] = pods; return nil })
	require.NoError(t, err)
	return s
}

// expected is the snapshot that the API server's lists call for, given the source of pods.
func (s *shop) expected(census realstack.Census, source string) snapshot {
	want := snapshot{
		Nodes: census.Nodes, Pods: census.Pods, PodsSource: source,
		Pools: map[string]realstack.NodeCount{}, Namespaces: map[string]int{},
		PodsAllocatable: census.PodsAllocatable, CPUAllocatableM: census.CPUAllocatableM, MemoryAllocatableMi: census.MemoryAllocatableMi,
	}
	for _, pool := range s.cluster.Pools {
		want.Pools[pool.Name] = census.Pools[kubename.Worker(pool.Name)]
	}
	if source == "kubelet" {
		want.Pods = census.KubeletPods
		return want
	}
	for name, onCluster := range s.onCluster {
		want.Namespaces[name] = census.Namespaces[onCluster]
	}
	return want
}
