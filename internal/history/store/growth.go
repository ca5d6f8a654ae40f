package store

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// addGrowth works out that of some clusters from their days, and adds it to their organizations'.
func (s Store) addGrowth(ctx context.Context, to map[uuid.UUID]history.Growth, lives []history.Life, now time.Time) error {
	first, last := history.GrowthWeeks(now)
	rows, err := s.queries.GrowthWeeksSum(ctx, db.GrowthWeeksSumParams{
		Clusters: clusterIDs(lives), FirstStart: first.Start, FirstEnd: first.End, LastStart: last.Start, LastEnd: last.End,
	})
	sums := make(map[uuid.UUID]db.GrowthWeeksSumRow, len(rows))
	for _, row := range rows {
		sums[row.ClusterID] = row
	}
	for _, life := range lives {
		sum := sums[life.ClusterID]
		growth := to[life.OrganizationID]
		growth.Add(life,
			history.Week{Span: first, Measured: sum.FirstMeasured, Hibernated: sum.FirstHibernated, MillicoreMinutes: sum.FirstMillicoreMinutes},
			history.Week{Span: last, Measured: sum.LastMeasured, Hibernated: sum.LastHibernated, MillicoreMinutes: sum.LastMillicoreMinutes})
		to[life.OrganizationID] = growth
	}
	return failed("add up the weeks for growth", err)
}

// putGrowth keeps today's, so that a list need not read 14 days of each cluster.
func (s Store) putGrowth(ctx context.Context, life history.Life, now time.Time) error {
	growths := map[uuid.UUID]history.Growth{}
	if err := s.addGrowth(ctx, growths, []history.Life{life}, now); err != nil {
		return err
	}
	g := growths[life.OrganizationID]
	return failed("store the growth", s.queries.GrowthUpsert(ctx, db.GrowthUpsertParams{
		ClusterID: life.ClusterID, Day: history.Day.Floor(now), Before: g.Before, After: g.After, Compared: int32(g.Compared), LeftOut: int32(g.LeftOut),
		LeftOutCores: g.LeftOutCores,
	}))
}

// Growth returns that of some organizations by their ids, or with nil that of all.
func (s Store) Growth(ctx context.Context, organizations []uuid.UUID, now time.Time) (map[uuid.UUID]history.Growth, error) {
	first, last := history.GrowthWeeks(now)
	rows, err := s.queries.GrowthSumByOrganization(ctx, db.GrowthSumByOrganizationParams{Organizations: organizations, Day: history.Day.Floor(now), Since: first.Start})
	// A cluster has had no write today just after midnight, and once it is deleted.
	growths := make(map[uuid.UUID]history.Growth, len(rows))
	unwritten := map[uuid.UUID]bool{}
	owners := Scope{}
	for _, row := range rows {
		growths[row.OrganizationID] = history.Growth{Before: row.Before, After: row.After, Compared: row.Compared, LeftOut: row.LeftOut, LeftOutCores: row.LeftOutCores}
		for _, cluster := range row.Unwritten {
			unwritten[cluster] = true
		}
		if len(row.Unwritten) > 0 {
			owners.Organizations = append(owners.Organizations, row.OrganizationID)
		}
	}
	if err != nil || len(unwritten) == 0 {
		return growths, failed("read the growth", err)
	}
	lives, err := s.Lives(ctx, owners, history.Span{Start: first.Start, End: last.End})
	if err != nil {
		return nil, err
	}
	return growths, s.addGrowth(ctx, growths, slices.DeleteFunc(lives, func(life history.Life) bool { return !unwritten[life.ClusterID] }), now)
}
