package pages

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

type upgradeTable struct {
	Rows []fleet.ClusterUpgrade
	// OneCluster leaves its name out.
	OneCluster bool
	// Here is zero if the table is no list of its own.
	Here link
}

func upgradeQueryOf(ctx context.Context, r *store.Reader, request *http.Request) (link, store.UpgradeQuery, error) {
	at := here(request)
	query := store.UpgradeQuery{Month: at.Get("month")}
	if at.Get("within_days") != "" {
		days, err := strconv.ParseInt(at.Get("within_days"), 10, 32)
		if err != nil || days == 0 {
			days = -1 // which is refused with the range
		}
		query.Days = int32(days)
	}
	var errs [4]error
	if at.Get("minor") != "" {
		query.Minor = new(bool)
		*query.Minor, errs[0] = flagIn(at, "minor")
	}
	query.Organization, errs[1] = organizationOf(at)
	query.Sorting, errs[2] = sortingOf(at)
	query.Search, errs[3] = r.Narrow(ctx, at.Get("query"), query.Organization)
	return at, query, cmp.Or(errs[:]...)
}

// comingMonths returns this month and the next two, as choices.
func comingMonths(now time.Time) (months []choice) {
	for i := range 3 {
		month := history.Month.Floor(now).AddDate(0, i, 0)
		months = append(months, choice{Value: month.Format(history.MonthLayout), Label: month.Format("January")})
	}
	return months
}

func upgradesPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at, query, err := upgradeQueryOf(ctx, r, request)
	if err != nil {
		return view{}, err
	}
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	body := struct {
		List                 list
		Table                upgradeTable
		Search               searchBox
		Days                 int32
		Ranges               []int32
		Months, Kinds        []choice
		Organization         string
		Weeks, Organizations []store.UpgradeGroup
		Total                store.UpgradeGroup
		// Unlisted counts the organizations that only Total has.
		Unlisted int
		Forecast bool
	}{
		Search:   searchBox{Here: at, Caveats: query.Search.Caveats},
		Days:     query.Within(),
		Ranges:   []int32{fleet.NearUpgradeDays, fleet.SoonUpgradeDays, fleet.DefaultUpgradeDays, 365},
		Months:   comingMonths(r.Now),
		Kinds:    []choice{{Value: "", Label: "All"}, {Value: "true", Label: "Minor"}, {Value: "false", Label: "Patch"}},
		Forecast: r.Forecast(),
	}
	if query.Organization != nil {
		body.Organization, err = r.OrganizationName(ctx, *query.Organization)
		if err != nil {
			return view{}, err
		}
	}
	body.Weeks, body.Organizations, err = r.UpgradeGroups(ctx, query)
	if err != nil {
		return view{}, err
	}
	for _, organization := range body.Organizations {
		body.Total.Add(organization)
	}
	body.Unlisted = max(0, len(body.Organizations)-paging.DefaultSize)
	body.Organizations = body.Organizations[:len(body.Organizations)-body.Unlisted]
	upgrades, position, err := r.Upgrades(ctx, query, page)
	body.List = newList(at, position, len(upgrades), body.Total.Upgrades)
	body.Table = upgradeTable{Rows: upgrades, Here: at}
	return view{Template: "upgrades", Title: "Forced upgrades", Section: "upgrades", Garden: true, Body: body}, err
}

func (s site) upgradesCSV(w http.ResponseWriter, r *http.Request) {
	download[fleet.ClusterUpgrade, store.UpgradeID]{
		name: "upgrades", columns: columns.Upgrades, rows: (*store.Reader).UpgradesByID,
		ids: func(ctx context.Context, reader *store.Reader) ([]store.UpgradeID, error) {
			_, query, err := upgradeQueryOf(ctx, reader, r)
			if err != nil {
				return nil, err
			}
			ids, err := reader.UpgradeIDs(ctx, query)
			if err != nil {
				return nil, err
			}
			if !reader.Forecast() {
				w.Header().Set("Fleetview-Forecast", "not current")
			}
			why, err := reader.WhyNone(ctx, len(ids), query.Organization, nil)
			s.caveats(w).addWhyEmpty(why)
			return ids, cmp.Or(err, s.caveats(w).addOfSearch(query.Search.Caveats))
		},
	}.serve(s, w, r)
}
