package store

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/historystore"
)

// Subject is an organization or a cluster, live or deleted. With neither, it is the fleet.
type Subject struct{ Organization, Cluster *uuid.UUID }

// scope tells a subject that does not exist from one without history.
func (r *Reader) scope(ctx context.Context, of Subject) (scope historystore.Scope, err error) {
	switch {
	case of.Organization != nil && of.Cluster != nil:
		err = Invalid("cluster_id", errors.New("give a cluster or an organization, but not both"))
	case of.Organization != nil:
		scope.Organizations = []uuid.UUID{*of.Organization}
		_, err = r.OrganizationName(ctx, *of.Organization)
	case of.Cluster != nil:
		scope.Cluster = of.Cluster
		_, err = r.ClusterName(ctx, *of.Cluster)
	}
	return scope, err
}

// History says how far the collector has got.
func (r *Reader) History(ctx context.Context) (fleet.History, error) { return r.history.Status(ctx) }

// Usage returns a subject's report.
func (r *Reader) Usage(ctx context.Context, of Subject, within fleet.Span) (report fleet.UsageReport, _ error) {
	if err := r.Heavy(); err != nil {
		return report, err
	}
	if of == (Subject{}) && within == fleet.Month.Around(within.Start) {
		var stored historystore.Stored
		lives, status, err := r.livesBeside(ctx, within, func(r *Reader) (err error) {
			stored, err = r.history.Month(ctx, within)
			return err
		})
		return lives.Report(within, stored, status), err
	}
	lives, status, err := r.lives(ctx, of, within)
	if err != nil {
		return report, err
	}
	return r.history.Report(ctx, lives, within, status)
}

// UsageOfTwoMonths is Usage for a month and the one before. For the whole fleet, only the month's totals tell the machine types apart.
func (r *Reader) UsageOfTwoMonths(ctx context.Context, of Subject, earlier, month fleet.Span) (first, second fleet.UsageReport, err error) {
	if err := r.Heavy(); err != nil {
		return first, second, err
	}
	if of != (Subject{}) {
		if first, err = r.Usage(ctx, of, earlier); err == nil {
			second, err = r.Usage(ctx, of, month)
		}
		return first, second, err
	}
	var types []fleet.Machines
	lives, status, err := r.livesBeside(ctx, fleet.Span{Start: earlier.Start, End: month.End}, func(r *Reader) (err error) {
		types, err = r.history.MachineTypes(ctx, month)
		return err
	})
	if err != nil {
		return first, second, err
	}
	read := func(month fleet.Span, into *fleet.UsageReport) func(*Reader) error {
		return func(r *Reader) error {
			stored, err := r.history.UntypedMonth(ctx, month)
			*into = lives.Report(month, stored, status)
			return err
		}
	}
	err = r.Both(ctx, read(earlier, &first), read(month, &second))
	second.Totals.Machines = types
	return first, second, err
}

// livesBeside reads those of the whole fleet, while another read runs.
func (r *Reader) livesBeside(ctx context.Context, within fleet.Span, other func(*Reader) error) (roster fleet.Roster, status fleet.History, err error) {
	err = r.Both(ctx, func(r *Reader) (err error) {
		var lives []fleet.Life
		lives, status, err = r.lives(ctx, Subject{}, within)
		roster = fleet.NewRoster(lives)
		return err
	}, other)
	return roster, status, err
}

func (r *Reader) lives(ctx context.Context, of Subject, within fleet.Span) (lives []fleet.Life, status fleet.History, _ error) {
	scope, err := r.scope(ctx, of)
	if err != nil {
		return nil, status, err
	}
	if status, err = r.History(ctx); err == nil {
		lives, err = r.history.Lives(ctx, scope, within)
	}
	return lives, status, err
}

// Trend returns a subject's.
func (r *Reader) Trend(ctx context.Context, of Subject, over fleet.Piece) (trend fleet.Trend, _ error) {
	scope, err := r.scope(ctx, of)
	if err != nil {
		return trend, err
	}
	status, err := r.History(ctx)
	if err != nil {
		return trend, err
	}
	if of.Organization != nil {
		if err := r.weighTrend(ctx, scope, over); err != nil {
			return trend, err
		}
	}
	return r.history.Trend(ctx, scope, over, status)
}

// mostLightPeriods take about as long to read as a list of the whole fleet.
const mostLightPeriods = 10_000

// weighTrend is for an organization's, which reads a period for each cluster and point. The fleet's is stored as sums.
func (r *Reader) weighTrend(ctx context.Context, scope historystore.Scope, over fleet.Piece) error {
	lives, err := r.history.Lives(ctx, scope, over.Span)
	if err != nil {
		return err
	}
	var minutes int64
	for _, life := range lives {
		minutes += life.Whole().Within(over.Span).Minutes()
	}
	if minutes/over.Unit.Around(over.Start).Minutes() > mostLightPeriods {
		return r.Heavy()
	}
	return nil
}

// Unread returns how many of a cluster's hours could not be read, and why.
func (r *Reader) Unread(ctx context.Context, cluster uuid.UUID) (hours int32, obstacle string, _ error) {
	rows, err := r.queries.HistoryObstacleList(ctx, cluster)
	for _, row := range rows {
		hours, obstacle = row.UnreadHours, row.Obstacle
	}
	return hours, obstacle, err
}

// CountOversized counts the clusters that are, and the counted ones that cannot be judged. organization may be nil.
func (r *Reader) CountOversized(ctx context.Context, organization *uuid.UUID) (oversized, unjudged int64, _ error) {
	row, err := r.queries.ClusterCountOversized(ctx, organization)
	return row.Oversized, row.Unjudged, err
}
