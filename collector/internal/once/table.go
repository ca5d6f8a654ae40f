package once

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// WriteTable prints the results, then the failures by kind, then the totals:
// what matters most comes last, where a terminal leaves it in view.
func (r Report) WriteTable(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(r.Clusters) > r.Failed {
		fmt.Fprintln(table, "CLUSTER\tNODES READY\t   PODS\tPOD SOURCE")
		for _, cluster := range r.Clusters {
			cluster.writeRow(table)
		}
		fmt.Fprintln(table)
	}

	kinds := slices.SortedFunc(maps.Keys(r.FailuresByKind), func(a, b fleet.FailureKind) int {
		return cmp.Or(cmp.Compare(r.FailuresByKind[b], r.FailuresByKind[a]), cmp.Compare(a, b))
	})
	for _, kind := range kinds {
		fmt.Fprintf(table, "%s (%d): %s\n", kind, r.FailuresByKind[kind], kind.Advice(r.heartbeat.Central))
		for _, cluster := range r.Clusters {
			if cluster.ErrorKind == kind {
				fmt.Fprintf(table, "  %s\t%s\n", cluster.label, cluster.Error)
			}
		}
		fmt.Fprintln(table)
	}

	if r.CatalogError != "" {
		fmt.Fprintln(table, "The sync failed, so this round went by the last catalog:", text.Line(r.CatalogError, 500))
	}
	if r.NotSynced != "" {
		fmt.Fprintln(table, "This round left the catalog as it is, and collected only the clusters in its own scope:", text.Line(r.NotSynced, 500))
	}
	switch {
	case r.heartbeat.Mock:
		fmt.Fprintln(table, "Mock mode: these numbers are invented, and reconcile did not run.")
	case r.Reconcile == nil:
	case r.Reconcile.Error != "":
		fmt.Fprintln(table, "Reconcile failed, and recorded nothing:", text.Line(r.Reconcile.Error, 500))
	case r.Reconcile.Unconfirmed > 0:
		fmt.Fprintf(table, "Reconcile recorded nothing: the list lacks %d Shoots, which is most of them. If they are gone, run this again.\n", r.Reconcile.Unconfirmed)
	default:
		fmt.Fprintf(table, "Reconcile: %d Shoots, %d open drift findings.\n", r.Reconcile.Shoots, r.Reconcile.OpenFindings)
		if r.Reconcile.Unjudged > 0 {
			fmt.Fprintf(table, "Differences that cannot be judged yet: %d. The drift page lists them.\n", r.Reconcile.Unjudged)
		}
		if r.Reconcile.Hint != "" {
			fmt.Fprintln(table, r.Reconcile.Hint)
		}
	}
	fmt.Fprintf(table, "Clusters: %d collected, %d hibernated, %d skipped, %d failed, in %.1f s.\n",
		r.Collected, r.Hibernated, r.Skipped, r.Failed, r.Seconds)
	if r.NotMonitored > 0 {
		fmt.Fprintf(table, "Not monitored, and so not asked: %d more.\n", r.NotMonitored)
	}
	if r.Failed > 0 {
		fmt.Fprintln(table, "`collector probe ORG/NAME` shows the step at which a cluster fails.")
	}
	return table.Flush()
}

func (c ClusterReport) writeRow(table io.Writer) {
	nodes := "-"
	pods := "-"
	note := ""
	switch c.Outcome {
	case inventory.Collected:
		nodes = fmt.Sprintf("%d/%d", *c.NodesReady, *c.Nodes)
		note = "none, so pods are unknown"
		if c.Pods != nil {
			pods = fmt.Sprint(*c.Pods)
			note = string(*c.PodsSource)
		}
		if note == string(fleet.PodsFromKubelet) {
			pods = "~" + pods
			note += " (approximate)"
		}
	case inventory.Hibernated:
		note = "(hibernated)"
	case inventory.NotMonitored:
		note = "(not monitored)"
	case inventory.Skipped:
		note = "(skipped: deleted, or collected by another process meanwhile)"
	case inventory.Unseen:
		note = "(skipped: this command does not see its Shoot)"
	default:
		return
	}
	fmt.Fprintf(table, "%s\t%11s\t%7s\t%s\n", c.label, nodes, pods, note)
}
