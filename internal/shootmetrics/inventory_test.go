package shootmetrics_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// The collector's tests take the simulator's shoots all the way to the database.
// These cover central stores, and answers that no Prometheus would give.

func inventoryFrom(t *testing.T, l *landscape.Landscape, centralURL string, shoot *landscape.Shoot) (shootmetrics.Inventory, error) {
	t.Helper()
	resolver := l.Resolver(t, promresolver.Options{Central: &promresolver.Central{URL: centralURL}})
	target, err := resolver.Resolve(t.Context(), uuid.MustParse(shoot.ClusterID))
	require.NoError(t, err)
	return shootmetrics.ReadInventory(t.Context(), target)
}

func TestInventoryFromACentralStoreKeepsShootsApart(t *testing.T) {
	small := &landscape.Shoot{
		ClusterID: uuid.NewString(), TenantMetrics: landscape.Up,
		Nodes: []landscape.Node{{Name: "a"}}, Pods: []landscape.Pod{{Namespace: "web", Name: "a", Node: "a"}},
	}
	broken := &landscape.Shoot{
		ClusterID: uuid.NewString(), TenantMetrics: landscape.Up, KubeState: landscape.HalfDown,
		Nodes: []landscape.Node{{Name: "b"}, {Name: "c"}}, Pods: []landscape.Pod{{Namespace: "web", Name: "b", Node: "b"}},
	}
	l := landscape.New(t, small, broken)
	found, err := inventoryFrom(t, l, l.CentralURL, small)
	require.NoError(t, err)
	assert.Equal(t, fleet.NodeCount{Total: 1, Ready: 1}, found.Nodes)
	assert.Equal(t, map[string]int32{"web": 1}, found.Pods.ByNamespace)
	_, err = inventoryFrom(t, l, l.CentralURL, broken)
	assert.Equal(t, shootmetrics.KindNoData, promresolver.KindOf(err))
}

// inventoryOfBody serves a made-up body as the answer to the inventory query.
func inventoryOfBody(t *testing.T, body string) (shootmetrics.Inventory, error) {
	t.Helper()
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.FormValue("time"), "the shoot's clock decides")
		_, _ = io.WriteString(w, body)
	}))
	defer store.Close()
	shoot := &landscape.Shoot{ClusterID: uuid.NewString()}
	return inventoryFrom(t, landscape.New(t, shoot), store.URL, shoot)
}

// threeNodesAnd is a sound answer with more samples, each given as "part value [label value]".
func threeNodesAnd(samples ...string) string {
	all := append([]string{"kube-state-metrics 2"}, samples...)
	if !strings.HasPrefix(strings.Join(samples, ""), "nodes ") {
		all = append(all, "nodes 3")
	}
	for i, sample := range all {
		fields := append(strings.Fields(sample), "none", "")
		all[i] = fmt.Sprintf(`{"metric":{"part":%q,%q:%q},"value":[1,%q]}`, fields[0], fields[2], fields[3], fields[1])
	}
	return `{"status":"success","data":{"resultType":"vector","result":[` + strings.Join(all, ",") + `]}}`
}

func TestInventoryLeavesWhatIsMissingUnknown(t *testing.T) {
	found, err := inventoryOfBody(t, threeNodesAnd("allocatable 11.7605 resource cpu"))
	require.NoError(t, err)
	assert.Equal(t, shootmetrics.Inventory{
		NodeFacts:            &fleet.NodeFacts{AlertsIncomplete: true, Signals: &fleet.Signals{EtcdShares: map[string]float64{}, Backups: map[string]fleet.Backup{}}},
		Nodes:                fleet.NodeCount{Total: 3},
		CPUAllocatableMillis: new(int64(11761)),
		Jobs:                 shootmetrics.Jobs{KubeState: shootmetrics.JobUp},
	}, found)
}

func TestInventoryRefusesWhatCannotBeTrue(t *testing.T) {
	const pool = " label_worker_gardener_cloud_pool a"
	for _, body := range []string{
		threeNodesAnd("nodes 20001"),
		threeNodesAnd("nodes -1"),
		threeNodesAnd("nodes 2.5"),
		threeNodesAnd("nodes NaN"),
		threeNodesAnd("nodes 1", "nodes 1 other label"),
		threeNodesAnd("nodes_ready 4"),
		threeNodesAnd("pool_nodes 4" + pool),
		threeNodesAnd("nodes_ready 3", "pool_nodes 2", "pool_nodes 1"+pool, "pool_nodes_ready 2"+pool),
		threeNodesAnd("kubelet_pods +Inf"),
		threeNodesAnd("kubelet_pods 1000001"),
		threeNodesAnd("tenant-metrics_pods 600000 namespace a", "tenant-metrics_pods 600000 namespace b"),
		threeNodesAnd("kube-state-metrics_pods -3 namespace a"),
		threeNodesAnd("allocatable 1e9 resource cpu"),
		threeNodesAnd("allocatable 1e19 resource memory"),
		threeNodesAnd("allocatable 3e9 resource pods"),
		`{"status":"success","data":{"resultType":"vector","result":[null]}}`,
		`{"status":"success","data":{"resultType":"scalar","result":[1,"1"]}}`,
		`{"status":"error","errorType":"execution","error":"\u0000"}`,
		`{"status":"success"}`,
		`{}`,
		``,
	} {
		_, err := inventoryOfBody(t, body)
		assert.Equal(t, promresolver.KindBadResponse, promresolver.KindOf(err), "%s: %v", body, err)
	}
}
