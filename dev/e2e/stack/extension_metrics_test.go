//go:build e2e

package stack

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

func TestExtensionGivesExactPodsPerNamespace(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	api, monitoring, census := shop.run(t, realstack.MonitoringOptions{Pods: realstack.TenantMetrics})

	t.Run("the collector's counts equal the API server's", func(t *testing.T) {
		assert.Equal(t, shop.expected(census, "tenant-metrics"), collect(t, shop.db, api.Kubeconfig))
	})

	t.Run("the stock jobs' series are unchanged", func(t *testing.T) {
		without := startMonitoring(t, api, realstack.MonitoringOptions{Pods: realstack.Stock})
		// Three jobs have the port of the stand-ins in their labels, which differs between runs.
		const stock = `{job=~".+", job!~"tenant-.+|kube-kubelet-seed|kube-apiserver|node-exporter"}`
		require.NotEmpty(t, series(t, without, `kube_pod_status_phase{job="kube-state-metrics"}`))
		assert.Equal(t, series(t, without, stock), series(t, monitoring, stock))
		const values = `{job="kube-state-metrics", __name__=~"kube_.+"} > 0`
		assert.Equal(t, series(t, without, values), series(t, monitoring, values))
	})

	t.Run("only the contract's metrics are stored, and Gardener's selectors miss them", func(t *testing.T) {
		assert.Equal(t, []string{
			`tenant_container_cpu_usage_seconds_total{job="tenant-cadvisor"}`,
			`tenant_container_memory_working_set_bytes{job="tenant-cadvisor"}`,
			`tenant_container_network_receive_bytes_total{job="tenant-cadvisor"}`,
			`tenant_container_network_transmit_bytes_total{job="tenant-cadvisor"}`,
			`tenant_kube_pod_container_resource_limits{job="tenant-metrics"}`,
			`tenant_kube_pod_container_resource_requests{job="tenant-metrics"}`,
			`tenant_kube_pod_status_phase{job="tenant-metrics"}`,
			`tenant_kube_pod_status_qos_class{job="tenant-metrics"}`,
		}, series(t, monitoring, `count by (__name__, job) ({job=~"tenant-.+", __name__!~"up|scrape_.+"})`))
		assert.Empty(t, series(t, monitoring, `{job=~"tenant-.+", type!=""}`))
	})

	t.Run("a pod costs the documented number of series", func(t *testing.T) {
		assert.Len(t, series(t, monitoring, `{job="tenant-metrics", pod!=""}`), (3+4+1)*len(shop.workload.Pods))
		assert.Len(t, series(t, monitoring, `{job="tenant-cadvisor", pod!=""}`), (2+2+2)*census.KubeletPods)
	})

	t.Run("the exporter can only list and watch pods", func(t *testing.T) {
		exporter, err := api.ServiceAccount(t.Context(), "kube-system", "tenant-metrics")
		require.NoError(t, err)
		require.NoError(t, exporter.Client.List(t.Context(), &corev1.PodList{}))
		for _, list := range []client.ObjectList{&corev1.SecretList{}, &corev1.NodeList{}, &corev1.ConfigMapList{}} {
			assert.True(t, apierrors.IsForbidden(exporter.Client.List(t.Context(), list)), "%T", list)
		}
	})
}

func TestExtensionOverItsLimitLeavesTheKubeletsCount(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	api, monitoring, census := shop.run(t, realstack.MonitoringOptions{
		Pods: realstack.TenantMetrics, ExtensionSettings: process.Env{"SAMPLE_LIMIT": "100"},
	})

	assert.Len(t, series(t, monitoring, `up{job="tenant-metrics"} == 0`), 1)
	assert.Empty(t, series(t, monitoring, `tenant_kube_pod_status_phase`))
	assert.Equal(t, shop.expected(census, "kubelet"), collect(t, shop.db, api.Kubeconfig))
}

// series returns the sorted names and labels in a query's result.
func series(t *testing.T, monitoring *realstack.Monitoring, query string) []string {
	t.Helper()
	vector, err := monitoring.Query(t.Context(), query)
	require.NoError(t, err)
	var names []string
	for _, sample := range vector {
		names = append(names, sample.Metric.String())
	}
	slices.Sort(names)
	return names
}
