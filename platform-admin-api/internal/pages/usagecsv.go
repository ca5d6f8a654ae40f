package pages

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

func usageQueryOf(at link) (query store.UsageQuery, err error) {
	query = store.UsageQuery{Text: at.Get("query"), By: cmp.Or(columns.UsageBy(at.Get("by")), columns.ByOrganization)}
	query.Organization, err = organizationOf(at)
	return query, err
}

// splitByType gives a cluster without nodes one row too, which tells 0 from unknown.
func splitByType(cluster columns.Billed) (rows []columns.Billed) {
	if len(cluster.Machines) == 0 {
		return []columns.Billed{cluster}
	}
	for one := range slices.Chunk(cluster.Machines, 1) {
		cluster.Machines = one
		rows = append(rows, cluster)
	}
	return rows
}

type reportFile struct {
	name    string
	batches [][]byte
}

func newReportFile[Row any](name string, written columns.List[Row], rows []Row) reportFile {
	file := reportFile{name: name, batches: [][]byte{written.EncodeHeading()}}
	for batch := range slices.Chunk(rows, paging.MaxSize) {
		file.batches = append(file.batches, written.EncodeRows(batch, fleetstore.Freshness{}))
	}
	return file
}

func (s site) usageCSV(w http.ResponseWriter, r *http.Request) { s.sendReport(w, r, readUsageFile) }

// sendReport is for a file that is read at once, so that its rows add up.
func (s site) sendReport(w http.ResponseWriter, r *http.Request, read func(context.Context, *store.Reader, link, caveats) (reportFile, error)) {
	file, err := store.Read(r.Context(), s.Database, func(ctx context.Context, reader *store.Reader) (reportFile, error) {
		file, err := read(ctx, reader, here(r), s.caveats(w))
		if err == nil {
			file.name, err = fileName(ctx, reader, here(r), file.name)
		}
		return file, err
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

func readUsageFile(ctx context.Context, r *store.Reader, at link, c caveats) (reportFile, error) {
	query, err := usageQueryOf(at)
	if err != nil {
		return reportFile{}, err
	}
	by := query.By
	within, err := usageRangeOf(at, r.Now)
	if err != nil {
		return reportFile{}, err
	}
	isMonth := at.Get("start") == ""

	// The page links to the file in its own order, which may be by a column of the month before.
	var before store.Bill
	if strings.HasSuffix(at.Get("order_by"), "_before") {
		if !isMonth {
			return reportFile{}, store.Invalid("order_by", errors.New("only a month has a month before it"))
		}
		before, err = r.Usage(ctx, query, monthBefore(within))
		if err != nil {
			return reportFile{}, err
		}
	}
	report, err := r.Usage(ctx, query, within)
	if err != nil {
		return reportFile{}, err
	}
	sorted := billedRows(report, by)
	addMonthBefore(sorted, billedRows(before, by))
	if err := sortUsage(sorted, at); err != nil {
		return reportFile{}, err
	}
	var rows []columns.Billed
	for _, row := range sorted {
		// The file has no row of totals, so each row says what holds for their sum.
		row.MayLackClusters = row.MayLackClusters || report.Totals.MayLackClusters
		if by == columns.ByMachineType {
			rows = append(rows, splitByType(row.Billed)...)
		} else {
			rows = append(rows, row.Billed)
		}
	}

	file := newReportFile("usage-"+rangeName(within, isMonth), columns.UsageFile(by, report.UsageReport, isMonth), rows)
	return file, c.addOfUsage(ctx, r, report)
}

func (c caveats) addOfUsage(ctx context.Context, r *store.Reader, report store.Bill) error {
	err := errors.Join(c.addOfHistory(ctx, r), c.addGeneral(r, false), c.add("unmanaged", report.Totals.Unmanaged))
	if report.CanChange {
		c.addText("These figures can still change.")
	}
	if report.Totals.Unknown > 0 {
		c.addText("Some of the time is unknown, so the figures that are marked are lower bounds.")
	}
	c.addText(report.MissingClusters)
	return cmp.Or(err, c.addOfSearch(report.Caveats))
}

func rangeName(within history.Span, isMonth bool) string {
	if isMonth {
		return within.Start.Format(history.MonthLayout)
	}
	const toTheHour = time.DateOnly + "T15"
	return within.Start.Format(toTheHour) + "-to-" + within.End.Format(toTheHour)
}
