package historystore

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/historystore/db"
)

// Periods returns those of some clusters, oldest first.
func (s Store) Periods(ctx context.Context, piece fleet.Piece, clusters ...uuid.UUID) ([]fleet.Period, error) {
	rows, err := s.queries.PeriodList(ctx, db.PeriodListParams{Unit: string(piece.Unit), Clusters: clusters, Since: piece.Start, Until: piece.End})
	periods := make([]fleet.Period, len(rows))
	for i, row := range rows {
		periods[i] = fleet.Period{
			Unit: piece.Unit, Start: row.Start.UTC(), Life: int64(row.Life), Measured: int64(row.Measured), Hibernated: int64(row.Hibernated),
			Capacity: fleet.Amounts{Millicores: row.CapacityMillicores, Mebibytes: row.CapacityMebibytes},
			Figures: fleet.Figures{
				Machines: machinesOf(row.MachineTypes, row.NodeMinutes, row.MillicoreMinutes, row.MebibyteMinutes),
				Details: fleet.Details{
					Use: gaugeOf(row.Used), Requests: gaugeOf(row.Requested),
					Pods: fleet.PodGauge{Minutes: int64(row.PodMinutes), Sum: row.PodSum, Peak: int64(row.PodPeak), Source: fleet.PodSource(row.PodSource)},
				},
			},
		}
	}
	return periods, failed("read the history", err)
}

func rowOf(cluster uuid.UUID, p fleet.Period) db.PeriodUpsertParams {
	n, all := len(p.Machines), fleet.AllMachines(p.Machines)
	row := db.PeriodUpsertParams{
		ClusterID: cluster, Unit: string(p.Unit), Start: p.Start, Life: int32(p.Life), Measured: int32(p.Measured), Hibernated: int32(p.Hibernated),
		CapacityMillicores: p.Capacity.Millicores, CapacityMebibytes: p.Capacity.Mebibytes,
		AllNodeMinutes: all.Nodes, AllMillicoreMinutes: all.Millicores, AllMebibyteMinutes: all.Mebibytes,
		MachineTypes: make([]string, n), NodeMinutes: make([]int64, n), MillicoreMinutes: make([]int64, n), MebibyteMinutes: make([]int64, n),
		Used: numbersOf(p.Use), Requested: numbersOf(p.Requests),
		PodMinutes: int32(p.Pods.Minutes), PodSum: p.Pods.Sum, PodPeak: int32(p.Pods.Peak), PodSource: string(p.Pods.Source),
	}
	for i, m := range p.Machines {
		row.MachineTypes[i], row.NodeMinutes[i], row.MillicoreMinutes[i], row.MebibyteMinutes[i] = m.Type, m.Nodes, m.Millicores, m.Mebibytes
	}
	return row
}

func machinesOf(types []string, nodes, millicores, mebibytes []int64) (machines []fleet.Machines) {
	machines = slices.Grow(machines, len(types))
	for i, name := range types {
		machines = append(machines, fleet.Machines{Type: name, Nodes: nodes[i], Amounts: fleet.Amounts{Millicores: millicores[i], Mebibytes: mebibytes[i]}})
	}
	return machines
}

func numbersOf(g fleet.Gauge) []int64 {
	return []int64{g.Minutes, g.Sum.Millicores, g.Sum.Mebibytes, g.Peak.Millicores, g.Peak.Mebibytes}
}

func gaugeOf(n []int64) fleet.Gauge {
	return fleet.Gauge{Minutes: n[0], Sum: fleet.Amounts{Millicores: n[1], Mebibytes: n[2]}, Peak: fleet.Amounts{Millicores: n[3], Mebibytes: n[4]}}
}
