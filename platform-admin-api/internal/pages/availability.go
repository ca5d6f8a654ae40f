package pages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// worstShown is how many rows the page has of the kinds that it does not list in full, and of the outages.
const worstShown = 10

// The kinds of row, as the parameter by spells them.
const (
	byCluster      = "cluster"
	byOrganization = "organization"
	bySeed         = "seed"
)

type availabilityRow struct {
	history.AvailabilityRow
	Label, Href, Outages string
	number               int32
}

type availabilityTable struct {
	// Here is set for the one that is listed in full. All leads to that for the others, if they lack rows.
	Here, All link
	Heading   string
	Rows      []availabilityRow
}

type availabilityBody struct {
	months
	List         list
	Report       store.Availability
	Search       searchBox
	History      history.Status
	Organization string
	Timeline     outageTimeline
	// Worst has the two short tables, and Table the full one.
	Worst   []availabilityTable
	Table   availabilityTable
	Outages outageTable
}

func readAvailability(ctx context.Context, r *store.Reader, at link, target history.Target) (report store.Availability, by string, _ error) {
	by = cmp.Or(at.Get("by"), byCluster)
	if !slices.Contains([]string{byCluster, byOrganization, bySeed}, by) {
		return report, by, store.Invalid("by", errors.New("it takes cluster, organization or seed"))
	}
	organization, err := organizationOf(at)
	if err != nil {
		return report, by, err
	}
	within, err := usageRangeOf(at, r.Now)
	if err != nil {
		return report, by, err
	}
	report, err = r.Availability(ctx, store.UsageQuery{Organization: organization, Text: at.Get("query")}, within, target)
	return report, by, err
}

// worstFirst numbers the rows by their names.
func worstFirst(report store.Availability, by string) []availabilityRow {
	named := map[string][]history.AvailabilityRow{byCluster: report.Clusters, byOrganization: report.Organizations, bySeed: report.Seeds}[by]
	order := make([]int32, len(named))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return named[a].CompareWorstFirst(named[b].Availability) })
	rows := make([]availabilityRow, len(named))
	for i, number := range order {
		rows[i] = availabilityRow{AvailabilityRow: named[number], number: number}
	}
	return rows
}

func sortAvailability(rows []availabilityRow, at link) error {
	by, err := sortingOf(at)
	if err != nil {
		return err
	}
	return store.SortInMemory(columns.Availability, by, rows, func(row availabilityRow) history.AvailabilityRow { return row.AvailabilityRow })
}

func (s site) availabilityPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request)
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	report, by, err := readAvailability(ctx, r, at, s.Target)
	if err != nil {
		return view{}, err
	}
	// A link must still lead to this month after it has ended.
	at = at.With("month", report.Range.Start.Format(history.MonthLayout))
	body := availabilityBody{months: monthsAround(at, report.Range, r.Now), Report: report, Search: searchBox{Here: at, Caveats: report.Caveats}}
	outages := within(allOutages, report.Range).With("query", at.Get("query")).With("organization_id", at.Get("organization_id"))

	for _, kind := range []string{bySeed, byOrganization, byCluster} {
		table := availabilityTable{Heading: capital(kind), Rows: worstFirst(report, kind)}
		if kind == by {
			err = body.listInFull(table, at, page)
			table = body.Table
		} else {
			if len(table.Rows) > worstShown {
				table.Rows = table.Rows[:worstShown]
				table.All = at.With("by", kind)
			}
			body.Worst = append(body.Worst, table)
		}
		for i := range table.Rows {
			table.Rows[i].link(at, outages)
		}
	}
	if err != nil {
		return view{}, err
	}
	return view{Template: "availability", Title: "Availability", Section: "availability", Body: &body}, body.addOutages(ctx, r, at, outages)
}

func (b *availabilityBody) listInFull(table availabilityTable, at link, page paging.Page) error {
	identity := make([]string, len(table.Rows), len(table.Rows)+1)
	for _, row := range table.Rows {
		identity[row.number] = cmp.Or(row.Name, row.Organization, row.Seed)
	}
	if err := sortAvailability(table.Rows, at); err != nil {
		return err
	}
	rows, position, err := store.PageOf(table.Rows, func(row availabilityRow) int32 { return row.number }, append(identity, at.With("page_size", "").String()), page)
	b.List = newList(at, position, len(rows), int64(len(table.Rows)))
	b.Table = availabilityTable{Here: at, Heading: table.Heading, Rows: rows}
	return err
}

func (b *availabilityBody) addOutages(ctx context.Context, r *store.Reader, at, all link) (err error) {
	query := store.OutageQuery{Start: &b.Report.Range.Start, End: &b.Report.Range.End, Search: b.Report.Search}
	query.Organization, _ = organizationOf(at) // the report has checked it
	var errs [4]error
	b.Organization, errs[0] = subjectName(ctx, r, query.Organization, nil)
	b.History, errs[1] = r.History(ctx)
	b.Timeline, errs[2] = newOutageTimeline(ctx, r, query, all)
	b.Outages.All = all
	b.Outages.Rows, _, errs[3] = r.Outages(ctx, query, paging.Page{Size: worstShown})
	return cmp.Or(errs[:]...)
}

func (row *availabilityRow) link(at, outages link) {
	switch {
	case row.IsCluster():
		row.Label = row.Organization + "/" + row.Name
		row.Href = allClusters.path + "/" + row.ID.String()
		row.Outages = outages.With("cluster_id", row.ID.String()).String()
	case row.OrganizationID != uuid.Nil:
		row.Label = row.Organization
		row.Href = at.With("by", "").With("organization_id", row.OrganizationID.String()).String()
		row.Outages = outages.With("organization_id", row.OrganizationID.String()).String()
	case row.Seed != "":
		row.Label = row.Seed
		row.Outages = outages.With("seed", row.Seed).String()
	default:
		row.Label = "No known seed"
	}
}

func (s site) availabilityCSV(w http.ResponseWriter, r *http.Request) {
	s.sendReport(w, r, func(ctx context.Context, r *store.Reader, at link, c caveats) (reportFile, error) {
		report, by, err := readAvailability(ctx, r, at, s.Target)
		if err != nil {
			return reportFile{}, err
		}
		sorted := worstFirst(report, by)
		if err := sortAvailability(sorted, at); err != nil {
			return reportFile{}, err
		}
		rows := make([]history.AvailabilityRow, len(sorted))
		for i, row := range sorted {
			rows[i] = row.AvailabilityRow
		}
		isMonth := at.Get("start") == ""
		file := newReportFile("availability-"+rangeName(report.Range, isMonth), columns.AvailabilityFile(by, report.AvailabilityReport, isMonth), rows)
		if report.CanChange {
			c.addText("These figures can still change.")
		}
		c.addText(report.MissingClusters)
		return file, cmp.Or(c.addOfHistory(ctx, r), c.addGeneral(r, false), c.addOfSearch(report.Caveats))
	})
}

// writeShare rounds down, so that no figure looks better than it was.
func writeShare(share *float64) string {
	if share == nil {
		return dash
	}
	return strconv.FormatFloat(100*history.RoundDown(*share, 5), 'f', 3, 64) + "%"
}

// writeMinutes is exact up to a hundred hours.
func writeMinutes(minutes int64) string {
	switch {
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	case minutes < 6000:
		return fmt.Sprintf("%d h %02d min", minutes/60, minutes%60)
	}
	return webui.Number(minutes/60) + " h"
}
