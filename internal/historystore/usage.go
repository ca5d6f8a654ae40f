package historystore

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/historystore/db"
)

// usageBatch is how many clusters have their periods in memory at once.
const usageBatch = 1000

// Report accounts for some lives within a range that fleet.UsageRange has allowed.
func (s Store) Report(ctx context.Context, lives []fleet.Life, within fleet.Span, status fleet.History) (fleet.UsageReport, error) {
	stored, ids := make(map[uuid.UUID]fleet.Usage, len(lives)), clusterIDs(lives)
	for _, piece := range fleet.Pieces(within) {
		batches := slices.Collect(slices.Chunk(ids, usageBatch))
		// One month of many clusters is read faster whole than by their ids.
		if len(batches) > 1 && piece.Span == fleet.Month.Around(piece.Start) {
			batches = [][]uuid.UUID{nil}
		}
		for _, clusters := range batches {
			rows, err := s.queries.PeriodListUsage(ctx, db.PeriodListUsageParams{Unit: string(piece.Unit), Clusters: clusters, Since: piece.Start, Until: piece.End})
			if err != nil {
				return fleet.UsageReport{}, failed("read the usage", err)
			}
			for _, row := range rows {
				n := len(row.MachineTypes)
				usage := fleet.Usage{
					Measured: int64(row.Measured), Hibernated: int64(row.Hibernated),
					Machines: machinesOf(row.MachineTypes, row.Amounts, row.Amounts[n:], row.Amounts[2*n:]),
				}
				usage.Add(stored[row.ClusterID])
				stored[row.ClusterID] = usage
			}
		}
	}
	return fleet.NewUsageReport(within, lives, stored, status), nil
}

// UntypedMonth is Report on a month of the whole fleet, with all machines under one type. That is several times faster.
func (s Store) UntypedMonth(ctx context.Context, lives []fleet.Life, month fleet.Span, status fleet.History) (fleet.UsageReport, error) {
	rows, err := s.queries.MonthListSums(ctx, month.Start)
	stored := make(map[uuid.UUID]fleet.Usage, len(rows))
	for _, row := range rows {
		all := fleet.Machines{Nodes: row.AllNodeMinutes, Amounts: fleet.Amounts{Millicores: row.AllMillicoreMinutes, Mebibytes: row.AllMebibyteMinutes}}
		stored[row.ClusterID] = fleet.Usage{Measured: int64(row.Measured), Hibernated: int64(row.Hibernated), Machines: []fleet.Machines{all}}
	}
	return fleet.NewUsageReport(month, lives, stored, status), failed("read the usage", err)
}

// MachineTypes returns those of the whole fleet in a month.
func (s Store) MachineTypes(ctx context.Context, month fleet.Span) ([]fleet.Machines, error) {
	rows, err := s.queries.MonthSumByMachineType(ctx, month.Start)
	machines := make([]fleet.Machines, len(rows))
	for i, row := range rows {
		machines[i] = fleet.Machines{Type: row.MachineType, Nodes: row.Nodes, Amounts: fleet.Amounts{Millicores: row.Millicores, Mebibytes: row.Mebibytes}}
	}
	return machines, failed("read the machine types", err)
}
