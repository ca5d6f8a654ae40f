//go:build e2e

package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
)

type target struct {
	key     string
	atLeast bool
	bound   float64
}

var targets = []target{
	{"listing_bytes_ratio", true, 300},
	{"listing_cpu_ratio", true, 10},
	{"listing_wall_ratio", true, 1},
	{"query_over_shell_loop", true, 20},
	{"round_over_floor", false, 2},
	{"steady_cpu_seconds_per_minute", false, 6},
	{"collector_rss_mib_50k", false, 768},
	{"round_growth_10x", false, 12},
	{"collector_rss_mib", false, 256},
	{"warm_garden_reads", false, 0},
	{"first_page_growth_10x", false, 2},
	{"staff_p95_ms", false, 100},
	{"bystander_slowdown", false, 3},
	{"history_bytes_per_cluster_day", false, 1000},
	{"history_prometheus_added_mib", false, 150},
	{"history_over_snapshot_heap", false, 2},
	{"history_requests_per_shoot_hour", false, 3},
	{"time_series_prometheus_added_mib", false, 150},
	{"time_series_over_snapshot_heap", false, 2},
	{"trend_growth_10x", false, 2},
	{"hostile_collector_rss_mib", false, 256},
	{"hostile_tenant_rss_mib", false, 384},
	{"hostile_tenant_slowdown", false, 3},
	{"retry_among_hanging_seconds", false, 8},
}

// writeTable prints the figures that have a target, and then the others.
func writeTable(out io.Writer, all map[string]float64) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KEY\t    MEASURED\tSPREAD\tTARGET\t")
	spread := func(key string) string {
		if low, found := all[key+figures.Low]; found {
			return fmt.Sprintf("%.2f to %.2f", low, all[key+figures.High])
		}
		return ""
	}
	others := maps.Clone(all)
	for _, t := range targets {
		delete(others, t.key)
		sign := "≤"
		if t.atLeast {
			sign = "≥"
		}
		value, measured := all[t.key]
		shown := fmt.Sprintf("%.2f", value)
		verdict := "met"
		if !measured {
			shown = "-"
			verdict = "not run"
		} else if (t.atLeast && value < t.bound) || (!t.atLeast && value > t.bound) {
			verdict = "MISSED"
		}
		fmt.Fprintf(table, "%s\t%12s\t%s\t%s %g\t%s\n", t.key, shown, spread(t.key), sign, t.bound, verdict)
	}
	for _, key := range slices.Sorted(maps.Keys(others)) {
		if !strings.HasSuffix(key, figures.Low) && !strings.HasSuffix(key, figures.High) {
			fmt.Fprintf(table, "%s\t%12.2f\t%s\t\t\n", key, others[key], spread(key))
		}
	}
	return table.Flush()
}
