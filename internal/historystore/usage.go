package historystore

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/historystore/db"
)

// usageBatch is how many clusters have their periods in memory at once.
const usageBatch = 1000

// Report accounts for some lives within a range that fleet.UsageRange has allowed.
func (s Store) Report(ctx context.Context, lives []fleet.Life, within fleet.Span, status fleet.History) (fleet.UsageReport, error) {
	stored := make(map[uuid.UUID]fleet.Usage, len(lives))
	for clusters := range slices.Chunk(clusterIDs(lives), usageBatch) {
		for _, piece := range fleet.Pieces(within) {
			rows, err := s.queries.PeriodListUsage(ctx, db.PeriodListUsageParams{Unit: string(piece.Unit), Clusters: clusters, Since: piece.Start, Until: piece.End})
			if err != nil {
				return fleet.UsageReport{}, failed("read the usage", err)
			}
			for _, row := range rows {
				usage := stored[row.ClusterID]
				usage.Add(fleet.Usage{
					Measured: int64(row.Measured), Hibernated: int64(row.Hibernated),
					Machines: machinesOf(row.MachineTypes, row.NodeMinutes, row.MillicoreMinutes, row.MebibyteMinutes),
				})
				stored[row.ClusterID] = usage
			}
		}
	}
	return fleet.NewUsageReport(within, lives, stored, status), nil
}

// Growth returns that of some organizations, by their ids.
func (s Store) Growth(ctx context.Context, organizations []uuid.UUID, now time.Time) (map[uuid.UUID]fleet.Growth, error) {
	first, last := fleet.GrowthWeeks(now)
	lives, err := s.Lives(ctx, Scope{Organizations: organizations}, fleet.Span{Start: first.Start, End: last.End})
	if err != nil {
		return nil, err
	}
	sums := map[fleet.Span]map[uuid.UUID]db.PeriodSumDaysRow{first: {}, last: {}}
	for week, byCluster := range sums {
		rows, err := s.queries.PeriodSumDays(ctx, db.PeriodSumDaysParams{Clusters: clusterIDs(lives), Since: week.Start, Until: week.End})
		if err != nil {
			return nil, failed("read the growth", err)
		}
		for _, row := range rows {
			byCluster[row.ClusterID] = row
		}
	}
	growths := make(map[uuid.UUID]fleet.Growth, len(organizations))
	for _, life := range lives {
		week := func(span fleet.Span) fleet.Week {
			row := sums[span][life.ClusterID]
			return fleet.Week{Span: span, Measured: row.Measured, Hibernated: row.Hibernated, MillicoreMinutes: row.MillicoreMinutes}
		}
		growth := growths[life.OrganizationID]
		growth.Add(life, week(first), week(last))
		growths[life.OrganizationID] = growth
	}
	return growths, nil
}
