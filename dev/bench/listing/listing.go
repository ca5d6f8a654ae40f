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
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/bench/listing/report"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

// The sides alternate, so that a busy moment on the machine hits all.
const repeats = 9

// Run returns listing_bytes_ratio, listing_cpu_ratio, listing_wall_ratio and listing_wall_ratio_bcrypt, and the figures per reading behind them.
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
	withBcrypt := side{args: query.args}
	for range repeats {
		for _, s := range []*side{&lists, &query, &withBcrypt} {
			monitoring.CheckWithBcrypt(s == &withBcrypt)
			if err := s.measure(ctx, client, monitoring); err != nil {
				return nil, err
			}
			if !reflect.DeepEqual(lists.counts, s.counts) {
				return nil, fmt.Errorf("the two sides disagree:\nlists: %+v\nquery: %+v", lists.counts, s.counts)
			}
		}
	}

	results := map[string]float64{"listing_ours_bcrypt_wall_ms": figures.Median(withBcrypt.wallMs)}
	compare := func(name, unit string, baseline, ours []float64) {
		results["listing_baseline_"+name+unit] = figures.Median(baseline)
		results["listing_ours_"+name+unit] = figures.Median(ours)
		figures.PutRatio(results, "listing_"+name+"_ratio", baseline, ours)
	}
	compare("bytes", "", lists.bytes, query.bytes)
	compare("cpu", "_ms", lists.cpuMs, query.cpuMs)
	compare("wall", "_ms", lists.wallMs, query.wallMs)
	figures.PutRatio(results, "listing_wall_ratio_bcrypt", lists.wallMs, withBcrypt.wallMs)
	return results, nil
}

// side has a value for each repeat of one design. CPU and bytes are means per reading, and the time is the median.
type side struct {
	args                 []string
	counts               report.Counts
	wallMs, cpuMs, bytes []float64
}

func (s *side) measure(ctx context.Context, client string, monitoring *realstack.Monitoring) error {
	requestsBefore, sentBefore := monitoring.Served()
	result, err := process.Run(ctx, client, nil, s.args...)
	if err != nil {
		return err
	}
	if result.ExitCode != 0 {
		return errors.New(result.Stderr)
	}
	var r report.Report
	if err := json.Unmarshal([]byte(result.Stdout), &r); err != nil {
		return fmt.Errorf("read the client's report: %w", err)
	}
	// The ingress counts what a query gets, because the client sees it only after decompression.
	if requests, sent := monitoring.Served(); requests > requestsBefore {
		r.Bytes = float64(sent-sentBefore) / float64(requests-requestsBefore)
	}
	s.counts = r.Counts
	s.wallMs = append(s.wallMs, figures.Median(r.WallMs))
	s.cpuMs = append(s.cpuMs, r.CPUMs)
	s.bytes = append(s.bytes, r.Bytes)
	return nil
}
