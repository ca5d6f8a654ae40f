//go:build e2e

// Command bench measures Fleetview against its targets, prints a table, and writes bin/bench.json.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/fleetview-dev/fleetview/dev/bench/guest"
	"github.com/fleetview-dev/fleetview/dev/bench/listing"
	"github.com/fleetview-dev/fleetview/dev/bench/query"
	"github.com/fleetview-dev/fleetview/dev/bench/rounds"
	"github.com/fleetview-dev/fleetview/dev/bench/staff"
	"github.com/fleetview-dev/fleetview/dev/hostileload"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/service"
)

const timeLimit = time.Hour

// parts run one after another, so that each has the machine to itself.
var parts = []struct {
	name string
	run  func(context.Context, io.Writer) (map[string]float64, error)
}{
	{"listing", listing.Run},
	{"query", query.Run},
	{"rounds", rounds.Run},
	{"steady", rounds.Steady},
	{"staff", staff.Run},
	{"bystander", staff.Bystander},
	{"history-cost", guest.Run},
	{"history-size", staff.History},
	{"hostile", hostileload.Bench},
	{onRequest, rounds.Large},
}

// onRequest names the part that runs only if a pattern asks for it.
const onRequest = "large"

func main() {
	pattern := flag.String("run", "", "run only the parts that match: listing, query, rounds, steady, staff, bystander, history-cost, history-size, hostile, large")
	flag.Parse()
	ctx, stop := service.SignalContext()
	err := run(ctx, *pattern)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, pattern string) error {
	chosen, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()

	started := time.Now()
	results := map[string]float64{}
	for _, part := range parts {
		if !chosen.MatchString(part.name) || (part.name == onRequest && pattern == "") {
			continue
		}
		fmt.Fprintf(os.Stderr, "== %s\n", part.name)
		measured, err := part.run(ctx, os.Stderr)
		if err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
		for key, value := range measured {
			results[key] = max(results[key], value) // two parts measure collector_rss_mib
		}
	}
	if len(results) == 0 {
		return fmt.Errorf("no part matches %q", pattern)
	}

	fmt.Printf("\n%d cores, %s/%s, %s; took %s\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(), time.Since(started).Round(time.Second))
	if err := writeTable(os.Stdout, results); err != nil {
		return err
	}
	return save(results)
}

func save(results map[string]float64) error {
	root, err := process.Root()
	if err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(results, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(root, "bin", "bench.json"), append(encoded, '\n'), 0o644)
}
