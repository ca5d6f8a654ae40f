package store

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// usageBatch is how many clusters have their periods in memory at once.
const usageBatch = 1000

// Stored is what the periods of each cluster add up to.
type Stored map[uuid.UUID]history.Usage

// Report accounts for some lives within a range that history.UsageRange has allowed.
func (s Store) Report(ctx context.Context, lives []history.BilledLife, within history.Span, status history.Status) (history.UsageReport, error) {
	stored, err := s.Stored(ctx, lives, within)
	return history.NewUsageReport(lives, within, stored, status), err
}

// Add adds other periods of the same or other clusters.
func (s Stored) Add(other Stored) {
	for id, usage := range other {
		sum := s[id]
		sum.Add(usage)
		s[id] = sum
	}
}

// Stored returns what Report accounts for.
func (s Store) Stored(ctx context.Context, lives []history.BilledLife, within history.Span) (Stored, error) {
	stored := make(Stored, len(lives))
	for _, life := range lives {
		stored[life.ClusterID] = history.Usage{}
	}
	ids := slices.Collect(maps.Keys(stored))
	for _, piece := range history.Pieces(within) {
		for clusters := range slices.Chunk(ids, usageBatch) {
			if err := s.addUsage(ctx, stored, clusters, piece); err != nil {
				return nil, err
			}
		}
	}
	return stored, nil
}

// addUsage takes nil for all clusters.
func (s Store) addUsage(ctx context.Context, stored Stored, clusters []uuid.UUID, piece history.Piece) error {
	rows, err := s.queries.PeriodListUsage(ctx, db.PeriodListUsageParams{Unit: string(piece.Unit), Clusters: clusters, Since: piece.Start, Until: piece.End})
	for _, row := range rows {
		n := len(row.MachineTypes)
		usage := history.Usage{
			Measured: int64(row.Measured), Hibernated: int64(row.Hibernated),
			Machines:  machinesOf(row.MachineTypes, row.Amounts, row.Amounts[n:], row.Amounts[2*n:]),
			Unmanaged: unmanagedOf(row.Unmanaged),
			Serving:   servingOf(row.Up, row.Down, row.Unproven, row.ControlPlane),
		}
		usage.Add(stored[row.ClusterID])
		stored[row.ClusterID] = usage
	}
	return failed("read the usage", err)
}

// Month returns a month of the whole fleet. Unlike Report, it needs no list of the clusters.
func (s Store) Month(ctx context.Context, month history.Span) (Stored, error) {
	stored := Stored{}
	return stored, s.addUsage(ctx, stored, nil, history.Piece{Unit: history.Month, Span: month})
}

// UntypedMonth is Month with all machines under one type. That is several times faster.
func (s Store) UntypedMonth(ctx context.Context, month history.Span) (Stored, error) {
	rows, err := s.queries.MonthListSums(ctx, month.Start)
	stored := make(Stored, len(rows))
	all := make([]history.Machines, len(rows))
	for i, row := range rows {
		all[i] = history.Machines{Nodes: row.AllNodeMinutes, Amounts: history.Amounts{Millicores: row.AllMillicoreMinutes, Mebibytes: row.AllMebibyteMinutes}}
		stored[row.ClusterID] = history.Usage{
			Measured:   int64(row.Measured),
			Hibernated: int64(row.Hibernated),
			Machines:   all[i : i+1 : i+1],
			Unmanaged:  unmanagedOf(row.Unmanaged),
			Serving:    servingOf(row.Up, row.Down, row.Unproven, row.ControlPlane),
		}
	}
	return stored, failed("read the usage", err)
}

// MachineTypes returns those of the whole fleet in a month.
func (s Store) MachineTypes(ctx context.Context, month history.Span) ([]history.Machines, error) {
	rows, err := s.queries.MonthSumByMachineType(ctx, month.Start)
	machines := make([]history.Machines, len(rows))
	for i, row := range rows {
		machines[i] = history.Machines{Type: row.MachineType, Nodes: row.Nodes, Amounts: history.Amounts{Millicores: row.Millicores, Mebibytes: row.Mebibytes}}
	}
	return machines, failed("read the machine types", err)
}
