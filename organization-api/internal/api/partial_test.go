package api_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

func coverage(a answer) []string {
	return a.rows("unavailable", "reason", "job", "measures", "nodesCovered", "nodesTotal", "namespaces")
}

func samples(series answer, name string) []string {
	return slices.Compact(series.rows(name, "value", "partial"))
}

func TestASumThatLacksANodeSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.shoots[0].Nodes[1].Down = []string{"node-exporter", "cadvisor", "tenant-cadvisor"}
	w.start(gardenconn.PerShoot)
	body := ids(w.web.ID, w.shop.ID)

	for _, scope := range []string{"Cluster", "Org"} {
		pushed := w.get("Stream"+scope+"WorkloadMetrics", body)
		for _, now := range []answer{w.get("Get"+scope+"WorkloadMetrics", body), pushed} {
			assert.JSONEq(t, totals(1, 4, 8, 1), now.field("totals"))
			assert.Equal(t, []string{"PARTIAL node-exporter [CPU,MEMORY] 1 2 -", "PARTIAL tenant-cadvisor [NETWORK,NAMESPACE_USAGE] 1 2 -"}, coverage(now))
		}
		for _, series := range []answer{w.get("Get"+scope+"WorkloadTimeSeries", body), pushed.child("timeSeries")} {
			assert.Equal(t, []string{"PARTIAL node-exporter [CPU,MEMORY] 1 2 -", "PARTIAL cadvisor [NETWORK] 1 2 -"}, coverage(series))
			assert.Equal(t, []string{"1 true", "0.04 true", "8 -"},
				slices.Concat(samples(series, "cpuCores"), samples(series, "networkReceiveMbS"), samples(series, "podCount")))
		}
	}
}

// Fundament's console draws an unset number as 0 unless this flag is set.
func TestMetricsAreUnavailableWhileAnyTotalIsUnset(t *testing.T) {
	t.Parallel()
	for _, change := range []func(*landscape.Shoot){
		func(s *landscape.Shoot) { s.NodeExporter = landscape.Down },
		func(s *landscape.Shoot) { s.KubeState = landscape.Down },
	} {
		w := newWorld(t)
		change(w.shoots[0])
		w.start(gardenconn.PerShoot)
		for _, method := range []string{"GetCluster", "GetOrg", "StreamCluster", "StreamOrg"} {
			assert.Equal(t, "true", w.get(method+"WorkloadMetrics", ids(w.web.ID, w.shop.ID)).field("metricsUnavailable"), method)
		}
	}
}

func TestAProjectOnANodeThatIsNotSeenIsUnset(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.shoots[0].Nodes[1].Down = []string{"tenant-cadvisor"}
	w.start(gardenconn.PerShoot)

	blog := w.get("GetProjectWorkloadMetrics", ids(w.web.ID, w.blog.ID))
	assert.Equal(t, []string{"tnt-blog--api 2 - - 0.5 1 0.5 1 - -"}, blog.rows("namespaces", namespaceFields...))
	assert.Empty(t, blog.child("totals").field("cpu"))
	assert.Equal(t, []string{"PARTIAL tenant-cadvisor [CPU,MEMORY,NETWORK,NAMESPACE_USAGE] 1 2 -"}, coverage(blog))
	series := w.get("GetProjectWorkloadTimeSeries", ids(w.web.ID, w.blog.ID))
	assert.Equal(t, []string{"-", "-", "2", "-", "-"}, flat(t, series))
	assert.Equal(t, []string{"PARTIAL tenant-cadvisor [CPU,MEMORY,NETWORK] 1 2 -"}, coverage(series))

	assert.Equal(t, []string{"0.125 true"}, samples(w.get("GetProjectWorkloadTimeSeries", ids(w.web.ID, w.shop.ID)), "cpuCores"))
}

