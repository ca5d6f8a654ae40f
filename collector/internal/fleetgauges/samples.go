package fleetgauges

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/common/clusterstatus"
)

// unknown is the label of clusters without a seed or a version.
const unknown = "unknown"

var driftKinds = []reconcile.Kind{
	reconcile.ShootWithoutCluster, reconcile.ShootOfDeletedCluster, reconcile.ClusterWithoutShoot, reconcile.VersionMismatch,
	reconcile.ShootInvalidClusterID, reconcile.ClusterWithSeveralShoots, reconcile.ShootUnlabeled,
}

type series struct {
	description *prometheus.Desc
	labeled     bool
	label       string
}

// samples holds each series that is known. Adding 0 makes one known, so that
// a graph tells "none" from "no data".
type samples map[series]float64

func (s samples) add(description *prometheus.Desc, value int64) {
	s[series{description: description}] += float64(value)
}

func (s samples) addFor(description *prometheus.Desc, label string, value int64) {
	s[series{description, true, label}] += float64(value)
}

func (r reading) samples() samples {
	s := samples{}
	s.add(organizations, r.contents.Organizations)
	s.add(projects, r.contents.Projects)
	s.add(namespaces, r.contents.Namespaces)
	r.addClusters(s)
	r.addUsage(s)
	for _, row := range r.findings {
		s.addFor(openFindings, row.Kind, row.Findings)
	}
	for _, heartbeat := range r.heartbeats {
		s.addFor(heartbeatOverdue, heartbeat.Name, when(heartbeat.Overdue, 1))
		if !heartbeat.Reported {
			continue
		}
		s[series{heartbeatAge, true, heartbeat.Name}] = max(0, heartbeat.AgeSeconds)
		s[series{heartbeatInterval, true, heartbeat.Name}] = heartbeat.IntervalSeconds
		if heartbeat.Name == "reconcile" {
			for _, kind := range driftKinds {
				s.addFor(openFindings, string(kind), 0)
			}
		}
	}
	return s
}

func (r reading) addClusters(s samples) {
	for _, status := range clusterstatus.All() {
		s.addFor(clusters, string(status), 0)
	}
	for kind := range inventory.Advice {
		s.addFor(failing, string(kind), 0)
	}
	for _, description := range []*prometheus.Desc{attention, counted, stale} {
		s.add(description, 0)
	}
	for _, g := range r.groups {
		s.addFor(clusters, g.Status, g.Clusters)
		s.addFor(versionClusters, cmp.Or(g.Version, unknown), g.Clusters)
		s.add(attention, when(clusterstatus.Status(g.Status).NeedsAttention(), g.Clusters))
		if !g.Counted {
			continue
		}
		s.add(counted, g.Clusters)
		s.add(stale, when(g.Stale, g.Clusters))
		s.addFor(seedCounted, cmp.Or(g.Seed, unknown), g.Clusters)
		s.addFor(seedFailing, cmp.Or(g.Seed, unknown), when(g.FailureKind != "", g.Clusters))
		if g.FailureKind != "" {
			s.addFor(failing, g.FailureKind, g.Clusters)
		}
	}
}

func (r reading) addUsage(s samples) {
	u := r.usage
	s.add(unmeasured, u.Unmeasured)
	for description, value := range map[*prometheus.Desc]float64{
		nodes: float64(u.Nodes), readyNodes: float64(u.NodesReady), pods: float64(u.Pods), allocatablePods: float64(u.PodsAllocatable),
		allocatableCPU: float64(u.CpuAllocatableM) / 1000, allocatableMemory: float64(u.MemoryAllocatableMi) * (1 << 20),
	} {
		if value >= 0 {
			s[series{description: description}] = value
		}
	}
	if u.Pods >= 0 {
		s.add(exactPods, u.ExactPods)
	}
}

func when(condition bool, value int64) int64 {
	if condition {
		return value
	}
	return 0
}
