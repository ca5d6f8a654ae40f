package once

import (
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Report is the result of a round. Its JSON form is a promise to scripts: only add to it.
type Report struct {
	Collected      int                       `json:"collected"`
	Hibernated     int                       `json:"hibernated"`
	NotMonitored   int                       `json:"not_monitored"`
	Failed         int                       `json:"failed"`
	Skipped        int                       `json:"skipped"`
	FailuresByKind map[fleet.FailureKind]int `json:"failures_by_kind"`
	Seconds        float64                   `json:"seconds"`
	// CatalogError says why the sync failed. The round then went by the last catalog.
	CatalogError string `json:"catalog_error,omitempty"`
	// NotSynced says why the catalog was left alone: this command has another scope.
	NotSynced string `json:"not_synced,omitempty"`
	// Reconcile is null then, in mock mode, and with the source gardener.
	Reconcile *ReconcileReport `json:"reconcile"`
	Clusters  []ClusterReport  `json:"clusters"`

	heartbeat fleet.Heartbeat
	// nobodySyncs makes NotSynced a fault.
	nobodySyncs bool
}

// ReconcileReport has either the summary or the error.
type ReconcileReport struct {
	*reconcile.Summary
	Error string `json:"error,omitempty"`
}

// ClusterReport is one cluster's attempt. A number that it did not measure is null.
type ClusterReport struct {
	ID           uuid.UUID         `json:"id"`
	Organization string            `json:"organization"`
	Name         string            `json:"name"`
	Outcome      inventory.Outcome `json:"outcome"`
	Nodes        *int32            `json:"nodes"`
	NodesReady   *int32            `json:"nodes_ready"`
	Pods         *int32            `json:"pods"`
	PodsSource   *fleet.PodSource  `json:"pods_source"`
	ErrorKind    fleet.FailureKind `json:"error_kind,omitempty"`
	Error        string            `json:"error,omitempty"`

	label string
}

// Clean reports whether nothing in the round failed.
func (r Report) Clean() bool {
	return r.Failed == 0 && r.CatalogError == "" && !r.nobodySyncs && (r.Reconcile == nil || r.Reconcile.Error == "")
}

func newReconcileReport(summary *reconcile.Summary, err error) *ReconcileReport {
	switch {
	case err != nil:
		return &ReconcileReport{Error: err.Error()}
	case summary != nil:
		return &ReconcileReport{Summary: summary}
	}
	return nil
}

func newClusterReport(cluster store.LiveCluster, result inventory.Result) ClusterReport {
	return ClusterReport{
		ID: cluster.ID, Organization: cluster.Organization, Name: cluster.Name, label: inventory.Label(cluster),
		Outcome: result.Outcome, ErrorKind: result.Kind, Error: result.Message,
		Nodes: result.Snapshot.Nodes, NodesReady: result.Snapshot.NodesReady,
		Pods: result.Snapshot.Pods, PodsSource: fleet.OrNil(result.Snapshot.PodsSource),
	}
}

func (r *Report) tally(took time.Duration) {
	r.Seconds = took.Round(time.Millisecond).Seconds()
	r.FailuresByKind = map[fleet.FailureKind]int{}
	for _, cluster := range r.Clusters {
		switch cluster.Outcome {
		case inventory.Collected:
			r.Collected++
		case inventory.Hibernated:
			r.Hibernated++
		case inventory.NotMonitored:
			r.NotMonitored++
		case inventory.Failed:
			r.Failed++
			r.FailuresByKind[cluster.ErrorKind]++
		default:
			r.Skipped++
		}
	}
}
