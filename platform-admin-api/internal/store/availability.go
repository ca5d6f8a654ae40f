package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
)

// Availability is a report, with what is said about its search.
type Availability struct {
	history.AvailabilityReport
	Caveats
	// Search finds the report's clusters.
	Search Narrowing
}

// Availability accounts for the same minutes as Usage.
func (r *Reader) Availability(ctx context.Context, query UsageQuery, within history.Span, target history.Target) (Availability, error) {
	query.forAvailability = true
	bill, err := r.Usage(ctx, query, within)
	if err != nil {
		return Availability{}, err
	}
	found := Availability{Caveats: bill.Caveats, Search: Narrowing{Text: query.Text}}
	if query.Text != "" {
		found.Search.clusters = each(bill.Clusters, func(c history.ClusterUsage) uuid.UUID { return c.Of.ClusterID })
	}
	found.AvailabilityReport, err = r.history.Availability(ctx, bill.UsageReport, bill.lives, query.Organization, target, r.Now)
	return found, err
}

// AvailableDay is one of a cluster's.
type AvailableDay struct {
	history.Span
	history.Availability
}

// AvailableDays returns a cluster's latest, oldest first. It has only zeros for those in which it did not live.
func (r *Reader) AvailableDays(ctx context.Context, cluster uuid.UUID, count int) ([]AvailableDay, error) {
	end := history.Day.Around(r.Now).End
	all := history.Piece{Unit: history.Day, Span: history.Span{Start: end.AddDate(0, 0, -count), End: end}}
	lives, err := r.history.Lives(ctx, historystore.Scope{Cluster: &cluster}, all.Span)
	if err != nil || len(lives) == 0 {
		return nil, err
	}
	periods, err := r.history.Periods(ctx, all, cluster)
	stored := map[time.Time]history.Period{}
	for _, period := range periods {
		stored[period.Start] = period
	}
	days := make([]AvailableDay, count)
	for i := range days {
		day := history.Day.Around(all.Start.AddDate(0, 0, i))
		period := stored[day.Start]
		period.Life = lives[0].Past(r.Now).Within(day).Minutes()
		days[i] = AvailableDay{day, period.Availability(0)}
	}
	return days, err
}
