package staff

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/internal/history"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

// History returns what 13 months of 5,000 clusters take on disk, and how a trend grows with them.
func History(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	fmt.Fprintf(log, "History: writing 13 months of %d and %d clusters\n", smallFleet, smallFleet/10)
	long := past{396 * day, history.HoursKept}
	whole, err := deploy(ctx, server, "whole", smallFleet, long)
	if err != nil {
		return nil, err
	}
	defer whole.process.Kill()
	few, err := deploy(ctx, server, "few", smallFleet/10, long)
	if err != nil {
		return nil, err
	}
	defer few.process.Kill()

	times, err := measure(ctx, growthRounds, map[string]operation{"whole": whole.yearTrend(), "few": few.yearTrend()})
	if err != nil {
		return nil, err
	}
	results := map[string]float64{}
	figures.PutRatio(results, "trend_growth_10x", times["whole"], times["few"])
	results["history_bytes_per_cluster_day"], results["history_bytes_per_cluster_hour"], err = whole.bytesPerRow(ctx)
	return results, err
}

func (d *deployment) yearTrend() operation {
	request := &fleetv1.GetTrendRequest{Start: timestamppb.New(time.Now().Add(-365 * day))}
	return call(fleetv1connect.NewFleetServiceClient(d, d.process.URL).GetTrend, request, func(r *fleetv1.GetTrendResponse) bool {
		return len(r.GetPoints()) >= 365 && r.GetPoints()[364].GetNodes() == float64(10*d.clusters)
	})
}

func (d *deployment) lastMonth() operation {
	request := &fleetv1.GetUsageReportRequest{Month: new(history.Month.Floor(time.Now()).Add(-time.Hour).Format(history.MonthLayout))}
	return call(fleetv1connect.NewFleetServiceClient(d, d.process.URL).GetUsageReport, request, func(r *fleetv1.GetUsageReportResponse) bool {
		return len(r.GetClusters()) == fullPage && r.GetTotals().GetMeasuredHours() >= float64(7*24*d.clusters)
	})
}

// bytesPerRow counts indexes too. The days also bear all that is made of them.
func (d *deployment) bytesPerRow(ctx context.Context) (day, hour float64, _ error) {
	admin, err := pgx.Connect(ctx, d.db.AdminURL())
	if err != nil {
		return 0, 0, err
	}
	defer admin.Close(ctx)
	err = admin.QueryRow(ctx, `SELECT
		(SELECT sum(pg_total_relation_size(name)) FROM unnest('{fleetview.days,fleetview.months,fleetview.fleet_levels,fleetview.loads,fleetview.growths}'::regclass[]) AS name)
			/ (SELECT count(*) FROM fleetview.days),
		pg_total_relation_size('fleetview.hours')::numeric / (SELECT count(*) FROM fleetview.hours)`).Scan(&day, &hour)
	return day, hour, err
}
