package once

import (
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// Report is the result of a round. Its JSON form is a promise to scripts: only add to it.
type Report struct {
	Collected      int                       `json:"collected"`
	Hibernated     int                       `json:"hibernated"`
	Failed         int                       `json:"failed"`
	Skipped        int                       `json:"skipped"`
	FailuresByKind map[promresolver.Kind]int `json:"failures_by_kind"`
	Seconds        float64                   `json:"seconds"`
	// Reconcile is null in mock mode.
	Reconcile *ReconcileReport `json:"reconcile"`
	Clusters  []ClusterReport  `json:"clusters"`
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
	PodsSource   *string           `json:"pods_source"`
	ErrorKind    promresolver.Kind `json:"error_kind,omitempty"`
	Error        string            `json:"error,omitempty"`

	label string
}

// Clean reports whether nothing in the round failed.
func (r Report) Clean() bool { return r.Failed == 0 && (r.Reconcile == nil || r.Reconcile.Error == "") }

func newReconcileReport(summary reconcile.Summary, err error) *ReconcileReport {
	if err != nil {
		return &ReconcileReport{Error: err.Error()}
	}
	return &ReconcileReport{Summary: &summary}
}

func newClusterReport(cluster store.ClusterListLiveRow, result inventory.Result) ClusterReport {
	report := ClusterReport{
		ID: cluster.ID, Organization: cluster.Organization, Name: cluster.Name, label: inventory.Label(cluster),
		Outcome: result.Outcome, ErrorKind: result.Kind, Error: result.Message,
	}
	if result.Outcome == inventory.Collected {
		report.Nodes, report.NodesReady = new(result.Snapshot.Nodes), new(result.Snapshot.NodesReady)
		report.Pods, report.PodsSource = result.Snapshot.Pods, result.Snapshot.PodsSource
	}
	return report
}

func (r *Report) tally(took time.Duration) {
	r.Seconds, r.FailuresByKind = took.Round(time.Millisecond).Seconds(), map[promresolver.Kind]int{}
	for _, cluster := range r.Clusters {
		switch cluster.Outcome {
		case inventory.Collected:
			r.Collected++
		case inventory.Hibernated:
			r.Hibernated++
		case inventory.Failed:
			r.Failed++
			r.FailuresByKind[cluster.ErrorKind]++
		default:
			r.Skipped++
		}
	}
}
