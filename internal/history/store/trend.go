package store

import (
	"context"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// trendBatch is how many clusters have their periods in memory at once.
const trendBatch = 50

// Trend returns that of some clusters over hours or days.
func (s Store) Trend(ctx context.Context, scope Scope, over history.Piece, status history.Status) (history.Trend, error) {
	all := steps{step: over.Unit.Around(over.Start).End.Sub(over.Start), Span: over.Span}
	for start := over.Start; start.Before(over.End); start = start.Add(all.step) {
		all.points = append(all.points, history.Point{Span: over.Unit.Around(start)})
	}
	fill := func() error { return s.fillFromClusters(ctx, scope, over, all) }
	if scope.Organizations == nil && scope.Cluster == nil {
		fill = func() error { return s.fillFromFleet(ctx, over, all) }
	}
	if err := fill(); err != nil {
		return history.Trend{}, err
	}
	trend := history.Trend{Piece: over, Points: slices.DeleteFunc(all.points, func(p history.Point) bool { return p.Life == 0 })}
	if scope.Cluster == nil {
		trend.KnownSince = status.KnownSince(over.Span)
	}
	return trend, nil
}

// steps has a point for each step of a span.
type steps struct {
	history.Span
	step   time.Duration
	points []history.Point
}

func (s steps) at(start time.Time) *history.Point { return &s.points[start.Sub(s.Start)/s.step] }

func (s Store) fillFromClusters(ctx context.Context, scope Scope, over history.Piece, all steps) error {
	lives, err := s.Lives(ctx, scope, over.Span)
	if err != nil {
		return err
	}
	for _, life := range lives {
		for i, point := range all.points {
			all.points[i].AddLife(point.Within(life.Whole()).Minutes(), life.Monitored)
		}
	}
	for clusters := range slices.Chunk(clusterIDs(lives), trendBatch) {
		periods, err := s.Periods(ctx, over, clusters...)
		if err != nil {
			return err
		}
		for _, period := range periods {
			all.at(period.Start).Add(period.Level(), 1)
		}
	}
	return nil
}

// fillFromFleet reads one row for each point, however large the fleet is.
func (s Store) fillFromFleet(ctx context.Context, over history.Piece, all steps) error {
	changes, err := s.queries.LifeCountChanges(ctx, db.LifeCountChangesParams{Since: over.Start, StepSeconds: int32(all.step / time.Second)})
	if err != nil {
		return failed("count the clusters", err)
	}
	for _, monitored := range []bool{true, false} {
		byStart := map[int64]db.LifeCountChangesRow{}
		for _, change := range changes {
			if change.Monitored == monitored {
				byStart[change.Start.Unix()] = change
			}
		}
		var clusters int64
		for i, point := range all.points {
			change := byStart[point.Start.Unix()]
			clusters += change.Clusters
			all.points[i].AddLife(clusters*point.Minutes()-change.LateSeconds/60, monitored)
		}
	}

	rows, err := s.queries.FleetLevelList(ctx, db.FleetLevelListParams{Unit: string(over.Unit), Since: over.Start, Until: over.End})
	for _, row := range rows {
		for i, number := range all.at(row.Start).Numbers() {
			*number = row.Numbers[i]
		}
	}
	return failed("read the fleet's trend", err)
}
