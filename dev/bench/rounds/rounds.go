// Package rounds measures `collector run` over a whole fleet.
package rounds

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
)

const (
	hugeFleet, largeFleet, smallFleet = 50_000, 5000, 500
	// Each side is measured this often, alternating with the others. The median counts.
	repeats, hugeRepeats = 7, 3
)

// measured has the seconds of each repeat, and what one collector did over all of them.
type measured struct {
	warm, floor         []float64
	cold, rssMiB, reads float64
}

// Run returns the figures of 5,000 clusters, by their keys in bench.json.
func Run(ctx context.Context, log io.Writer) (map[string]float64, error) {
	fleets, err := measure(ctx, log, repeats, largeFleet, smallFleet)
	if err != nil {
		return nil, err
	}
	large, small := fleets[0], fleets[1]
	results := large.results("")
	results["warm_round_500_seconds"] = figures.Median(small.warm)
	figures.PutRatio(results, "round_growth_10x", large.warm, small.warm)
	return results, nil
}

// Large returns those of 50,000.
func Large(ctx context.Context, log io.Writer) (map[string]float64, error) {
	fleets, err := measure(ctx, log, hugeRepeats, hugeFleet)
	if err != nil {
		return nil, err
	}
	return fleets[0].results("_50k"), nil
}

func (m measured) results(suffix string) map[string]float64 {
	results := map[string]float64{
		"collector_rss_mib" + suffix: m.rssMiB, "warm_garden_reads" + suffix: m.reads, "cold_round_seconds" + suffix: m.cold,
		"warm_round_seconds" + suffix: figures.Median(m.warm), "floor_seconds" + suffix: figures.Median(m.floor),
	}
	figures.PutRatio(results, "round_over_floor"+suffix, m.warm, m.floor)
	return results
}

func measure(ctx context.Context, log io.Writer, repeats int, sizes ...int) (_ []measured, err error) {
	binary, err := process.Build(ctx, "collector")
	if err != nil {
		return nil, err
	}
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	sites, results := make([]site, len(sizes)), make([]measured, len(sizes))
	for i, size := range sizes {
		fmt.Fprintf(log, "building a fleet of %d clusters, and collecting it for the first time\n", size)
		defer func() { err = errors.Join(err, sites[i].close()) }()
		if err := sites[i].build(ctx, server, size); err != nil {
			return nil, err
		}
		cold, err := sites[i].coldRound(ctx, binary)
		if err != nil {
			return nil, err
		}
		results[i].cold, results[i].reads = cold.Seconds(), -float64(sites[i].Landscape.Garden.Reads())
	}
	for range repeats {
		for i := range sites {
			warm, err := sites[i].warmRound(ctx)
			if err != nil {
				return nil, err
			}
			floor, err := sites[i].floorAlone(ctx)
			if err != nil {
				return nil, err
			}
			results[i].warm, results[i].floor = append(results[i].warm, warm.Seconds()), append(results[i].floor, floor.Seconds())
			fmt.Fprintf(log, "%d clusters: round %.2f s, floor %.2f s\n", sizes[i], warm.Seconds(), floor.Seconds())
		}
	}
	for i := range sites {
		results[i].reads += float64(sites[i].Landscape.Garden.Reads())
		if results[i].rssMiB, err = sites[i].collector.PeakMiB(); err != nil {
			return nil, err
		}
	}
	return results, nil
}
