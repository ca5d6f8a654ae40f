package report

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// lines has each one's measure, and the job that supplies it to a cluster and to a project.
var lines = [live.Lines]struct {
	measure                measure
	clusterJob, projectJob string
}{
	live.CPU:      {measureCPU, shootmetrics.JobNodeExporter, shootmetrics.JobTenantCadvisor},
	live.Memory:   {measureMemory, shootmetrics.JobNodeExporter, shootmetrics.JobTenantCadvisor},
	live.Pods:     {measurePods, shootmetrics.JobKubelet, shootmetrics.JobTenantMetrics},
	live.Receive:  {measureNetwork, shootmetrics.JobCadvisor, shootmetrics.JobTenantCadvisor},
	live.Transmit: {measureNetwork, shootmetrics.JobCadvisor, shootmetrics.JobTenantCadvisor},
}

// TimeSeries reports the sums of a scope's clusters, and what each of those lacks.
func TimeSeries(scope live.Scope, sums live.Series) *organizationv1.WorkloadTimeSeries {
	series := &organizationv1.WorkloadTimeSeries{
		CpuCores: samples(sums.Points[live.CPU], 1), MemoryGib: samples(sums.Points[live.Memory], gibibyte), PodCount: samples(sums.Points[live.Pods], 1),
		NetworkReceiveMbS: samples(sums.Points[live.Receive], megabyte), NetworkTransmitMbS: samples(sums.Points[live.Transmit], megabyte),
		MetricsUnavailable: new(len(sums.Contributions) > 0 && min(len(sums.Points[live.CPU]), len(sums.Points[live.Memory]), len(sums.Points[live.Pods])) == 0),
	}
	for _, source := range sums.PodSources {
		series.PodsSources = append(series.PodsSources, string(source))
	}
	for _, contribution := range sums.Contributions {
		series.Unavailable = append(series.Unavailable, lacking(contribution, scope.Project != nil)...)
	}
	return series
}

func lacking(contribution live.Contribution, forProject bool) []*organizationv1.Unavailable {
	c := causes{cluster: contribution.Cluster, reason: contribution.Reason, jobs: contribution.Jobs}
	for l, own := range contribution.Lines {
		measure := lines[l].measure
		job := lines[l].clusterJob
		if forProject {
			job = lines[l].projectJob
		}
		if contribution.CutShort {
			c.cutShort(measure)
			if !own.Known {
				continue
			}
		}
		c.check(need{measure, job, own.Known || slices.Contains(own.Doubted[:], true), own.Worst})
		for doubt := range shootmetrics.Doubts {
			if own.Doubted[doubt] {
				c.doubt(doubt, shootmetrics.Coverage{}, nil, measure)
			}
		}
		if own.LeftOut && own.Known && !contribution.CutShort {
			c.add(partial("", shootmetrics.Coverage{}, "The cluster has no data for a part of the range, so the sums there are lower bounds."), measure)
		}
	}
	if contribution.HostTraffic {
		c.hostTraffic()
	}
	if contribution.OtherInterfaces {
		c.otherInterfaces()
	}
	for _, cause := range c.list {
		cause.Measures = slices.Compact(cause.Measures) // the network has two lines
	}
	return c.list
}

func samples(points []live.Point, per float64) []*organizationv1.Sample {
	// A line has thousands, so they share one allocation.
	room := make([]struct {
		sample organizationv1.Sample
		time   timestamppb.Timestamp
		value  float64
	}, len(points))
	samples := make([]*organizationv1.Sample, len(points))
	for i, point := range points {
		r := &room[i]
		at := time.UnixMilli(point.UnixMilli)
		r.time.Seconds = at.Unix()
		r.time.Nanos = int32(at.Nanosecond())
		r.value = point.Value / per
		samples[i] = &r.sample
		r.sample.Timestamp = &r.time
		r.sample.Value = &r.value
		if point.Partial {
			r.sample.Partial = new(true)
		}
	}
	return samples
}
