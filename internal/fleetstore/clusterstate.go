package fleetstore

import (
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// ClusterState is a cluster with all that a list shows of it. Its snapshot is
// the last known, and part of a total only if it is Measured.
type ClusterState struct {
	fleet.Cluster
	OrganizationName string
	OrganizationLive bool
	fleet.Size
	fleet.Snapshot
	fleet.Attempts
	// Stale means that a snapshot is expected, and there is none within the allowance.
	Stale bool
	// Outdated means that the snapshot is left out, because it is from before the cluster last slept.
	Outdated bool
	// Central is as in the inventory's Heartbeat, and NoCollector as in Freshness.
	Central, NoCollector bool
	// ShootSeen is when its Shoot was last read, and nil if it has none.
	ShootSeen *time.Time
	// Shoot is nil if the garden has none for the cluster, or several.
	Shoot *fleet.Shoot
	// Tags are the last known, and empty if it has never had a Shoot.
	Tags fleet.Tags
	// Checks is empty for a cluster that is not live.
	Checks fleet.CheckResults
	// SeedTrouble is that of a live cluster's seed, whether or not it is the cluster's cause.
	SeedTrouble fleet.Trouble
	// NextExpiry is when the first of its versions is due to be forced, if one is.
	NextExpiry *time.Time
	// Unpredictable means that nothing can be said of that.
	Unpredictable bool
	// Load is nil unless the cluster is counted, and history has a recent hour of it.
	Load *history.Load
	// PoolsAtMinimum counts those that have no more nodes than their autoscaler's minimum. It is nil if a pool's nodes are unknown.
	PoolsAtMinimum *int32
}

// Report is its Shoot's, and zero if there is none.
func (c ClusterState) Report() fleet.Report { return fleet.OrZero(fleet.OrZero(c.Shoot).Report) }

// Advice says what to do about its cause, if it has one.
func (c ClusterState) Advice() string {
	if !c.NeedsAttention() {
		return ""
	}
	return c.Cause.Advice(c.Report().Operation)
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
func (c ClusterState) OtherKubelets() []fleet.Tally {
	if !c.Measured() || c.ShootVersion == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(fleet.OrZero(c.NodeFacts).Kubelets), func(t fleet.Tally) bool {
		plain, _, _ := strings.Cut(strings.ReplaceAll(t.Value, "+", "-"), "-")
		return plain == strings.TrimPrefix(*c.ShootVersion, "v")
	})
}

// OtherPoolVersions returns the Kubernetes versions that pools are pinned to, if they are not the control plane's.
func (c ClusterState) OtherPoolVersions() []string {
	shoot := fleet.OrZero(c.Shoot)
	var versions []string
	for _, pool := range shoot.Workers {
		if pool.Kubernetes != "" && pool.Kubernetes != shoot.KubernetesVersion && !slices.Contains(versions, pool.Kubernetes) {
			versions = append(versions, pool.Kubernetes)
		}
	}
	return versions
}

// FailureKind is why the cluster's collection is failing, and empty if it is not.
func (c ClusterState) FailureKind() fleet.FailureKind {
	if !c.Measured() {
		return ""
	}
	return c.LastErrorKind
}

// FailureAdvice says what to do about FailureKind.
func (c ClusterState) FailureAdvice() string { return c.FailureKind().Advice(c.Central) }

// ChecksThatAre returns the results with an outcome.
func (c ClusterState) ChecksThatAre(outcome fleet.Outcome) fleet.CheckResults {
	return slices.DeleteFunc(slices.Clone(c.Checks), func(r fleet.CheckResult) bool { return r.Outcome != outcome })
}
