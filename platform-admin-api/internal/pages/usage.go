package pages

import (
	"cmp"
	"context"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// usageRow is an organization, a cluster or the totals, in a month and the month before.
type usageRow struct {
	columns.Billed
	Name, Href string
	// number is its place in the order of names.
	number int32
}

func (u usageRow) billed() columns.Billed { return u.Billed }
func (u usageRow) This() usageFigures     { return usageFigures{u.Usage} }
func (u usageRow) Earlier() usageFigures  { return usageFigures{u.Before} }

func (u usageRow) nameAndLink(by columns.UsageBy, at link) (name, href string) {
	switch {
	case by == columns.ByOrganization:
		return u.Of.OrganizationName, at.With("by", "").With("organization_id", u.Of.OrganizationID.String()).String()
	case by.IsTag():
		return cmp.Or(u.Of.ClusterName, "None"), ""
	}
	return u.Of.ClusterName, allClusters.path + "/" + u.Of.ClusterID.String()
}

func billed(this, before history.Usage) columns.Billed {
	return columns.Billed{ClusterUsage: history.ClusterUsage{Usage: this}, Before: before}
}

// usageFigures writes a history.Usage.
type usageFigures struct{ history.Usage }

func (u usageFigures) write(amount func(history.Machines) float64) template.HTML {
	switch total := u.Total(); {
	case total == nil:
		return figure(dash, "", "Unknown: none of this time was measured.")
	case u.Unknown > 0:
		return figure("≥"+webui.Decimal(amount(*total)), "", "At least: "+hours(u.Unknown)+" cluster-hours are unknown.")
	case u.AtLeast():
		return figure("≥"+webui.Decimal(amount(*total)), "", "At least: whole clusters may be missing.")
	default:
		return figure(webui.Decimal(amount(*total)), "", "")
	}
}

func (u usageFigures) Nodes() template.HTML  { return u.write(history.Machines.NodeHours) }
func (u usageFigures) Cores() template.HTML  { return u.write(history.Machines.CoreHours) }
func (u usageFigures) Memory() template.HTML { return u.write(history.Machines.MemoryGiBHours) }

// ControlPlaneCores and the next two write the control planes' hours.
func (u usageFigures) ControlPlaneCores() template.HTML {
	return writeMetered(u.ControlPlaneHours().Cores, u.ControlPlaneHours().AtLeast)
}

func (u usageFigures) ControlPlaneMemory() template.HTML {
	return writeMetered(u.ControlPlaneHours().MemoryGiB, u.ControlPlaneHours().AtLeast)
}

func (u usageFigures) ControlPlaneVolumes() template.HTML {
	return writeMetered(u.ControlPlaneHours().VolumeGiB, u.ControlPlaneHours().VolumeAtLeast)
}

func writeMetered(hours *float64, atLeast bool) template.HTML {
	switch {
	case hours == nil:
		return figure(dash, "", "Unknown: none of this time was measured.")
	case atLeast:
		return figure("≥"+webui.Decimal(*hours), "", "At least: some of this time was not measured.")
	}
	return figure(webui.Decimal(*hours), "", "")
}

// ByType returns each machine type's part, which is a lower bound if the whole is.
func (u usageFigures) ByType() (rows []usageRow) {
	for _, m := range u.Machines {
		part := u.Usage
		part.Machines = []history.Machines{m}
		rows = append(rows, usageRow{Name: m.Type, Billed: billed(part, history.Usage{})})
	}
	return rows
}

// hours writes minutes as hours, and never a few as 0.
func hours(minutes int64) string {
	if minutes > 0 && minutes < 6 {
		return "<0.1"
	}
	return webui.Decimal(history.Hours(minutes))
}

// usageRangeOf returns a month, or the range from start to end, which only the file takes.
func usageRangeOf(at link, now time.Time) (history.Span, error) {
	start, err := timeIn(at, "start")
	if err != nil {
		return history.Span{}, err
	}
	end, err := timeIn(at, "end")
	if err != nil {
		return history.Span{}, err
	}
	within, err := history.UsageRange(at.Get("month"), start, end, now)
	switch {
	case err == nil:
		return within, nil
	case start == nil && end == nil:
		return within, store.Invalid("month", err)
	default:
		return within, store.Invalid("start and end", err)
	}
}

func monthBefore(month history.Span) history.Span {
	return history.Month.Around(month.Start.Add(-time.Hour))
}

// months leads from a report's month to those beside it.
type months struct {
	Month, MonthBefore time.Time
	// Later is empty for the running month.
	Earlier, This, Later string
}

func monthsAround(at link, month history.Span, now time.Time) months {
	of := func(start time.Time) string { return at.With("month", start.Format(history.MonthLayout)).String() }
	m := months{Month: month.Start, MonthBefore: monthBefore(month).Start, This: of(month.Start)}
	m.Earlier = of(m.MonthBefore)
	if !month.End.After(now) {
		m.Later = of(month.End)
	}
	return m
}

type usageBody struct {
	List list
	Here link
	months
	Organization string
	Report       store.Bill
	Search       searchBox
	// By says what the Rows are, and Heading heads their names.
	By, Heading string
	Total       usageRow
	Rows        []usageRow
	History     history.Status
	// Settles is when the month's last hour goes out of reach.
	Settles time.Time
}

func usagePage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request)
	query, err := usageQueryOf(at)
	if err != nil {
		return view{}, err
	}
	organization := query.Organization
	if query.By == columns.ByMachineType || (organization != nil && at.Get("by") == "") {
		query.By = columns.ByCluster
	}
	month, err := usageRangeOf(at, r.Now)
	if err != nil {
		return view{}, err
	}
	// A link must still lead to this month after it has ended.
	at = at.With("month", month.Start.Format(history.MonthLayout))
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	earlier := monthBefore(month)
	body := usageBody{months: monthsAround(at, month, r.Now)}
	if organization != nil {
		body.Organization, err = r.OrganizationName(ctx, *organization)
		if err != nil {
			return view{}, err
		}
	}
	body.History, err = r.History(ctx)
	if err != nil {
		return view{}, err
	}
	var before store.Bill
	before, body.Report, err = r.UsageOfTwoMonths(ctx, query, earlier, month)
	if err != nil {
		return view{}, err
	}
	by := query.By
	all := joinMonths(billedRows(body.Report, by), billedRows(before, by))
	rows, position, err := pageOfUsage(all, at, page)
	for i, row := range rows {
		rows[i].Name, rows[i].Href = row.nameAndLink(by, at)
	}
	body.By = string(by)
	body.Heading = capital(strings.Replace(body.By, "cost_object", "cost object", 1))
	body.Search = searchBox{Here: at, Caveats: body.Report.Caveats}
	body.List = newList(at, position, len(rows), int64(len(all)))
	body.Here = at
	body.Rows = rows
	body.Total = usageRow{Billed: billed(body.Report.Totals, before.Totals)}
	body.Settles = month.End.Add(body.History.Backfill)
	return view{Template: "usage", Title: "Usage", Section: "usage", Body: body}, err
}
