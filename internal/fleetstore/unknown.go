package fleetstore

import (
	"cmp"
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// These say why a number of a cluster is unknown, for the pages and the API alike.

// WhyNoSnapshot is empty if the cluster has one.
func (c ClusterState) WhyNoSnapshot() string {
	start := "Never collected"
	if c.Outdated {
		start = "Not collected since it was last hibernated or not ready"
	}
	switch {
	case c.Observed != nil:
		return ""
	case c.NotMonitored(), c.Unaccounted:
		return c.WhyNotMeasured()
	case c.FailureKind() != "":
		return start + ". " + c.FailureAdvice()
	case !c.Counted:
		return start + ": " + fleet.WhyNotCounted
	case !c.Outdated:
		start = "Not collected yet"
	}
	return start + ". If this lasts longer than one inventory interval, check that the collector runs."
}

// WhyNotMeasured is for a cluster that adds nothing to the totals.
func (c ClusterState) WhyNotMeasured() string {
	switch {
	case c.Counted && fleet.OrZero(c.Shoot).SelfHosted:
		return fleet.WhySelfHosted
	case c.Counted:
		return fleet.WhyNotMonitored
	case c.Status == fleet.Lost:
		return fleet.WhyLost
	case c.Unaccounted:
		return fleet.WhyHalfCreated
	}
	return "Not counted: " + fleet.WhyNotCounted + " Its page has the last known numbers."
}

// WhyPodsInexact says how good the count of pods is, or why there is none.
func (c ClusterState) WhyPodsInexact() string { return cmp.Or(c.WhyNoSnapshot(), c.PodsAdvice()) }

// WhyCapacityUnknown is empty if all three allocatable amounts are known.
func (c ClusterState) WhyCapacityUnknown() string {
	if c.PodsAllocatable != nil && c.CPUAllocatableM != nil && c.MemoryAllocatableMi != nil {
		return ""
	}
	return cmp.Or(c.WhyNoSnapshot(), "Capacity is unknown: the job kube-state-metrics has no kube_node_status_allocatable for at least one node.")
}

// WhyPoolUnknown is empty if a pool's row, which was observed then, belongs to the cluster's snapshot.
func (c ClusterState) WhyPoolUnknown(sharesWorker bool, observed time.Time) string {
	switch {
	case c.Observed == nil:
		return c.WhyNoSnapshot()
	case sharesWorker:
		return "Two pools have the same worker name, so their nodes cannot be told apart. Rename one of them."
	case observed.Equal(*c.Observed):
		return ""
	case c.NodesUnmatched > 0:
		return fmt.Sprintf("No node is known to have this pool's label, and we cannot match the label of %d of the cluster's nodes. "+
			"The command collector probe lists the labels.", c.NodesUnmatched)
	}
	return "The pool was not part of the last collection."
}

// WhyNamespaceUnknown is WhyPoolUnknown for a namespace's pods.
func (c ClusterState) WhyNamespaceUnknown(ambiguous bool, observed time.Time) string {
	switch {
	case c.Observed == nil:
		return c.WhyNoSnapshot()
	case ambiguous:
		return "Two namespaces have the same name on the cluster, so their pods cannot be told apart. Rename one of them."
	case observed.Equal(*c.Observed):
		return ""
	case c.PodsSource == fleet.PodsUnknown || c.PodsSource == fleet.PodsFromKubelet:
		return "This shoot's Prometheus does not see tenant namespaces. " + c.SourceReason.Advice()
	}
	return "The namespace was not part of the last collection. The next one will count it."
}
