package hostileload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Bench returns the figures of the loads, by their keys in bench.json.
func Bench(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	var collectorMiB float64
	var retry time.Duration
	var tenant TenantResult
	err = errors.Join(
		withFleet(ctx, server, "shoots", func(f *testfleet.Fleet) (err error) {
			err = f.Populate(ctx, 5000)
			if err == nil {
				collectorMiB, err = Collector(ctx, f)
			}
			return err
		}),
		withFleet(ctx, server, "hanging", func(f *testfleet.Fleet) (err error) {
			retry, err = retryAmongHanging(ctx, f)
			return err
		}),
		withFleet(ctx, server, "tenants", func(f *testfleet.Fleet) (err error) {
			tenant, err = Tenant(ctx, f, time.Minute)
			return err
		}))
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(log, "the hostile tenant had %d calls served and %d refused\n", tenant.Served, tenant.Refused)
	return map[string]float64{
		"hostile_collector_rss_mib":     collectorMiB,
		"hostile_tenant_rss_mib":        tenant.PeakMiB,
		"hostile_tenant_slowdown":       tenant.Slowdown,
		"hostile_tenant_onset_slowdown": tenant.OnsetSlowdown,
		"retry_among_hanging_seconds":   retry.Seconds(),
		"default_call_300_seconds":      tenant.DefaultCall.Seconds(),

		"hostile_tenant_slowdown" + figures.Low:  figures.Percentile(tenant.Slowdowns, 10),
		"hostile_tenant_slowdown" + figures.High: figures.Percentile(tenant.Slowdowns, 90),
	}, nil
}

func withFleet(ctx context.Context, server *postgres.Server, name string, use func(*testfleet.Fleet) error) (err error) {
	var f testfleet.Fleet
	f.Database, err = server.NewDatabase(ctx, name, fleet.Fundament)
	if err != nil {
		return err
	}
	f.Admin, err = database.Open(ctx, f.Database.AdminURL(), database.Options{Application: "fleetview-bench", MaxConns: 2, CallTimeout: time.Hour})
	if err != nil {
		return err
	}
	defer f.Admin.Close()
	f.Landscape, err = landscape.Start(landscape.Options{ReuseAnswers: true})
	if err != nil {
		return err
	}
	return errors.Join(use(&f), f.Landscape.Close())
}
