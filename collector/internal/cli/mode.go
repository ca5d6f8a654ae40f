package cli

import (
	"context"
	"errors"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/doctor"
	"github.com/fleetview-dev/fleetview/collector/internal/probe"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

// mode is all that depends on whether there is a garden, and on whether its shoots are asked.
type mode struct {
	shoots.Reader
	reconcile.Runner
	probe.Walker
	doctor.GardenChecker
}

func newMode(config Settings, source *gardenconn.Connection, syncer *catalog.Syncer) mode {
	m := mode{Reader: shoots.From(source), Runner: reconcile.None{}, Walker: mock{}, GardenChecker: mock{}}
	if source.Client != nil {
		m.GardenChecker = doctor.Garden{Connection: source, Settings: config.Settings, Prometheus: config.Prometheus}
	}
	if source.Mock {
		return m
	}
	m.Walker = probe.ShootWalker{Resolver: source.Resolver}
	if config.Source == fleet.Fundament {
		m.Runner = &reconcile.Reconciler{
			Store: syncer.Store, Catalog: syncer, Garden: source.Client, Namespaces: source.Projects, Interval: config.ReconcileInterval.Duration,
		}
	}
	return m
}

// mock is PROMETHEUS_URL=mock: it makes the numbers up, and needs no garden for that.
type mock struct{ shoots.Mock }

func (m mock) Walk(ctx context.Context, steps probe.Steps, cluster shoots.Cluster) (*shootmetrics.Inventory, bool) {
	steps.Note("Shoot", "not looked for: PROMETHEUS_URL=mock invents the numbers")
	found, err := m.Inventory(ctx, cluster)
	if err != nil {
		return nil, steps.Fail("Query", err)
	}
	return &found, true
}

func (mock) CheckGarden(_ context.Context, report *doctor.Report) {
	report.Note("Garden", "not checked: PROMETHEUS_URL=mock needs none", "Unset PROMETHEUS_URL for real numbers.")
}

func (mock) CheckIdentity(context.Context, database.Querier, *doctor.Report) {}

// refuseMock keeps invented numbers out of a database that has real ones.
func (p parts) refuseMock(ctx context.Context) error {
	if !p.garden.Mock {
		return nil
	}
	measured, err := p.syncer.Store.HasRealSnapshots(ctx)
	if measured {
		return errors.New("PROMETHEUS_URL=mock invents its numbers, and this database has real ones: unset PROMETHEUS_URL, or use another database")
	}
	return err
}
