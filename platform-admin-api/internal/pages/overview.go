package pages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// namesShown is how many clusters a summary names for each problem.
const namesShown = 4

// summary is a fleetstore.Summary with a link behind each number.
type summary struct {
	fleetstore.Summary
	All    totals
	Drift  link
	Now    time.Time
	Broken []store.Problem
	// Upgrades is nil if they are unknown.
	Upgrades *fleetstore.UpgradeCount
	// Checks has those that a cluster fails, the urgent and then the widest first. Unchecked means that some results are unknown.
	Checks    []checkRow
	Unchecked bool
	Trend     trendSection
}

// bar is a row of a breakdown.
type bar[K comparable] struct {
	Key K
	totals
	// Length and Longest scale it.
	Length, Longest int64
}

func overviewPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	sum, err := r.Summary(ctx)
	if err != nil {
		return view{}, err
	}
	body, err := newSummary(ctx, r, request, sum, nil)
	return view{Template: "overview", Title: "Overview", Section: "overview", Garden: true, Body: body}, err
}

// refreshing asks the browser to load the page again, also after an error, so that a wall screen recovers.
func (s site) refreshing(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if text := here(r).Get("refresh"); text != "" {
			seconds, err := strconv.Atoi(text)
			if err != nil || seconds < 10 || seconds > 3600 {
				s.fail(w, r, store.Invalid("refresh", errors.New("it takes seconds from 10 to 3600")))
				return
			}
			w.Header().Set("Refresh", strconv.Itoa(seconds))
		}
		page(w, r)
	}
}

// newSummary is for the fleet if organization is nil.
func newSummary(ctx context.Context, r *store.Reader, request *http.Request, sum fleetstore.Summary, organization *uuid.UUID) (s summary, err error) {
	var id string
	if organization != nil {
		id = organization.String()
	}
	s = summary{Summary: sum, Now: r.Now, All: totals{Totals: sum.Totals, List: allClusters.With("organization_id", id)}, Drift: allDrift.With("organization_id", id)}
	s.Broken, err = r.Triage(ctx, sum.Problems, organization, namesShown)
	if err != nil {
		return s, err
	}
	s.Upgrades, err = r.CountUpgrades(ctx, fleet.SoonUpgradeDays, organization)
	if err != nil {
		return s, err
	}
	s.Trend, err = newTrendSection(ctx, r, request, store.Subject{Organization: organization})
	if err != nil {
		return s, err
	}
	counts, err := r.Checks(ctx, store.CheckQuery{Organization: organization})
	for _, count := range counts {
		row := checkRow{count, allChecks.With("organization_id", id)}
		s.Unchecked = s.Unchecked || row.Has(fleet.Unknown)
		if row.Has(fleet.Failing) {
			s.Checks = append(s.Checks, row)
		}
	}
	slices.SortStableFunc(s.Checks, func(a, b checkRow) int {
		switch {
		case a.Urgent == b.Urgent:
			return cmp.Compare(b.Clusters[fleet.Failing], a.Clusters[fleet.Failing])
		case a.Urgent:
			return -1
		}
		return 1
	})
	return s, err
}

// Of returns another list, for the same clusters.
func (s summary) Of(list string) link {
	return link{path: "/platform/" + list}.With("organization_id", s.All.List.Get("organization_id"))
}

// Findings writes the number of open findings.
func (s summary) Findings() template.HTML {
	if s.OpenFindings == nil {
		return figure(dash, s.Drift.String(), "Unknown: reconcile has not compared the database with Gardener.")
	}
	if unjudged := fleet.OrZero(s.Unjudged); unjudged > 0 {
		return figure("≥"+webui.Number(*s.OpenFindings), s.Drift.String(), "The last reconcile could not judge "+webui.Count(unjudged, "difference")+".")
	}
	return figure(webui.Number(*s.OpenFindings), s.Drift.String(), "")
}

// Forced writes the number of clusters that Gardener will upgrade soon.
func (s summary) Forced() template.HTML {
	list := allUpgrades.With("within_days", strconv.Itoa(fleet.SoonUpgradeDays)).With("organization_id", s.All.List.Get("organization_id")).String()
	switch u := s.Upgrades; {
	case u == nil:
		return figure(dash, list, "Unknown: the collector has not read the garden's Shoots and profiles, or no longer can.")
	case u.Unpredictable > 0:
		return figure("≥"+webui.Number(u.Clusters), list, "Nothing can be predicted for "+webui.Count(u.Unpredictable, "cluster")+".")
	default:
		return figure(webui.Number(u.Clusters), list, "")
	}
}

// Sharing writes the number of clusters that share a cause.
func (s summary) Sharing(p fleetstore.Problem) template.HTML {
	query := search.Term("cause", string(p.Cause))
	if p.Seed != "" {
		query += " " + search.Term("seed", p.Seed)
	}
	return totals{List: s.All.List.With("order_by", string(columns.LongestInTrouble))}.Part(p.Clusters, query, "")
}

// Uncollected counts the monitored clusters that the totals lack.
func (s summary) Uncollected() int64 { return s.Nodes.Missing() - s.NotMonitored - s.Unaccounted }

// Drifting reports whether there are open findings.
func (s summary) Drifting() bool { return fleet.OrZero(s.OpenFindings) > 0 }

// Affected writes the number of clusters that share a failure.
func (s summary) Affected(f fleetstore.Failure) template.HTML {
	return s.All.Part(f.Clusters, search.Term("error", string(f.Kind))+" "+search.Term("seed", f.Seed), "")
}

// Statuses, Versions, Sources and Regions are the breakdowns.
func (s summary) Statuses() []bar[fleet.Status] {
	return bars(s.ByStatus, s.All.List, func(key fleet.Status) string { return search.Term("status", string(key)) }, clusterCount)
}

func (s summary) Versions() []bar[string] {
	return bars(s.ByVersion, s.All.List, search.VersionTerm, clusterCount)
}

func (s summary) Sources() []bar[fleet.PodSource] {
	return bars(s.ByPodSource, s.All.List, func(key fleet.PodSource) string {
		return search.Term("source", cmp.Or(string(key), search.Unknown))
	}, clusterCount)
}

func (s summary) Regions() []bar[string] {
	return bars(s.ByRegion, s.All.List, func(key string) string { return search.Term("region", key) },
		func(t fleetstore.Totals) int64 { return fleet.OrZero(t.CPUMillicores.Value()) })
}

// Width is the bar's length, and SoundWidth that of the clusters in it that are
// neither stale nor failing, as percentages.
func (b bar[K]) Width() string      { return percentage(b.Length, b.Longest) }
func (b bar[K]) SoundWidth() string { return percentage(b.Clusters-b.Doubtful, b.Longest) }

// percentage keeps one cluster among thousands visible.
func percentage(part, whole int64) string {
	if part == 0 {
		return "0"
	}
	return fmt.Sprintf("%.1f%%", max(1, 100*float64(part)/float64(whole)))
}

func clusterCount(t fleetstore.Totals) int64 { return t.Clusters }

func bars[K comparable](slices []fleetstore.Slice[K], all link, term func(K) string, length func(fleetstore.Totals) int64) []bar[K] {
	longest := int64(1)
	for _, slice := range slices {
		longest = max(longest, length(slice.Totals))
	}
	rows := make([]bar[K], len(slices))
	for i, slice := range slices {
		rows[i] = bar[K]{
			Key: slice.Key, Length: length(slice.Totals), Longest: longest,
			totals: totals{Totals: slice.Totals, List: all.With("query", term(slice.Key))},
		}
	}
	return rows
}
