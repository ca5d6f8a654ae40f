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
