package store

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// Periods returns those of some clusters, oldest first.
func (s Store) Periods(ctx context.Context, piece history.Piece, clusters ...uuid.UUID) ([]history.Period, error) {
	rows, err := s.queries.PeriodList(ctx, db.PeriodListParams{Unit: string(piece.Unit), Clusters: clusters, Since: piece.Start, Until: piece.End})
	periods := make([]history.Period, len(rows))
	for i, row := range rows {
		periods[i] = periodOf(row)
	}
	return periods, failed("read the history", err)
}

func periodOf(row db.FleetviewPeriod) history.Period {
	p := history.Period{
		Unit: history.Unit(row.Unit), Start: row.Start.UTC(), Life: int64(row.Life), Measured: int64(row.Measured), Hibernated: int64(row.Hibernated),
		Capacity: history.Amounts{Millicores: row.CapacityMillicores, Mebibytes: row.CapacityMebibytes},
		Serving:  servingOf(row.Up, row.Down, row.Unproven, row.ControlPlane),
		Figures: history.Figures{
			Machines:     machinesOf(row.MachineTypes, row.NodeMinutes, row.MillicoreMinutes, row.MebibyteMinutes),
			PodSlots:     row.PodSlotMinutes,
			Accelerators: row.AcceleratorMinutes,
			Unmanaged:    unmanagedOf(row.Unmanaged),
			Details: history.Details{
				Use: gaugeOf(row.Used), Requests: gaugeOf(row.Requested),
				Pods: history.PodGauge{Minutes: int64(row.PodMinutes), Sum: row.PodSum, Peak: int64(row.PodPeak), Source: fleet.PodSource(row.PodSource)},
			},
		},
	}
	p.UpBits = row.UpBits
	p.DownBits = row.DownBits
	p.UnprovenBits = row.UnprovenBits
	p.MeasuredBits = row.MeasuredBits
	p.HibernatedBits = row.HibernatedBits
	return p
}

func rowOf(cluster uuid.UUID, p history.Period) db.PeriodUpsertParams {
	n := len(p.Machines)
	all := history.AllMachines(p.Machines)
	row := db.PeriodUpsertParams{
		ClusterID: cluster, Unit: string(p.Unit), Start: p.Start, Life: int32(p.Life), Measured: int32(p.Measured), Hibernated: int32(p.Hibernated),
		CapacityMillicores: p.Capacity.Millicores, CapacityMebibytes: p.Capacity.Mebibytes,
		AllNodeMinutes: all.Nodes, AllMillicoreMinutes: all.Millicores, AllMebibyteMinutes: all.Mebibytes,
		MachineTypes: make([]string, n), NodeMinutes: make([]int64, n), MillicoreMinutes: make([]int64, n), MebibyteMinutes: make([]int64, n),
		Used: numbersOf(p.Use), Requested: numbersOf(p.Requests),
		PodMinutes: int32(p.Pods.Minutes), PodSum: p.Pods.Sum, PodPeak: int32(p.Pods.Peak), PodSource: string(p.Pods.Source),
		PodSlotMinutes: p.PodSlots, AcceleratorMinutes: p.Accelerators,
		Up: int32(p.Up), Down: int32(p.Down), Unproven: int32(p.Unproven),
		UpBits: p.UpBits, DownBits: p.DownBits, UnprovenBits: p.UnprovenBits,
		MeasuredBits: p.MeasuredBits, HibernatedBits: p.HibernatedBits,
	}
	if c := p.ControlPlane; c != (history.ControlPlane{}) {
		row.ControlPlane = []int64{c.Millicores.Minutes, c.Millicores.Sum, c.Mebibytes.Minutes, c.Mebibytes.Sum, c.VolumeMebibytes.Minutes, c.VolumeMebibytes.Sum}
	}
	if u := p.Unmanaged; u.Nodes > 0 {
		row.Unmanaged = []int64{u.Nodes, u.Millicores, u.Mebibytes}
	}
	for i, m := range p.Machines {
		row.MachineTypes[i] = m.Type
		row.NodeMinutes[i] = m.Nodes
		row.MillicoreMinutes[i] = m.Millicores
		row.MebibyteMinutes[i] = m.Mebibytes
	}
	return row
}

func machinesOf(types []string, nodes, millicores, mebibytes []int64) (machines []history.Machines) {
	machines = slices.Grow(machines, len(types))
	for i, name := range types {
		machines = append(machines, history.Machines{Type: name, Nodes: nodes[i], Amounts: history.Amounts{Millicores: millicores[i], Mebibytes: mebibytes[i]}})
	}
	return machines
}

func servingOf(up, down, unproven int32, controlPlane []int64) history.Serving {
	serving := history.Serving{Uptime: history.Uptime{Up: int64(up), Down: int64(down), Unproven: int64(unproven)}}
	meter := func(i int) history.Meter { return history.Meter{Minutes: controlPlane[2*i], Sum: controlPlane[2*i+1]} }
	if controlPlane != nil {
		serving.ControlPlane = history.ControlPlane{Millicores: meter(0), Mebibytes: meter(1), VolumeMebibytes: meter(2)}
	}
	return serving
}

func unmanagedOf(n []int64) history.Machines {
	if n == nil {
		return history.Machines{}
	}
	return history.Machines{Nodes: n[0], Amounts: history.Amounts{Millicores: n[1], Mebibytes: n[2]}}
}

func numbersOf(g history.Gauge) []int64 {
	return []int64{g.Minutes, g.Sum.Millicores, g.Sum.Mebibytes, g.Peak.Millicores, g.Peak.Mebibytes}
}

func gaugeOf(n []int64) history.Gauge {
	return history.Gauge{Minutes: n[0], Sum: history.Amounts{Millicores: n[1], Mebibytes: n[2]}, Peak: history.Amounts{Millicores: n[3], Mebibytes: n[4]}}
}
