package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

func (s Store) putLoad(ctx context.Context, cluster uuid.UUID, now time.Time) error {
	var window []history.Period
	for _, piece := range history.LoadPieces(now) {
		periods, err := s.Periods(ctx, piece, cluster)
		if err != nil {
			return err
		}
		window = append(window, periods...)
	}
	load := history.NewLoad(window)
	if load == nil {
		return failed("delete the cluster's load", s.queries.LoadDelete(ctx, cluster))
	}
	row := db.LoadUpsertParams{
		ClusterID: cluster, Hour: load.Hour, Expires: load.Hour.Add(time.Hour + history.LoadMaxAge),
		CapacityMillicores: load.Capacity.Millicores, CapacityMebibytes: load.Capacity.Mebibytes, RequestsAtLeast: load.RequestsAtLeast,
		PeakMillicores: load.Peak.Millicores, PeakMebibytes: load.Peak.Mebibytes, Minutes: load.Minutes, Judged: load.Judged(), Oversized: load.Oversized(),
		Need: string(load.Need),
	}
	row.UsedMillicores, row.UsedMebibytes = load.Used.Parts()
	row.RequestedMillicores, row.RequestedMebibytes = load.Requests.Parts()
	row.IdleMillicores, row.IdleMebibytes = load.Idle().Parts()
	return failed("store the cluster's load", s.queries.LoadUpsert(ctx, row))
}

// Loads returns those of the clusters that have a current one.
func (s Store) Loads(ctx context.Context, clusters []uuid.UUID) (map[uuid.UUID]*history.Load, error) {
	rows, err := s.queries.LoadListByIDs(ctx, clusters)
	loads := make(map[uuid.UUID]*history.Load, len(rows))
	for _, row := range rows {
		loads[row.ClusterID] = &history.Load{
			Hour: row.Hour, Capacity: history.Amounts{Millicores: row.CapacityMillicores, Mebibytes: row.CapacityMebibytes},
			Used: amountsOf(row.UsedMillicores, row.UsedMebibytes), Requests: amountsOf(row.RequestedMillicores, row.RequestedMebibytes),
			RequestsAtLeast: row.RequestsAtLeast, Peak: history.Amounts{Millicores: row.PeakMillicores, Mebibytes: row.PeakMebibytes}, Minutes: row.Minutes,
			Need: history.Need(row.Need),
		}
	}
	return loads, failed("read the clusters' loads", err)
}

func amountsOf(millicores, mebibytes *int64) *history.Amounts {
	if millicores == nil || mebibytes == nil {
		return nil
	}
	return &history.Amounts{Millicores: *millicores, Mebibytes: *mebibytes}
}
