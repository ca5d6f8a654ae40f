package report

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// TimeSeries sums the histories of a scope's clusters. At each moment, a measure
// is the sum over those that knew it, and has no sample if none did.
func TimeSeries(scope live.Scope, histories []live.History) *organizationv1.WorkloadTimeSeries {
	usageJob, podsJob := shootmetrics.JobNodeExporter, shootmetrics.JobKubelet
	if scope.Project != nil {
		usageJob, podsJob = shootmetrics.JobTenantCadvisor, shootmetrics.JobTenantMetrics
	}

	series := &organizationv1.WorkloadTimeSeries{}
	cpu, memory, pods, receive, transmit := sums{}, sums{}, sums{}, sums{}, sums{}
	sources := map[string]bool{}
	for _, history := range histories {
		var hasCPU, hasMemory, hasPods, hasReceive, hasTransmit bool
		for _, m := range history.Moments {
			hasCPU = cpu.add(m.At, m.Cores) || hasCPU
			hasMemory = memory.add(m.At, m.MemoryBytes) || hasMemory
			hasReceive = receive.add(m.At, m.ReceiveBytesPerSecond) || hasReceive
			hasTransmit = transmit.add(m.At, m.TransmitBytesPerSecond) || hasTransmit
			if pods.add(m.At, m.Pods) {
				hasPods, sources[string(m.PodSource)] = true, true
			}
		}
		series.Unavailable = append(series.Unavailable, explain(history.Cluster, history.Obstacle, []need{
			{measureCPU, usageJob, hasCPU},
			{measureMemory, usageJob, hasMemory},
			{measurePods, podsJob, hasPods},
			{measureNetwork, shootmetrics.JobTenantCadvisor, hasReceive && hasTransmit},
		})...)
	}

	series.CpuCores, series.MemoryGib, series.PodCount = cpu.samples(1), memory.samples(gibibyte), pods.samples(1)
	series.NetworkReceiveMbS, series.NetworkTransmitMbS = receive.samples(megabyte), transmit.samples(megabyte)
	series.PodsSources = slices.Sorted(maps.Keys(sources))
	series.MetricsUnavailable = new(len(histories) > 0 && len(pods) == 0)
	return series
}

// sums is a measure by Unix millisecond, which is Prometheus's resolution.
type sums map[int64]float64

func (s sums) add(at time.Time, value *float64) (known bool) {
	if value != nil {
		s[at.UnixMilli()] += *value
	}
	return value != nil
}

func (s sums) samples(per float64) []*organizationv1.Sample {
	samples := make([]*organizationv1.Sample, 0, len(s))
	for _, at := range slices.Sorted(maps.Keys(s)) {
		samples = append(samples, &organizationv1.Sample{Timestamp: timestamppb.New(time.UnixMilli(at)), Value: new(s[at] / per)})
	}
	return samples
}
