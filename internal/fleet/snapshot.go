package fleet

import (
	"time"

	"github.com/google/uuid"
)

// PodSource says where a pod count comes from.
type PodSource string

// The sources, best first.
const (
	PodsFromTenantMetrics PodSource = "tenant-metrics"
	PodsFromKubeState     PodSource = "kube-state-metrics"
	PodsFromKubelet       PodSource = "kubelet"
	PodsFromMock          PodSource = "mock"
	PodsUnknown           PodSource = ""
)

// PodSources returns those that give a count.
func PodSources() []PodSource {
	return []PodSource{PodsFromTenantMetrics, PodsFromKubeState, PodsFromKubelet, PodsFromMock}
}

// Exact reports whether the source sees every pod.
func (s PodSource) Exact() bool { return s == PodsFromTenantMetrics || s == PodsFromKubeState }

// Explain says how good the source's counts are.
func (s PodSource) Explain() Explanation {
	switch {
	case s.Exact():
		return Explanation{string(s), "Exact, also for each namespace."}
	case s == PodsFromKubelet:
		return Explanation{string(s), "Approximate: kubelets miss unscheduled pods and unreachable nodes. " +
			"Enable the tenant-metrics extension on the shoot for exact counts."}
	case s == PodsFromMock:
		return Explanation{string(s), "Made up, because the collector runs in mock mode. Set PROMETHEUS_URL to per-shoot for real counts."}
	case s == PodsUnknown:
		return Explanation{"Unknown", "Not collected yet, not monitored, or Prometheus has no usable pod series. " +
			"Mend the collection, or enable the tenant-metrics extension on the shoot."}
	}
	return Explanation{Name: string(s)}
}

// Snapshot is what ran on a cluster at one instant. All is nil if it was never collected.
type Snapshot struct {
	Observed                                 *time.Time
	Nodes, NodesReady, Pods, PodsAllocatable *int32
	PodsSource                               PodSource
	CPUAllocatableM, MemoryAllocatableMi     *int64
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
}

// FailureKind is why the cluster's collection is failing, and empty if it is not.
func (c ClusterState) FailureKind() FailureKind {
	if !c.Measured() {
		return ""
	}
	return c.LastErrorKind
}
