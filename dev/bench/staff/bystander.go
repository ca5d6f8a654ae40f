package staff

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/internal/history"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

const (
	reportsAtOnce   = 30
	bystanderRounds = 7
	visitInterval   = 50 * time.Millisecond
	quietPhase      = 5 * time.Second
)

// Bystander returns how much slower a cluster's page is while 30 usage reports are under way.
func Bystander(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	fmt.Fprintf(log, "Bystander: writing a fleet of %d clusters\n", smallFleet)
	d, err := deploy(ctx, server, "bystander", smallFleet, past{days: 62 * day, hours: day})
	if err != nil {
		return nil, err
	}
	defer d.process.Kill()
	page := d.page("/clusters/" + d.cluster)
	if _, err := measure(ctx, 0, map[string]operation{"warm-up": page}); err != nil {
		return nil, err
	}

	var quiet, loaded, seconds []float64
	for range bystanderRounds {
		without, err := visitDuring(ctx, page, pause)
		if err != nil {
			return nil, err
		}
		start := time.Now()
		during, err := visitDuring(ctx, page, d.allReports)
		if err != nil {
			return nil, err
		}
		seconds = append(seconds, time.Since(start).Seconds())
		quiet = append(quiet, figures.Percentile(without, 95))
		loaded = append(loaded, figures.Percentile(during, 95))
		fmt.Fprintf(log, "  p95 of %.1f ms alone, and of %.1f ms in %d visits during the reports\n", quiet[len(quiet)-1], loaded[len(loaded)-1], len(during))
	}
	results := map[string]float64{"bystander_reports_seconds": figures.Median(seconds)}
	figures.PutRatio(results, "bystander_slowdown", loaded, quiet)
	return results, nil
}

func pause(context.Context) error {
	time.Sleep(quietPhase)
	return nil
}

// allReports asks for them at once, each for the whole fleet. A range is the costliest kind, because it is read by the day.
func (d *deployment) allReports(ctx context.Context) error {
	end := history.Day.Floor(time.Now())
	start := end.Add(-27 * day)
	ofRange := &fleetv1.GetUsageReportRequest{Start: timestamppb.New(start), End: timestamppb.New(end)}
	kinds := []operation{
		d.lastMonth(),
		call(fleetv1connect.NewFleetServiceClient(d, d.process.URL).GetUsageReport, ofRange, func(r *fleetv1.GetUsageReportResponse) bool {
			return r.GetTotals().GetMeasuredHours() == float64(27*24*d.clusters)
		}),
		d.page("/usage"),
		d.get("/usage.csv?by=machine_type", "m6i.xlarge"),
		d.get("/usage.csv?by=cluster&start="+start.Format(time.DateOnly)+"&end="+end.Format(time.DateOnly), d.cluster),
	}
	var reports errgroup.Group
	for i := range reportsAtOnce {
		reports.Go(func() error { return kinds[i%len(kinds)](ctx) })
	}
	return reports.Wait()
}

// visitDuring returns milliseconds. No visit waits for the one before, or a long stall would count as one slow visit.
func visitDuring(ctx context.Context, visit, load operation) ([]float64, error) {
	ended := make(chan error, 1)
	go func() { ended <- load(ctx) }()
	ticker := time.NewTicker(visitInterval)
	defer ticker.Stop()

	var visits errgroup.Group
	var mutex sync.Mutex
	var times []float64
	for {
		visits.Go(func() error {
			start := time.Now()
			err := visit(ctx)
			mutex.Lock()
			defer mutex.Unlock()
			times = append(times, time.Since(start).Seconds()*1000)
			return err
		})
		select {
		case <-ticker.C:
		case err := <-ended:
			err = errors.Join(err, visits.Wait())
			return times, err
		}
	}
}
