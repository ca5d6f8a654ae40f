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

// History returns what 13 months of 5,000 clusters take on disk, and how a trend and a report grow with them.
func History(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	fmt.Fprintf(log, "History: writing 13 months of %d and %d clusters, and 1.3 months of %[1]d\n", smallFleet, smallFleet/10)
	long, fleets := past{396 * day, history.HoursKept}, map[string]*deployment{}
	for name, size := range map[string]struct {
		clusters int
		past
	}{"whole": {smallFleet, long}, "few": {smallFleet / 10, long}, "young": {smallFleet, past{days: 40 * day}}} {
		if fleets[name], err = deploy(ctx, server, name, size.clusters, size.past); err != nil {
			return nil, err
		}
		defer fleets[name].process.Kill()
	}

	times, err := measure(ctx, growthRounds, map[string]operation{
		"trend": fleets["whole"].yearTrend(), "trend of few": fleets["few"].yearTrend(),
		"report": fleets["whole"].lastMonth(), "young report": fleets["young"].lastMonth(),
	})
	if err != nil {
		return nil, err
	}
	results := map[string]float64{"trend_ms": figures.Median(times["trend"]), "usage_report_ms": figures.Median(times["report"])}
	figures.PutRatio(results, "trend_growth_10x", times["trend"], times["trend of few"])
	figures.PutRatio(results, "usage_report_growth_10x", times["report"], times["young report"])
	results["history_bytes_per_cluster_day"], results["history_bytes_per_cluster_hour"], err = fleets["whole"].bytesPerRow(ctx)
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
