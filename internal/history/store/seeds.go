package store

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// clusterOnSeed names one share of a cluster that has moved.
type clusterOnSeed struct {
	cluster uuid.UUID
	seed    string
}

// livedStay is a stay within one part of a cluster's life.
type livedStay struct {
	history.Stay
	lived int64
}

// addSeeds gives each minute of the report to its seed.
func (s Store) addSeeds(ctx context.Context, report *history.AvailabilityReport, lives []history.BilledLife, now time.Time) error {
	stays, err := s.stays(ctx, lives, report.Range, now)
	if err != nil {
		return err
	}
	moved := map[clusterOnSeed][]livedStay{}
	for i, cluster := range report.Clusters {
		own := stays[cluster.ID]
		var last string
		if len(own) > 0 {
			last = slices.MaxFunc(own, func(a, b livedStay) int { return a.Start.Compare(b.Start) }).Seed
		}
		report.Clusters[i].Seed = last
		if !slices.ContainsFunc(own, func(stay livedStay) bool { return stay.Seed != last }) {
			report.AddToSeed(last, cluster.Availability)
			continue
		}
		for _, stay := range own {
			share := clusterOnSeed{cluster.ID, stay.Seed}
			moved[share] = append(moved[share], stay)
		}
	}

	sums, err := s.uptimes(ctx, moved)
	if err != nil {
		return err
	}
	for share, sum := range sums {
		report.AddToSeed(share.seed, sum.Availability(report.Target))
	}
	return nil
}

// stays returns those in which the lives have a minute. A search may have left only some months of a life.
func (s Store) stays(ctx context.Context, lives []history.BilledLife, within history.Span, now time.Time) (map[uuid.UUID][]livedStay, error) {
	rows, err := s.queries.PlacementList(ctx, within.End)
	placements := make(map[uuid.UUID]history.Placements, len(rows))
	for _, row := range rows {
		placements[row.ClusterID] = append(placements[row.ClusterID], history.Placement{Since: row.Since, Seed: row.Seed})
	}

	stays := make(map[uuid.UUID][]livedStay, len(lives))
	for _, life := range lives {
		// Whole months, because the rows of the hours in which a life begins and ends may have been deleted.
		for _, stay := range placements[life.ClusterID].Stays(history.Month.Covering(life.Whole()).Within(within)) {
			if lived := life.Past(now).Within(stay.Span).Minutes(); lived > 0 {
				stays[life.ClusterID] = append(stays[life.ClusterID], livedStay{stay, lived})
			}
		}
	}
	return stays, failed("read the clusters' seeds", err)
}

// uptimes sums only the lived, the probed and the hibernated minutes. It asks once, because all clusters of a seed may have moved.
func (s Store) uptimes(ctx context.Context, moved map[clusterOnSeed][]livedStay) (map[clusterOnSeed]history.Period, error) {
	sums := map[clusterOnSeed]history.Period{}
	var asked db.PeriodSumPiecesParams
	var shares []clusterOnSeed
	var pieces []history.Piece
	for share, own := range moved {
		for _, stay := range own {
			sums[share] = history.Period{Life: sums[share].Life + stay.lived}
			for _, piece := range history.Pieces(stay.Span) {
				shares = append(shares, share)
				pieces = append(pieces, piece)
				asked.Clusters = append(asked.Clusters, share.cluster)
				asked.Units = append(asked.Units, string(piece.Unit))
				asked.Starts = append(asked.Starts, piece.Unit.Floor(piece.Start))
				asked.Ends = append(asked.Ends, piece.End)
			}
		}
	}
	if len(pieces) == 0 {
		return sums, nil
	}

	rows, err := s.queries.PeriodSumPieces(ctx, asked)
	for _, row := range rows {
		part := history.Period{Hibernated: int64(row.Hibernated), Serving: servingOf(row.Up, row.Down, row.Unproven, nil)}
		if piece := pieces[row.PieceIndex]; piece.Minutes() < 60 {
			hour := history.Period{Unit: history.Hour, Start: history.Hour.Floor(piece.Start), HibernatedBits: history.MinuteBits(row.HibernatedBits)}
			hour.Uptime = history.UptimeOf(history.MinuteBits(row.UpBits), history.MinuteBits(row.DownBits), history.MinuteBits(row.UnprovenBits))
			part = hour.Cut(piece.Span)
		}
		sum := sums[shares[row.PieceIndex]]
		sum.Hibernated += part.Hibernated
		sum.Up += part.Up
		sum.Down += part.Down
		sum.Unproven += part.Unproven
		sums[shares[row.PieceIndex]] = sum
	}
	return sums, failed("read the uptime of the clusters that moved", err)
}
