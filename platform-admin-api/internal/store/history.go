package store

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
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
func (r *Reader) History(ctx context.Context) (history.Status, error) {
	return r.history.Status(ctx, nil)
}

// Usage returns the report of an organization, or with nil the fleet's.
func (r *Reader) Usage(ctx context.Context, organization *uuid.UUID, within history.Span) (report history.UsageReport, _ error) {
	lives, status, err := r.billedLives(ctx, organization, within, within)
	if err != nil {
		return report, err
	}
	if organization != nil || within != history.Month.Around(within.Start) {
		return r.history.Report(ctx, lives, within, status)
	}
	stored, err := r.history.Month(ctx, within)
	return history.NewUsageReport(lives, within, stored, status), err
}

// UsageOfTwoMonths is Usage for a month and the one before. For the whole fleet, only the month's totals tell the machine types apart.
func (r *Reader) UsageOfTwoMonths(ctx context.Context, organization *uuid.UUID, earlier, month history.Span) (first, second history.UsageReport, _ error) {
	lives, status, err := r.billedLives(ctx, organization, history.Span{Start: earlier.Start, End: month.End}, month)
	if err != nil {
		return first, second, err
	}
	read := func(month history.Span) (history.UsageReport, error) {
		if organization != nil {
			return r.history.Report(ctx, lives, month, status)
		}
		stored, err := r.history.UntypedMonth(ctx, month)
		return history.NewUsageReport(lives, month, stored, status), err
	}
	first, err = read(earlier)
	if err != nil {
		return first, second, err
	}
	second, err = read(month)
	if err != nil || organization != nil {
		return first, second, err
	}
	second.Totals.Machines, err = r.history.MachineTypes(ctx, month)
	return first, second, err
}

// billedLives is the start of each report, and so waits for its turn. The status is for the range that is reported.
func (r *Reader) billedLives(ctx context.Context, organization *uuid.UUID, within, reported history.Span) (lives []history.BilledLife, status history.Status, _ error) {
	if err := r.Heavy(); err != nil {
		return nil, status, err
	}
	if _, err := r.scope(ctx, Subject{Organization: organization}); err != nil {
		return nil, status, err
	}
	status, err := r.history.ReportStatus(ctx, organization, reported)
	if err != nil {
		return nil, status, err
	}
	lives, err = r.history.BilledLives(ctx, organization, within)
	return lives, status, err
}

// Trend returns a subject's.
func (r *Reader) Trend(ctx context.Context, of Subject, over history.Piece) (trend history.Trend, _ error) {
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
func (r *Reader) weighTrend(ctx context.Context, scope historystore.Scope, over history.Piece) error {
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
		hours = row.UnreadHours
		obstacle = row.Obstacle
	}
	return hours, obstacle, err
}

// CountOversized counts the clusters that are, and the counted ones that cannot be judged. organization may be nil.
func (r *Reader) CountOversized(ctx context.Context, organization *uuid.UUID) (oversized, unjudged int64, _ error) {
	row, err := r.queries.ClusterCountOversized(ctx, organization)
	return row.Oversized, row.Unjudged, err
}
