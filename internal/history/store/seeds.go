package store

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// posting is a cluster on one seed.
type posting struct {
	cluster uuid.UUID
	seed    string
}

// stay is an unbroken time of a posting.
type stay struct {
	posting
	history.Span
}

// addSeeds gives each minute of the report's clusters to the seed on which it began.
func (s Store) addSeeds(ctx context.Context, report *history.AvailabilityReport, lives []history.BilledLife, now time.Time) error {
	stays, err := s.stays(ctx, report.Range)
	if err != nil {
		return err
	}
	moved := map[uuid.UUID][]stay{}
	for i, cluster := range report.Clusters {
		own := stays[cluster.ID]
		if len(own) > 0 {
			report.Clusters[i].Seed = own[len(own)-1].seed
		}
		if len(own) > 1 {
			moved[cluster.ID] = own
		} else {
			report.AddToSeed(report.Clusters[i].Seed, cluster.Availability)
		}
	}
	if len(moved) == 0 {
		return nil
	}

	stored, err := s.uptimes(ctx, moved)
	lived := map[posting]int64{}
	for _, life := range lives {
		for _, stay := range moved[life.ClusterID] {
			lived[stay.posting] += life.Past(now).Within(stay.Span).Minutes()
		}
	}
	for on, minutes := range lived {
		usage := stored[on]
		usage.Unknown = max(0, minutes-usage.Hibernated)
		if usage.Life() > 0 {
			report.AddToSeed(on.seed, usage.Availability(report.Target))
		}
	}
	return err
}

// stays cuts a range for each cluster.
func (s Store) stays(ctx context.Context, within history.Span) (map[uuid.UUID][]stay, error) {
	rows, err := s.queries.PlacementList(ctx, within.End)
	stays := make(map[uuid.UUID][]stay, len(rows))
	for _, row := range rows {
		since := row.Since.UTC().Add(time.Minute - time.Nanosecond).Truncate(time.Minute)
		own := stays[row.ClusterID]
		if last := len(own) - 1; last >= 0 {
			own[last].Span = own[last].Within(history.Span{End: since})
		}
		own = append(own, stay{posting{row.ClusterID, row.Seed}, within.Within(history.Span{Start: since, End: within.End})})
		stays[row.ClusterID] = slices.DeleteFunc(own, stay.Empty)
	}
	return stays, failed("read the clusters' seeds", err)
}

// uptimes returns only the probed and hibernated minutes. It asks once, because all clusters of a seed may have moved.
func (s Store) uptimes(ctx context.Context, stays map[uuid.UUID][]stay) (map[posting]history.Usage, error) {
	var asked db.PeriodListOfPiecesParams
	var pieces []stay
	for _, own := range stays {
		for _, whole := range own {
			for _, piece := range history.Pieces(whole.Span) {
				pieces = append(pieces, stay{whole.posting, piece.Span})
				asked.Clusters = append(asked.Clusters, whole.cluster)
				asked.Units = append(asked.Units, string(piece.Unit))
				asked.Starts = append(asked.Starts, piece.Unit.Floor(piece.Start))
				asked.Ends = append(asked.Ends, piece.End)
			}
		}
	}

	rows, err := s.queries.PeriodListOfPieces(ctx, asked)
	sums := map[posting]history.Usage{}
	for _, row := range rows {
		piece := pieces[row.PieceIndex]
		period := periodOf(row.FleetviewPeriod)
		if period.Span().Within(piece.Span) != period.Span() {
			period = period.Cut(piece.Span)
		}
		sum := sums[piece.posting]
		sum.Add(history.Usage{Hibernated: period.Hibernated, Serving: period.Serving})
		sums[piece.posting] = sum
	}
	return sums, failed("read the uptime of the clusters that moved", err)
}
