package fleet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Snapshot is what ran on a cluster at one instant. All is nil if it was never collected.
type Snapshot struct {
	Observed                                 *time.Time
	Nodes, NodesReady, Pods, PodsAllocatable *int32
	PodsSource                               PodSource
	CPUAllocatableM, MemoryAllocatableMi     *int64
	// SourceReason is empty if the extension was used, or if none is needed.
	SourceReason SourceReason
	// PodsNodesCovered is how many nodes add to Pods, if that is a sum over the kubelets.
	PodsNodesCovered *int32
	// NodesUnmatched counts the nodes that may belong to any pool, because we cannot match their label.
	NodesUnmatched int32
	// NodeFacts is nil in mock mode, and in a snapshot of an earlier release.
	NodeFacts *NodeFacts
}

// PodsAdvice says how good the count of pods is, and how to get a better one.
func (s Snapshot) PodsAdvice() string {
	advice := s.PodsSource.Explain().Advice
	if s.PodsSource == PodsUnknown {
		advice = "Pods are unknown: no kubelet reports them."
	}
	if covered := s.PodsNodesCovered; covered != nil && *covered < OrZero(s.Nodes) {
		advice += fmt.Sprintf(" This count covers only %d of %d nodes.", *covered, *s.Nodes)
	}
	if s.SourceReason != "" || s.PodsSource == PodsFromKubelet || s.PodsSource == PodsUnknown {
		advice += " " + s.SourceReason.Advice()
	}
	return advice
}

// NodeCount is a number of nodes, and how many of them are ready.
type NodeCount struct{ Total, Ready int32 }

// Collection is a snapshot with its parts. A pool or a namespace that it lacks is unknown.
type Collection struct {
	Snapshot
	Pools         map[uuid.UUID]NodeCount
	NamespacePods map[uuid.UUID]int32
	// Named is set for a cluster with a NamespaceProject, if the answer can tell its namespaces apart.
	Named *NamedNamespaces
}

// MaxNamespaces is how many of the namespaces that a shoot names get a row each.
const MaxNamespaces = 2000

// NamedNamespaces is the namespaces that a shoot's answer names.
type NamedNamespaces struct {
	// Rows has the largest, and one row for the rest.
	Rows  []Namespace
	Count int32
}

// Attempts is how the collection of a cluster has gone.
type Attempts struct {
	// Attempted is the start of the last attempt, and nil before the first.
	Attempted *time.Time
	// The rest describes the current run of failures, and is zero if the last attempt did not fail.
	LastErrorKind             FailureKind
	LastError                 *string
	LastErrorAt, FailingSince *time.Time
	Failures                  int32
}

// ClusterState is a cluster with all that a list shows of it. Its snapshot is
// the last known, and part of a total only if it is Measured.
type ClusterState struct {
	Cluster
	OrganizationName string
	OrganizationLive bool
	Size
	Snapshot
	Attempts
	// Stale means that a snapshot is expected, and there is none within the allowance.
	Stale bool
	// Outdated means that the snapshot is left out, because it is from before the cluster last slept.
	Outdated bool
	// Central is as in the inventory's Heartbeat, and NoCollector as in Freshness.
	Central, NoCollector bool
	// ShootSeen is when its Shoot was last read, and nil if it has none.
	ShootSeen *time.Time
	// Report is its Shoot's, and zero if there is none.
	Report Report
	// NextExpiry is when the first of its versions is due to be forced, if one is.
	NextExpiry *time.Time
	// Unpredictable means that nothing can be said of that.
	Unpredictable bool
	// Load is nil unless the cluster is counted, and history has a recent hour of it.
	Load *Load
	// PoolsAtMinimum counts those that have no more nodes than their autoscaler's minimum. It is nil if a pool's nodes are unknown.
	PoolsAtMinimum *int32
}

// KnownStale is Stale, or nil if that is false while no collector runs.
func (c ClusterState) KnownStale() *bool {
	if c.NoCollector && !c.Stale {
		return nil
	}
	return &c.Stale
}

// AllPoolsAtMinimum is nil if that is unknown.
func (c ClusterState) AllPoolsAtMinimum() *bool {
	if c.PoolsAtMinimum == nil {
		return nil
	}
	return new(*c.PoolsAtMinimum == c.NodePools)
}

// OtherKubelets returns the nodes whose Kubernetes version is not the Shoot's.
func (c ClusterState) OtherKubelets() []Tally {
	if !c.Measured() || c.ShootVersion == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(OrZero(c.NodeFacts).Kubelets), func(t Tally) bool {
		plain, _, _ := strings.Cut(strings.ReplaceAll(t.Value, "+", "-"), "-")
		return plain == strings.TrimPrefix(*c.ShootVersion, "v")
	})
}

// FailureKind is why the cluster's collection is failing, and empty if it is not.
func (c ClusterState) FailureKind() FailureKind {
	if !c.Measured() {
		return ""
	}
	return c.LastErrorKind
}

// FailureAdvice says what to do about FailureKind.
func (c ClusterState) FailureAdvice() string { return c.FailureKind().Advice(c.Central) }
