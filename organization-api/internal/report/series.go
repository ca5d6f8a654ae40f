package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// line is one measure of a time series, summed over clusters.
type line struct {
	measure measure
	job     string
	// isRate means that a young container makes it a lower bound.
	isRate bool
	of     func(shootmetrics.Moment) (*float64, shootmetrics.Coverage)
	// sums is keyed by Unix millisecond, which is Prometheus's resolution.
	sums map[int64]*lowerBound
}

type lowerBound struct {
	value   float64
	partial bool
}

// TimeSeries sums the histories of a scope's clusters. At each moment, a measure is the sum over
// those that knew it, and has no sample if none did. A sample that lacks a part is marked.
func TimeSeries(scope live.Scope, histories []live.History) *organizationv1.WorkloadTimeSeries {
	usageJob, podsJob, networkJob := shootmetrics.JobNodeExporter, shootmetrics.JobKubelet, shootmetrics.JobCadvisor
	if scope.Project != nil {
		usageJob, podsJob, networkJob = shootmetrics.JobTenantCadvisor, shootmetrics.JobTenantMetrics, shootmetrics.JobTenantCadvisor
	}
	type moment = shootmetrics.Moment
	type coverage = shootmetrics.Coverage
	cpu := newLine(measureCPU, usageJob, true, histories, func(m moment) (*float64, coverage) { return m.Cores, m.Gaps.Cores })
	memory := newLine(measureMemory, usageJob, false, histories, func(m moment) (*float64, coverage) { return m.MemoryBytes, m.Gaps.MemoryBytes })
	pods := newLine(measurePods, podsJob, false, histories, func(m moment) (*float64, coverage) { return m.Pods, m.Gaps.Pods })
	receive := newLine(measureNetwork, networkJob, true, histories, func(m moment) (*float64, coverage) { return m.ReceiveBytesPerSecond, m.Gaps.Network })
	transmit := newLine(measureNetwork, networkJob, true, histories, func(m moment) (*float64, coverage) { return m.TransmitBytesPerSecond, m.Gaps.Network })

	series, sources := &organizationv1.WorkloadTimeSeries{}, map[string]bool{}
	for _, history := range histories {
		c := causes{cluster: history.Cluster, obstacle: history.Obstacle}
		var hostTraffic bool
		for _, m := range history.Moments {
			c.jobs, hostTraffic = m.Jobs, hostTraffic || (m.Gaps.HostTraffic && m.ReceiveBytesPerSecond != nil)
			if m.Pods != nil {
				sources[string(m.PodSource)] = true
			}
		}
		for _, l := range []line{cpu, memory, pods, receive, transmit} {
			l.explain(history, &c)
		}
		if hostTraffic {
			c.hostTraffic()
		}
		for _, cause := range c.list {
			cause.Measures = slices.Compact(cause.Measures) // the network has two lines
		}
		series.Unavailable = append(series.Unavailable, c.list...)
	}

	series.CpuCores, series.MemoryGib, series.PodCount = cpu.samples(1), memory.samples(gibibyte), pods.samples(1)
	series.NetworkReceiveMbS, series.NetworkTransmitMbS = receive.samples(megabyte), transmit.samples(megabyte)
	series.PodsSources = slices.Sorted(maps.Keys(sources))
	series.MetricsUnavailable = new(len(histories) > 0 && len(pods.sums) == 0)
	return series
}

func newLine(measure measure, job string, isRate bool, histories []live.History, of func(shootmetrics.Moment) (*float64, shootmetrics.Coverage)) line {
	l := line{measure: measure, job: job, isRate: isRate, of: of, sums: map[int64]*lowerBound{}}
	for _, history := range histories {
		for _, m := range history.Moments {
			value, coverage := of(m)
			if value == nil {
				continue
			}
			sum := cmp.Or(l.sums[m.At.UnixMilli()], &lowerBound{})
			sum.value, sum.partial = sum.value+*value, sum.partial || coverage.Partial() || (isRate && m.Gaps.Young)
			l.sums[m.At.UnixMilli()] = sum
		}
	}
	return l
}

// explain names what one cluster lacks, and marks the samples to which it should have added.
func (l line) explain(history live.History, c *causes) {
	var worst shootmetrics.Coverage
	var young, leftOut bool
	known := make(map[int64]bool, len(history.Moments))
	for _, m := range history.Moments {
		value, coverage := l.of(m)
		if value != nil {
			known[m.At.UnixMilli()] = true
		}
		if coverage.Covered > 0 && coverage.Nodes-coverage.Covered > worst.Nodes-worst.Covered {
			worst = coverage
		}
		young = young || (l.isRate && m.Gaps.Young)
	}
	for at, sum := range l.sums {
		if !known[at] && at >= history.Cluster.Created.UnixMilli() {
			sum.partial, leftOut = true, true
		}
	}

	c.check(need{l.measure, l.job, len(known) > 0 || young, worst})
	if young {
		c.young(shootmetrics.Coverage{}, nil, l.measure)
	}
	if leftOut && len(known) > 0 {
		c.add(partial("", shootmetrics.Coverage{}, "The cluster has no data for a part of the range, so the sums there are lower bounds."), l.measure)
	}
}

func (l line) samples(per float64) []*organizationv1.Sample {
	samples := make([]*organizationv1.Sample, 0, len(l.sums))
	for _, at := range slices.Sorted(maps.Keys(l.sums)) {
		sum := l.sums[at]
		samples = append(samples, &organizationv1.Sample{Timestamp: timestamppb.New(time.UnixMilli(at)), Value: new(sum.value / per), Partial: fleet.OrNil(sum.partial)})
	}
	return samples
}
