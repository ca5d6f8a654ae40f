// Package rounds measures `collector run` over a whole fleet.
package rounds

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const (
	hugeFleet  = 50_000
	largeFleet = 5000
	smallFleet = 500
	// Each side is measured this often, alternating with the others. The median counts.
	repeats = 7
)

// Run returns the figures of 5,000 clusters on Fundament, by their keys in bench.json.
func Run(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	var large, small site
	defer func() { err = errors.Join(err, large.close(), small.close(), server.Close()) }()

	fmt.Fprintf(log, "building fleets of %d and %d clusters, and collecting them for the first time\n", smallFleet, largeFleet)
	if _, err := small.startOnFundament(ctx, server, smallFleet); err != nil {
		return nil, err
	}
	cold, err := large.startOnFundament(ctx, server, largeFleet)
	if err != nil {
		return nil, err
	}
	readsBefore := large.Landscape.Garden.Reads()

	var warm, floor, warmOfSmall []float64
	for range repeats {
		round, err := large.warmRound(ctx)
		if err != nil {
			return nil, err
		}
		least, err := large.floorAlone(ctx)
		if err != nil {
			return nil, err
		}
		roundOfSmall, err := small.warmRound(ctx)
		if err != nil {
			return nil, err
		}
		warm = append(warm, round.Seconds())
		floor = append(floor, least.Seconds())
		warmOfSmall = append(warmOfSmall, roundOfSmall.Seconds())
		fmt.Fprintf(log, "round %.2f s, floor %.2f s, small round %.2f s\n", round.Seconds(), least.Seconds(), roundOfSmall.Seconds())
	}

	peak, err := large.collector.PeakMiB()
	results := map[string]float64{
		"collector_rss_mib":           peak,
		"collector_rss_mib_fundament": peak,
		"warm_garden_reads":           float64(large.Landscape.Garden.Reads() - readsBefore),
		"cold_round_seconds":          cold.Seconds(),
		"warm_round_seconds":          figures.Median(warm),
		"floor_seconds":               figures.Median(floor),
	}
	figures.PutRatio(results, "round_over_floor", warm, floor)
	figures.PutRatio(results, "round_growth_10x", warm, warmOfSmall)
	return results, err
}

// startOnFundament returns how long the cold round took.
func (s *site) startOnFundament(ctx context.Context, server *postgres.Server, clusters int) (time.Duration, error) {
	s.Source = fleet.Fundament
	if err := s.build(ctx, server, clusters); err != nil {
		return 0, err
	}
	if err := s.prepareFloor(ctx); err != nil {
		return 0, err
	}
	return s.coldRound(ctx, onDemand)
}
