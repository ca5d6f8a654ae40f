// Package staff measures the staff API and its pages.
package staff

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/postgres"
)

const (
	smallFleet = 5_000
	largeFleet = 50_000

	// Each operation runs once in each round, so that a busy moment on the
	// machine is spread over all of them, and over both sides of a ratio.
	warmUpRounds  = 3
	latencyRounds = 60
	growthRounds  = 31
)

// Run returns the p95 of each call and page at 5,000 clusters, and how the first page grows with the fleet.
func Run(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	fmt.Fprintf(log, "Staff view: writing fleets of %d and %d clusters\n", smallFleet, largeFleet)
	small, err := deploy(ctx, server, "small", smallFleet, past{days: 62 * day, hours: day})
	if err != nil {
		return nil, err
	}
	defer small.process.Kill()
	large, err := deploy(ctx, server, "large", largeFleet, past{days: day})
	if err != nil {
		return nil, err
	}
	defer large.process.Kill()

	results := map[string]float64{}
	times, err := measure(ctx, growthRounds, map[string]operation{"large": large.operations()["list_clusters"], "small": small.operations()["list_clusters"]})
	if err != nil {
		return nil, err
	}
	figures.PutRatio(results, "first_page_growth_10x", times["large"], times["small"])

	times, err = measure(ctx, latencyRounds, small.operations())
	if err != nil {
		return nil, err
	}
	for name, milliseconds := range times {
		p95 := figures.Percentile(milliseconds, 95)
		results["p95_ms_"+name] = p95
		results["staff_p95_ms"] = max(results["staff_p95_ms"], p95)
	}
	return results, nil
}

// operation makes one request, and fails unless the answer is the expected one.
type operation func(context.Context) error

// measure returns milliseconds.
func measure(ctx context.Context, rounds int, operations map[string]operation) (map[string][]float64, error) {
	times := map[string][]float64{}
	for round := range warmUpRounds + rounds {
		for name, perform := range operations {
			start := time.Now()
			if err := perform(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if round >= warmUpRounds {
				times[name] = append(times[name], time.Since(start).Seconds()*1000)
			}
		}
	}
	return times, nil
}
