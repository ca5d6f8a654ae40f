package pages

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// billed is a row of a usage file. For a machine type, its Machines has that one alone.
type billed = fleet.ClusterUsage

var (
	billedOrganization = []column[billed]{
		{"organization_id", func(b billed) string { return b.Of.OrganizationID.String() }},
		{"organization", func(b billed) string { return text(b.Of.OrganizationName) }},
	}
	billedCluster = []column[billed]{
		{"cluster_id", func(b billed) string { return b.Of.ClusterID.String() }},
		{"cluster_name", func(b billed) string { return text(b.Of.ClusterName) }},
	}
	billedType    = []column[billed]{{"machine_type", func(b billed) string { return joined(b.Machines, func(m fleet.Machines) string { return m.Type }) }}}
	billedAmounts = []column[billed]{
		{"node_hours", billedAmount(fleet.Machines.NodeHours)},
		{"core_hours", billedAmount(fleet.Machines.CoreHours)},
		{"memory_gib_hours", billedAmount(fleet.Machines.MemoryGiBHours)},
		{"at_least", func(b billed) string { return strconv.FormatBool(b.AtLeast()) }},
	}
	billedTime = []column[billed]{
		{"measured_hours", func(b billed) string { return decimal(fleet.Hours(b.Measured)) }},
		{"hibernated_hours", func(b billed) string { return decimal(fleet.Hours(b.Hibernated)) }},
		{"unknown_hours", func(b billed) string { return decimal(fleet.Hours(b.Unknown)) }},
	}
)

func billedAmount(of func(fleet.Machines) float64) func(billed) string {
	return func(b billed) string {
		if b.Total() == nil {
			return ""
		}
		return decimal(of(*b.Total()))
	}
}

// usageCSV reads the whole report at once, so that its rows add up.
func (s site) usageCSV(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), s.Timeout)
	defer cancel()
	report, err := store.Read(ctx, s.Pool, func(reader *store.Reader) (fleet.UsageReport, error) {
		_, of, month, err := usageQueryOf(r, reader.Now)
		if err != nil {
			return fleet.UsageReport{}, err
		}
		return reader.Usage(ctx, of, month)
	})
	var columns []column[billed]
	var rows []billed
	if err == nil {
		columns, rows, err = billedBy(r.URL.Query().Get("by"), report)
	}
	if err != nil {
		s.fail(ctx, w, r, err)
		return
	}
	month := report.Range.Start.Format(fleet.MonthLayout)
	columns = slices.Concat([]column[billed]{{"month", func(billed) string { return month }}}, columns, []column[billed]{
		{"can_change", func(billed) string { return strconv.FormatBool(report.CanChange) }},
		{"clusters_known_since", func(billed) string { return instant(report.KnownSince) }},
	})
	sendCSV(s, w, r, "usage-"+month, columns, func(yield func([]billed, error) bool) {
		for batch := range slices.Chunk(rows, paging.MaxSize) {
			if !yield(batch, nil) {
				return
			}
		}
	})
}

func billedBy(by string, report fleet.UsageReport) (_ []column[billed], rows []billed, _ error) {
	switch by {
	case "", "organization":
		for _, o := range report.Organizations {
			rows = append(rows, billed{Of: fleet.Life{OrganizationID: o.ID, OrganizationName: o.Name}, Usage: o.Usage})
		}
		return slices.Concat(billedOrganization, billedAmounts, billedTime), rows, nil
	case "cluster":
		return slices.Concat(billedOrganization, billedCluster, billedAmounts, billedTime), report.Clusters, nil
	case "machine_type":
		for _, cluster := range report.Clusters {
			// A cluster without nodes still has its row, which tells 0 from unknown.
			if len(cluster.Machines) == 0 {
				rows = append(rows, cluster)
			}
			for one := range slices.Chunk(cluster.Machines, 1) {
				cluster.Machines = one
				rows = append(rows, cluster)
			}
		}
		return slices.Concat(billedOrganization, billedCluster, billedType, billedAmounts), rows, nil
	}
	return nil, nil, store.Invalid("by", errors.New("it takes organization, cluster or machine_type"))
}
