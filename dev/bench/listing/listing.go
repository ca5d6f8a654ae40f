//go:build e2e

// Package listing measures what it costs to count one shoot through its
// Prometheus, beside listing the same shoot from its API server.
package listing

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/dev/bench/listing/report"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

// The sides take turns, so that a busy moment on the machine hits both.
const turns = 5

// Run returns listing_bytes_ratio, listing_cpu_ratio and listing_wall_ratio, and the figures per reading behind them.
func Run(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	client, err := process.Build(ctx, "dev/bench/listing/listing-client")
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(log, "One shoot: creating %d nodes and %d pods in %d namespaces\n", nodeCount, podCount, namespaceCount)
	api, err := realstack.StartAPIServer(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, api.Close()) }()
	if err := api.Populate(ctx, workload()); err != nil {
		return nil, err
	}

	fmt.Fprintln(log, "One shoot: waiting for Prometheus, which scrapes once a minute as Gardener's does")
	monitoring, err := api.StartMonitoring(ctx, realstack.MonitoringOptions{Pods: realstack.TenantMetrics, ScrapeInterval: time.Minute})
	if err != nil {
		return nil, err
	}
	defer monitoring.Close()
	shoot := realstack.Shoot{Namespace: "default", Name: "web", ClusterID: uuid.NewString()}
	if err := api.CreateShoot(ctx, shoot, monitoring); err != nil {
		return nil, err
	}

	fmt.Fprintln(log, "One shoot: measuring")
	lists := side{args: []string{"-kubeconfig", api.Kubeconfig}}
	query := side{args: []string{"-kubeconfig", api.Kubeconfig, "-cluster", shoot.ClusterID}}
	for range turns {
		if err := errors.Join(lists.takeTurn(ctx, client), query.takeTurn(ctx, client)); err != nil {
			return nil, err
		}
		if !reflect.DeepEqual(lists.counts, query.counts) {
			return nil, fmt.Errorf("the two sides disagree:\nlists: %+v\nquery: %+v", lists.counts, query.counts)
		}
	}
	requests, sent := monitoring.Served()
	query.bytes = float64(sent) / float64(requests)

	figures := map[string]float64{}
	compare := func(name, unit string, baseline, ours float64) {
		figures["listing_baseline_"+name+unit], figures["listing_ours_"+name+unit] = baseline, ours
		figures["listing_"+name+"_ratio"] = baseline / ours
	}
	compare("bytes", "", lists.bytes, query.bytes)
	compare("cpu", "_ms", lists.cpuMs, query.cpuMs)
	compare("wall", "_ms", median(lists.wallMs), median(query.wallMs))
	return figures, nil
}

// side gathers one design's turns. CPU and bytes are means per reading.
type side struct {
	args         []string
	counts       report.Counts
	wallMs       []float64
	cpuMs, bytes float64
}

func (s *side) takeTurn(ctx context.Context, client string) error {
	result, err := process.Run(ctx, client, nil, s.args...)
	if err != nil {
		return err
	}
	if result.ExitCode != 0 {
		return errors.New(result.Stderr)
	}
	var turn report.Report
	if err := json.Unmarshal([]byte(result.Stdout), &turn); err != nil {
		return fmt.Errorf("read the client's report: %w", err)
	}
	s.counts, s.wallMs = turn.Counts, append(s.wallMs, turn.WallMs...)
	s.cpuMs += turn.CPUMs / turns
	s.bytes += turn.Bytes / turns
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
