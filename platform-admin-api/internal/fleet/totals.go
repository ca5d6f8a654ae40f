package fleet

import (
	"time"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/db"
)

// group is a set of clusters that are alike in all that a summary tells apart.
type group = *db.ClusterGroupListRow

// Sum adds up a measurement that some clusters may lack.
type Sum struct {
	total, measured, missing int64
}

// Value is nil if there are clusters that should add to the sum, and none does.
func (s Sum) Value() *int64 {
	if s.measured == 0 && s.missing > 0 {
		return nil
	}
	return &s.total
}

// Missing counts the ready, awake clusters that lack the measurement.
func (s Sum) Missing() int64 { return s.missing }

func (s *Sum) add(g group, total, measured int64) {
	s.total += total
	s.measured += measured
	s.missing += g.Clusters - measured
}

// Totals is what a set of live clusters adds up to.
type Totals struct {
	Clusters, NeedingAttention, Stale, Failing int64
	// Doubtful counts the clusters that are stale, failing or both.
	Doubtful int64

	Nodes, NodesReady, Pods, PodsAllocatable, CPUMillicores, MemoryMebibytes Sum
	// ExactPods and StalePods are parts of Pods.
	ExactPods, StalePods int64
	// Approximate counts the clusters whose pods come from a source that is not exact.
	Approximate    int64
	OldestObserved *time.Time
}

func (t *Totals) add(g group) {
	t.Clusters += g.Clusters
	if g.Status.NeedsAttention() {
		t.NeedingAttention += g.Clusters
	}
	if !g.Counted {
		return
	}
	if g.Stale {
		t.Stale += g.Clusters
		t.StalePods += g.Pods
	}
	if g.FailureKind != "" {
		t.Failing += g.Clusters
	}
	if g.Stale || g.FailureKind != "" {
		t.Doubtful += g.Clusters
	}
	if ExactSource(g.PodsSource) {
		t.ExactPods += g.Pods
	} else {
		t.Approximate += g.ClustersWithPods
	}
	t.Nodes.add(g, g.Nodes, g.ClustersWithNodes)
	t.NodesReady.add(g, g.NodesReady, g.ClustersWithNodes)
	t.Pods.add(g, g.Pods, g.ClustersWithPods)
	t.PodsAllocatable.add(g, g.PodsAllocatable, g.ClustersWithPodsAllocatable)
	t.CPUMillicores.add(g, g.CpuAllocatableM, g.ClustersWithCpu)
	t.MemoryMebibytes.add(g, g.MemoryAllocatableMi, g.ClustersWithMemory)
	t.OldestObserved = earlier(t.OldestObserved, g.OldestObserved)
}

// ExactSource reports whether a source of pod counts sees every pod.
func ExactSource(source string) bool {
	return source == "tenant-metrics" || source == "kube-state-metrics"
}

// earlier ignores a zero candidate, which stands for NULL.
func earlier(best *time.Time, candidate time.Time) *time.Time {
	if candidate.IsZero() || (best != nil && !candidate.Before(*best)) {
		return best
	}
	return &candidate
}
