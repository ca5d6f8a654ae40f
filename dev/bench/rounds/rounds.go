// Package rounds measures `collector run` over a whole fleet.
package rounds

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
)

const (
	largeFleet, smallFleet = 5000, 500
	// repeats is how often each side is measured, in turns. The median counts.
	repeats = 7
)

// Run returns the fleet's figures, by their keys in bench.json.
func Run(ctx context.Context, log io.Writer) (figures map[string]float64, err error) {
	binary, err := process.Build(ctx, "collector")
	if err != nil {
		return nil, err
	}
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	fmt.Fprintf(log, "building fleets of %d and %d clusters\n", largeFleet, smallFleet)
	large, small := &site{}, &site{}
	defer func() { err = errors.Join(err, large.close(), small.close()) }()
	if err := errors.Join(large.build(ctx, server, largeFleet), small.build(ctx, server, smallFleet)); err != nil {
		return nil, err
	}

	cold, err := large.coldRound(ctx, binary)
	if err != nil {
		return nil, err
	}
	if _, err := small.coldRound(ctx, binary); err != nil {
		return nil, err
	}
	readsWhenWarm := large.Landscape.Garden.Reads()

	sides := []func(context.Context) (time.Duration, error){large.warmRound, large.floor, small.warmRound}
	seconds := make([][]float64, len(sides))
	for repeat := range repeats {
		for i, side := range sides {
			took, err := side(ctx)
			if err != nil {
				return nil, err
			}
			seconds[i] = append(seconds[i], took.Seconds())
		}
		fmt.Fprintf(log, "round %.2f s, floor %.2f s, small round %.2f s\n", seconds[0][repeat], seconds[1][repeat], seconds[2][repeat])
	}
	rss, err := large.collector.PeakMiB()
	if err != nil {
		return nil, err
	}

	warm, floor, warmSmall := median(seconds[0]), median(seconds[1]), median(seconds[2])
	return map[string]float64{
		"round_over_floor":       warm / floor,
		"round_growth_10x":       warm / warmSmall,
		"collector_rss_mib":      rss,
		"warm_garden_reads":      float64(large.Landscape.Garden.Reads() - readsWhenWarm),
		"cold_round_seconds":     cold.Seconds(),
		"warm_round_seconds":     warm,
		"warm_round_500_seconds": warmSmall,
		"floor_seconds":          floor,
	}, nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
