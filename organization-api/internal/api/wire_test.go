package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// The console is built against Fundament's definitions, so these names and numbers are not ours to change.
func TestTheConsolesFieldsKeepTheirNamesAndNumbers(t *testing.T) {
	const (
		series = "cpu_cores 10, memory_gib 20, pod_count 30, network_receive_mb_s 40, network_transmit_mb_s 50"
		stream = "totals 10, clusters 20, nodes 30, namespaces 40, time_series 50, refreshed_at 60, metrics_unavailable 70"
		past   = ", start 20, end 30, step_seconds 40"
		moving = ", window_seconds 20, start 30, end 40, step_seconds 50"
	)
	for name, want := range map[protoreflect.FullName]string{
		"ListClustersResponse": "clusters 10",
		"ClusterSummary":       "id 10, name 20, status 30, region 40, project_count 50, node_pool_count 60, sync_state 70",
		"GetClusterRequest":    "cluster_id 10",
		"GetClusterResponse":   "cluster 10",
		"ClusterDetails":       "id 10, name 20, region 30, kubernetes_version 40, status 50, created 60, sync_state 80",
		"SyncState":            "outbox_status 10, outbox_retries 20, outbox_error 30, shoot_status 40, shoot_message 50, status_updated_at 60",

		"GetClusterWorkloadMetricsRequest":    "cluster_id 10",
		"GetProjectWorkloadMetricsRequest":    "project_id 10",
		"GetClusterWorkloadTimeSeriesRequest": "cluster_id 10" + past,
		"GetProjectWorkloadTimeSeriesRequest": "project_id 10" + past,
		"GetOrgWorkloadTimeSeriesRequest":     "start 10, end 20, step_seconds 30",
		"StreamClusterWorkloadMetricsRequest": "cluster_id 10" + moving,
		"StreamProjectWorkloadMetricsRequest": "project_id 10" + moving,
		"StreamOrgWorkloadMetricsRequest":     "window_seconds 10, start 20, end 30, step_seconds 40",

		"GetClusterWorkloadMetricsResponse":    "totals 10, nodes 20, namespaces 30, metrics_unavailable 40",
		"GetOrgWorkloadMetricsResponse":        "totals 10, clusters 20, namespaces 30",
		"GetProjectWorkloadMetricsResponse":    "totals 10, namespaces 20, metrics_unavailable 30",
		"GetClusterWorkloadTimeSeriesResponse": series,
		"GetOrgWorkloadTimeSeriesResponse":     series,
		"GetProjectWorkloadTimeSeriesResponse": series,
		"WorkloadTimeSeries":                   series,
		"StreamClusterWorkloadMetricsResponse": stream,
		"StreamOrgWorkloadMetricsResponse":     stream,
		"StreamProjectWorkloadMetricsResponse": stream,

		"Sample":       "timestamp 10, value 20",
		"Usage":        "used 10, total 20, unit 30",
		"UsageTotals":  "cpu 10, memory 20, disk 30, pods 40",
		"NodeUsage":    "node 10, cpu 20, memory 30, pods 40",
		"ClusterUsage": "cluster_id 5, cluster_name 10, cpu 20, memory 30, pods 40, metrics_unavailable 50",
		"NamespaceUsage": "namespace 10, cpu_cores 20, memory_gib 30, pods 40, cpu_requests 50, cpu_limits 60, " +
			"memory_requests_gib 70, memory_limits_gib 80, network_receive_mb_s 90, network_transmit_mb_s 100",
	} {
		message, err := protoregistry.GlobalTypes.FindMessageByName("organization.v1." + name)
		require.NoError(t, err, name)
		const firstOfOurs = 200
		var got []string
		for i := range message.Descriptor().Fields().Len() {
			if field := message.Descriptor().Fields().Get(i); field.Number() < firstOfOurs {
				got = append(got, fmt.Sprintf("%s %d", field.Name(), field.Number()))
			}
		}
		assert.Equal(t, want, strings.Join(got, ", "), name)
	}
}
