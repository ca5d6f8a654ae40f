// Package staff measures the staff API and its pages: how long each takes at
// 5,000 clusters, and how two calls grow with a fleet ten times that size. It measures the
// sync of the catalog on the same fleets.
package staff

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
)

const (
	smallFleet, largeFleet = 5_000, 50_000

	// Each operation has one turn in each round, so that a busy moment on the
	// machine is spread over all of them, and over both sides of a ratio.
	warmUpRounds, latencyRounds, growthRounds = 3, 60, 31
)

// Run returns first_page_growth_10x and summary_growth_10x, which are ratios of
// medians, p95_ms_<operation> for each call and page, and the cost of a sync at both sizes.
func Run(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	binary, err := process.Build(ctx, "platform-admin-api")
	if err != nil {
		return nil, err
	}
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	fmt.Fprintf(log, "Staff view: writing fleets of %d and %d clusters\n", smallFleet, largeFleet)
	small, err := deploy(ctx, server, binary, "small", smallFleet, past{days: 62 * day, hours: day})
	if err != nil {
		return nil, err
	}
	defer small.process.Kill()
	large, err := deploy(ctx, server, binary, "large", largeFleet, past{days: 30 * day})
	if err != nil {
		return nil, err
	}
	defer large.process.Kill()

	results := map[string]float64{}
	for key, name := range map[string]string{"first_page_growth_10x": "list_clusters", "summary_growth_10x": "get_fleet_summary"} {
		times, err := measure(ctx, growthRounds, map[string]operation{"small": small.operations()[name], "large": large.operations()[name]})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		before, after := percentile(times["small"], 50), percentile(times["large"], 50)
		results[key] = after / before
		fmt.Fprintf(log, "  %s: median %.1f ms at %d clusters, %.1f ms at %d\n", name, before, smallFleet, after, largeFleet)
	}

	times, err := measure(ctx, latencyRounds, small.operations())
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(times)) {
		results["p95_ms_"+name] = percentile(times[name], 95)
		fmt.Fprintf(log, "  %s: median %.1f ms, p95 %.1f ms\n", name, percentile(times[name], 50), results["p95_ms_"+name])
	}

	for _, d := range []*deployment{small, large} {
		cost, err := d.measureSync(ctx)
		if err != nil {
			return nil, fmt.Errorf("sync %d clusters: %w", d.clusters, err)
		}
		key := fmt.Sprint("sync_", d.clusters, "_")
		results[key+"first_seconds"], results[key+"idle_seconds"], results[key+"rss_mib"] = cost.firstSeconds, cost.idleSeconds, cost.peakMiB
	}
	return results, nil
}

// operation makes one request, and fails unless the answer is the expected one.
type operation func(context.Context) error

func measure(ctx context.Context, rounds int, operations map[string]operation) (map[string][]time.Duration, error) {
	times := map[string][]time.Duration{}
	for round := range warmUpRounds + rounds {
		for name, perform := range operations {
			start := time.Now()
			if err := perform(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if round >= warmUpRounds {
				times[name] = append(times[name], time.Since(start))
			}
		}
	}
	return times, nil
}

// percentile returns the nearest rank, in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	slices.Sort(times)
	return times[(len(times)*percent+99)/100-1].Seconds() * 1000
}
