// Command listing-client counts one shoot over and over, by one of two designs,
// and prints what that cost. It does nothing else, so its CPU time is the client's alone.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/dev/bench/listing/report"
)

const warmUps = 5

// reader returns the counts, and the bytes that it received for them if it can tell.
type reader func(context.Context) (report.Counts, int64, error)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the API server that is both the garden and the shoot")
	cluster := flag.String("cluster", "", "ask this cluster's Prometheus; without it, list from the API server")
	readings := flag.Int("readings", 20, "how many readings to measure")
	flag.Parse()
	if err := run(context.Background(), *kubeconfig, *cluster, *readings); err != nil {
		fmt.Fprintln(os.Stderr, "listing-client:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, kubeconfig, cluster string, readings int) error {
	config, err := garden.LoadConfig(kubeconfig)
	if err != nil {
		return err
	}
	var read reader
	if cluster == "" {
		read, err = fromLists(config)
	} else {
		read, err = fromPrometheus(ctx, config, cluster)
	}
	if err != nil {
		return err
	}
	if _, err := measure(ctx, read, warmUps); err != nil {
		return err
	}
	result, err := measure(ctx, read, readings)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

func measure(ctx context.Context, read reader, readings int) (report.Report, error) {
	var result report.Report
	before := cpuTime()
	for range readings {
		start := time.Now()
		counts, bytes, err := read(ctx)
		if err != nil {
			return result, err
		}
		result.WallMs = append(result.WallMs, time.Since(start).Seconds()*1000)
		result.Counts = counts
		result.Bytes += float64(bytes) / float64(readings)
	}
	result.CPUMs = (cpuTime() - before).Seconds() * 1000 / float64(readings)
	return result, nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
