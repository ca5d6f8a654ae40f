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

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/postgres"
)

const (
	smallFleet, largeFleet = 5_000, 50_000

	// Each operation runs once in each round, so that a busy moment on the
	// machine is spread over all of them, and over both sides of a ratio.
	warmUpRounds, latencyRounds, growthRounds = 3, 60, 31

	p95TargetMs = 50
)

// Run returns three ratios of medians, p95_ms_<operation> for each call and
// page with the number that miss their target, and the cost of a sync at both sizes.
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
	large, err := deploy(ctx, server, "large", largeFleet, past{days: 30 * day})
	if err != nil {
		return nil, err
	}
	defer large.process.Kill()

	results := map[string]float64{}
	admin, err := pgx.Connect(ctx, large.db.AdminURL())
	if err != nil {
		return nil, err
	}
	defer admin.Close(ctx)
	ofSmall, ofLarge := small.operations(), large.operations()
	for key, sides := range map[string]map[string]operation{
		"first_page_growth_10x":  {"above": ofLarge["list_clusters"], "below": ofSmall["list_clusters"]},
		"summary_growth_10x":     {"above": ofLarge["get_fleet_summary"], "below": ofSmall["get_fleet_summary"]},
		"overview_over_scan_50k": {"above": ofLarge["page_overview"], "below": scan(admin)},
	} {
		times, err := measure(ctx, growthRounds, sides)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		figures.PutRatio(results, key, times["above"], times["below"])
		fmt.Fprintf(log, "  %s: medians of %.1f and %.1f ms\n", key, figures.Median(times["above"]), figures.Median(times["below"]))
	}

	times, err := measure(ctx, latencyRounds, ofSmall)
	if err != nil {
		return nil, err
	}
	results["staff_p95_misses"] = 0
	for _, name := range slices.Sorted(maps.Keys(times)) {
		if results["p95_ms_"+name] = figures.Percentile(times[name], 95); results["p95_ms_"+name] > p95TargetMs {
			results["staff_p95_misses"]++
		}
		fmt.Fprintf(log, "  %s: median %.1f ms, p95 %.1f ms\n", name, figures.Median(times[name]), results["p95_ms_"+name])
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

// scan is the least that an overview must do.
func scan(conn *pgx.Conn) operation {
	return func(ctx context.Context) error {
		var pods int64
		return conn.QueryRow(ctx, "SELECT sum(pods) FROM fleetview.cluster_snapshots").Scan(&pods)
	}
}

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
