package report

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// MarkDeleted marks the samples that lack a cluster or a namespace, because that has been deleted since.
func MarkDeleted(series *organizationv1.WorkloadTimeSeries, deleted []live.Deleted) {
	named := map[uuid.UUID]bool{}
	for _, d := range deleted {
		var lacking bool
		for _, samples := range [][]*organizationv1.Sample{series.CpuCores, series.MemoryGib, series.PodCount, series.NetworkReceiveMbS, series.NetworkTransmitMbS} {
			for _, sample := range samples[firstFrom(samples, d.From):max(firstFrom(samples, d.From), firstFrom(samples, d.Until))] {
				sample.Partial = new(true)
				lacking = true
			}
		}
		if lacking && !named[d.Cluster] {
			cause := partial("", shootmetrics.Coverage{}, "A cluster or a namespace has been deleted and is not asked, so the sums during its life are lower bounds.")
			cause.ClusterId = new(d.Cluster.String())
			cause.Measures = []measure{measureCPU, measureMemory, measurePods, measureNetwork}
			series.Unavailable = append(series.Unavailable, cause)
			named[d.Cluster] = true
		}
	}
}

func firstFrom(samples []*organizationv1.Sample, at time.Time) int {
	i, _ := slices.BinarySearchFunc(samples, at, func(sample *organizationv1.Sample, at time.Time) int {
		return sample.GetTimestamp().AsTime().Compare(at)
	})
	return i
}
