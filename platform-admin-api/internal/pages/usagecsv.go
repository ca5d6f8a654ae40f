package pages

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// billed is a row of a usage file. For a machine type, its Machines has that one alone.
type billed = history.ClusterUsage

var (
	billedOrganization = []column[billed]{
		{"organization_id", func(b billed) string { return b.Of.OrganizationID.String() }},
		{"organization", func(b billed) string { return text(b.Of.OrganizationName) }},
	}
	billedCluster = []column[billed]{
		{"cluster_id", func(b billed) string { return b.Of.ClusterID.String() }},
		{"cluster_name", func(b billed) string { return text(b.Of.ClusterName) }},
	}
	billedType    = []column[billed]{{"machine_type", func(b billed) string { return joined(b.Machines, func(m history.Machines) string { return m.Type }) }}}
	billedAmounts = []column[billed]{
		{"node_hours", billedAmount(history.Machines.NodeHours)},
		{"core_hours", billedAmount(history.Machines.CoreHours)},
		{"memory_gib_hours", billedAmount(history.Machines.MemoryGiBHours)},
		{"at_least", func(b billed) string { return strconv.FormatBool(b.AtLeast()) }},
	}
	billedTime = []column[billed]{
		{"measured_hours", func(b billed) string { return decimal(history.Hours(b.Measured)) }},
		{"hibernated_hours", func(b billed) string { return decimal(history.Hours(b.Hibernated)) }},
		{"unknown_hours", func(b billed) string { return decimal(history.Hours(b.Unknown)) }},
	}
)

func billedAmount(of func(history.Machines) float64) func(billed) string {
	return func(b billed) string {
		if b.Total() == nil {
			return ""
		}
		return decimal(of(*b.Total()))
	}
}

// billing is a choice of the parameter by.
type billing struct {
	columns []column[billed]
	// rows are in the order of their names.
	rows func(history.UsageReport) []billed
	// byType splits each of those by machine type.
	byType bool
}

func billingOf(at link) (billing, error) {
	clusters := func(report history.UsageReport) []billed { return report.Clusters }
	switch at.Get("by") {
	case "", "organization":
		return billing{columns: slices.Concat(billedOrganization, billedAmounts, billedTime), rows: billedOrganizations}, nil
	case "cluster":
		return billing{columns: slices.Concat(billedOrganization, billedCluster, billedAmounts, billedTime), rows: clusters}, nil
	case "machine_type":
		return billing{columns: slices.Concat(billedOrganization, billedCluster, billedType, billedAmounts), rows: clusters, byType: true}, nil
	}
	return billing{}, store.Invalid("by", errors.New("it takes organization, cluster or machine_type"))
}

func billedOrganizations(report history.UsageReport) (rows []billed) {
	for _, o := range report.Organizations {
		rows = append(rows, billed{Of: history.BilledLife{Life: history.Life{OrganizationID: o.ID, OrganizationName: o.Name}}, Usage: o.Usage})
	}
	return rows
}

func splitByType(clusters []billed) (rows []billed) {
	for _, cluster := range clusters {
		// A cluster without nodes still has its row, which tells 0 from unknown.
		if len(cluster.Machines) == 0 {
			rows = append(rows, cluster)
		}
		for one := range slices.Chunk(cluster.Machines, 1) {
			cluster.Machines = one
			rows = append(rows, cluster)
		}
	}
	return rows
}

type usageFile struct {
	name    string
	batches [][]byte
}

func (s site) usageCSV(w http.ResponseWriter, r *http.Request) {
	file, err := store.Read(r.Context(), s.Database, func(ctx context.Context, reader *store.Reader) (usageFile, error) {
		return readUsageFile(ctx, reader, here(r))
	})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.sendCSV(w, r, file.name, func(yield func([]byte, error) bool) {
		for _, batch := range file.batches {
			if !yield(batch, nil) {
				return
			}
		}
	})
}

// readUsageFile reads the whole report at once, so that its rows add up.
func readUsageFile(ctx context.Context, r *store.Reader, at link) (usageFile, error) {
	by, err := billingOf(at)
	if err != nil {
		return usageFile{}, err
	}
	organization, err := organizationOf(at)
	if err != nil {
		return usageFile{}, err
	}
	within, err := usageRangeOf(at, r.Now)
	if err != nil {
		return usageFile{}, err
	}
	isMonth := at.Get("start") == ""

	// The page links to the file in its own order, which may be by a column of the month before.
	var before history.UsageReport
	if strings.HasSuffix(at.Get("order_by"), "_before") {
		if !isMonth {
			return usageFile{}, store.Invalid("order_by", errors.New("only a month has a month before it"))
		}
		before, err = r.Usage(ctx, organization, monthBefore(within))
		if err != nil {
			return usageFile{}, err
		}
	}
	report, err := r.Usage(ctx, organization, within)
	if err != nil {
		return usageFile{}, err
	}
	rows, err := sortBilled(by.rows(report), by.rows(before), at)
	if by.byType {
		rows = splitByType(rows)
	}
	// The file has no row of totals, so each row says what holds for their sum.
	for i := range rows {
		rows[i].MayLackClusters = report.Totals.MayLackClusters
	}

	name, when := describeRange(within, isMonth)
	finality := []column[billed]{
		constant("can_change", strconv.FormatBool(report.CanChange)),
		constant("clusters_known_since", instant(report.KnownSince)),
		constant("missing_clusters_reason", report.MissingClusters),
	}
	columns := slices.Concat(when, by.columns, finality)
	file := usageFile{name: "usage-" + name, batches: [][]byte{encodeHeading(columns)}}
	for batch := range slices.Chunk(rows, paging.MaxSize) {
		file.batches = append(file.batches, encodeRows(columns, batch))
	}
	return file, err
}

// describeRange returns a part of the file's name, and its first columns. A range has no column month, so that it cannot pass for one.
func describeRange(within history.Span, isMonth bool) (string, []column[billed]) {
	if isMonth {
		month := within.Start.Format(history.MonthLayout)
		return month, []column[billed]{constant("month", month)}
	}
	const toTheHour = time.DateOnly + "T15"
	name := within.Start.Format(toTheHour) + "-to-" + within.End.Format(toTheHour)
	return name, []column[billed]{constant("start", instant(&within.Start)), constant("end", instant(&within.End))}
}

func constant(name, value string) column[billed] {
	return column[billed]{name, func(billed) string { return value }}
}
