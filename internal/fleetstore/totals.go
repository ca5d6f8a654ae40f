package fleetstore

import (
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Group is a set of live clusters that are alike in all that a summary tells apart.
type Group struct {
	// OrganizationID is zero in a summary of the whole fleet.
	OrganizationID        uuid.UUID
	Region, Version, Seed string
	// Key is the value of Grouping.Key.
	Key                                    string
	Status                                 fleet.Status
	Counted, Unaccounted, Monitored, Stale bool
	PodsSource                             fleet.PodSource
	FailureKind                            fleet.FailureKind
	// Its Detail is that of one of the clusters, and its CauseSince the earliest.
	fleet.Trouble
	// Muted is set only with a cause.
	Muted bool

	Clusters, Projects int64
	Namespaces         Sum
	Measurements
	OldestObserved, FailingSince *time.Time
	// Failure is the error of one of the clusters.
	Failure string
	// Central is as in the inventory's Heartbeat, and NoCollector as in Freshness.
	Central, NoCollector bool
}

// Sum adds up a measurement that some clusters may lack.
type Sum struct {
	total, measured, missing int64
}

// NewSum returns the sum over a number of clusters, of which some have the measurement.
func NewSum(total, measured, clusters int64) Sum {
	return Sum{total: total, measured: measured, missing: clusters - measured}
}

// Value is nil if there are clusters that should add to the sum, and none has been measured.
func (s Sum) Value() *int64 {
	if s.measured == 0 && s.missing > 0 {
		return nil
	}
	return &s.total
}

// Missing counts the clusters that should add to the sum, and lack the measurement.
func (s Sum) Missing() int64 { return s.missing }

// AtLeast reports whether Value is a lower bound.
func (s Sum) AtLeast() bool { return s.missing > 0 }

func (s *Sum) add(other Sum) {
	s.total += other.total
	s.measured += other.measured
	s.missing += other.missing
}

// Measurements is the sums of some clusters' snapshots.
type Measurements struct {
	Nodes, NodesReady, Pods, PodsAllocatable, CPUMillicores, MemoryMebibytes Sum
	// These add up the clusters' Load, and are unknown without Grouping.Use.
	UsedMillicores, UsedMebibytes Sum
}

// CapacityMissing counts the clusters that are missing from the least complete sum of what is allocatable.
func (m Measurements) CapacityMissing() int64 {
	return max(m.PodsAllocatable.missing, m.CPUMillicores.missing, m.MemoryMebibytes.missing)
}

// Totals is what a set of live clusters adds up to.
type Totals struct {
	Clusters, NeedingAttention, Projects int64
	// Muted is a part of NeedingAttention.
	Muted      int64
	Namespaces Sum
	// Unaccounted clusters are not counted, and are missing from the Measurements.
	Unaccounted int64
	// The rest covers the Counted clusters. Doubtful ones are stale, failing or both.
	Counted, NotMonitored, Stale, Failing, Doubtful int64
	Measurements
	// StalePods is a part of Pods, and StaleApproximate of Approximate.
	StalePods, StaleApproximate int64
	// Approximate counts the clusters whose pods come from a source that is not exact.
	Approximate    int64
	OldestObserved *time.Time

	exactPods   int64
	noCollector bool
}

// KnownStale is Stale, or nil if that is 0 while no collector runs.
func (t Totals) KnownStale() *int64 {
	if t.noCollector && t.Stale == 0 {
		return nil
	}
	return &t.Stale
}

// ExactPods is the part of Pods that comes from an exact source, and unknown if Pods is.
func (t Totals) ExactPods() *int64 {
	if t.Pods.Value() == nil {
		return nil
	}
	return &t.exactPods
}

// Add adds the totals of other clusters.
func (t *Totals) Add(other Totals) {
	t.noCollector = t.noCollector || other.noCollector
	t.Clusters += other.Clusters
	t.NeedingAttention += other.NeedingAttention
	t.Projects += other.Projects
	t.Muted += other.Muted
	t.Unaccounted += other.Unaccounted
	t.Counted += other.Counted
	t.NotMonitored += other.NotMonitored
	t.Stale += other.Stale
	t.Failing += other.Failing
	t.Doubtful += other.Doubtful
	t.StalePods += other.StalePods
	t.StaleApproximate += other.StaleApproximate
	t.Approximate += other.Approximate
	t.exactPods += other.exactPods
	t.Namespaces.add(other.Namespaces)
	t.Nodes.add(other.Nodes)
	t.NodesReady.add(other.NodesReady)
	t.Pods.add(other.Pods)
	t.PodsAllocatable.add(other.PodsAllocatable)
	t.CPUMillicores.add(other.CPUMillicores)
	t.MemoryMebibytes.add(other.MemoryMebibytes)
	t.UsedMillicores.add(other.UsedMillicores)
	t.UsedMebibytes.add(other.UsedMebibytes)
	t.OldestObserved = fleet.Earliest(t.OldestObserved, other.OldestObserved)
}

// Totals returns what the group adds to a sum.
func (g *Group) Totals() Totals {
	allIf := func(holds bool) int64 {
		if holds {
			return g.Clusters
		}
		return 0
	}
	t := Totals{
		Clusters:         g.Clusters,
		Projects:         g.Projects,
		Namespaces:       g.Namespaces,
		NeedingAttention: allIf(g.Cause != ""),
		Muted:            allIf(g.Muted),
		noCollector:      g.NoCollector,
	}
	if g.Unaccounted {
		t.Unaccounted = g.Clusters
		t.Measurements = g.Measurements
	}
	if !g.Counted {
		return t
	}
	t.Counted = g.Clusters
	t.NotMonitored = allIf(!g.Monitored)
	t.Stale = allIf(g.Stale)
	t.Failing = allIf(g.FailureKind != "")
	t.Doubtful = allIf(g.Stale || g.FailureKind != "")
	t.Measurements = g.Measurements
	t.OldestObserved = g.OldestObserved
	if g.PodsSource.Exact() {
		t.exactPods = g.Pods.total
	} else {
		t.Approximate = g.Pods.measured
	}
	if g.Stale {
		t.StalePods = g.Pods.total
		t.StaleApproximate = t.Approximate
	}
	return t
}
