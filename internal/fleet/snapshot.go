package fleet

import (
	"fmt"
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