func TestEachGapHasItsOwnReason(t *testing.T) {
	t.Parallel()
	type shoot = landscape.Shoot
	for name, c := range map[string]struct {
		change        func(*shoot)
		cluster, shop []string
	}{
		"a pod of another project has been scraped once": {
			func(s *shoot) { s.Pods[5].Young = true },
			[]string{"PARTIAL tenant-cadvisor [NETWORK,NAMESPACE_USAGE] 2 2 [tnt-blog--api]"}, nil,
		},
		"one of its own has": {
			func(s *shoot) { s.Pods[3].Young = true },
			[]string{"PARTIAL tenant-cadvisor [NETWORK,NAMESPACE_USAGE] 2 2 [tnt-webshop--api]"},
			[]string{"PARTIAL tenant-cadvisor [CPU,NETWORK,NAMESPACE_USAGE] 2 2 [tnt-webshop--api]"},
		},
		"a pod is on the host's network": {func(s *shoot) { s.Pods[0].HostNetwork = true }, nil, nil},
		"the extension is too old to tell": {
			func(s *shoot) { s.Pods[0].HostNetwork, s.OldExtension = true, true },
			[]string{"PARTIAL tenant-metrics [NAMESPACE_REQUESTS] - - -", "INEXACT tenant-metrics [NETWORK] - - -", "INEXACT tenant-cadvisor [NETWORK] - - -"},
			[]string{"PARTIAL tenant-metrics [NAMESPACE_REQUESTS] - - -", "INEXACT tenant-metrics [NETWORK] - - -", "INEXACT tenant-cadvisor [NETWORK] - - -"},
		},
		"our kube-state-metrics has missed ten pods": {
			func(s *shoot) {
				for i := range 10 {
					pod := landscape.NewPod("tnt-webshop--api", fmt.Sprint("new-", i), "a")
					pod.Unheard = true
					s.Pods = append(s.Pods, pod)
				}
			},
			[]string{"JOB_FROZEN tenant-metrics [NAMESPACE_PODS,NAMESPACE_REQUESTS] - - -", "INEXACT tenant-metrics [NETWORK] - - -"},
			[]string{"JOB_FROZEN tenant-metrics [PODS,NAMESPACE_PODS,NAMESPACE_REQUESTS] - - -", "INEXACT tenant-metrics [NETWORK] - - -"},
		},
		"a kubelet is down on stock Gardener": {
			func(s *shoot) { s.TenantMetrics, s.Nodes[0].Down = landscape.Absent, []string{"kube-kubelet"} },
			[]string{"PARTIAL kube-kubelet [PODS] 1 2 -", "JOB_MISSING tenant-metrics [NAMESPACE_PODS,NAMESPACE_REQUESTS] - - -", "INEXACT tenant-metrics [NETWORK] - - -"},
			[]string{"JOB_MISSING tenant-metrics [PODS,NAMESPACE_PODS,NAMESPACE_REQUESTS] - - -", "INEXACT tenant-metrics [NETWORK] - - -"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.change(w.shoots[0])
			w.start(gardenconn.PerShoot)
			assert.Equal(t, c.cluster, coverage(w.get("GetClusterWorkloadMetrics", ids(w.web.ID, w.shop.ID))))
			assert.Equal(t, c.shop, coverage(w.get("GetProjectWorkloadMetrics", ids(w.web.ID, w.shop.ID))))
		})
	}
}

func TestAPastThatLacksWhatWasDeletedSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.addCluster("old", stock)
	w.start(gardenconn.PerShoot)
	const life = " SET created = now() - interval '108 hours', deleted = now() - interval '60 hours' WHERE name = "
	w.exec("UPDATE tenant.clusters" + life + "'old'")
	w.exec("UPDATE tenant.namespaces" + life + "'gone'")

	for scope, cluster := range map[string]fmt.Stringer{"Org": old.ID, "Project": w.web.ID} {
		body := ids(w.web.ID, w.shop.ID)
		for _, series := range []answer{w.get("Get"+scope+"WorkloadTimeSeries", body), w.get("Stream"+scope+"WorkloadMetrics", body).child("timeSeries")} {
			assert.Equal(t, []string{"-", "-", "-", "true", "true", "-", "-", "-"}, series.rows("cpuCores", "partial"), scope)
			assert.Equal(t, []string{"PARTIAL " + cluster.String()}, series.rows("unavailable", "reason", "clusterId"), scope)
		}
	}
	assert.Empty(t, coverage(w.get("GetProjectWorkloadTimeSeries", ids(w.web.ID, w.blog.ID))))
}
