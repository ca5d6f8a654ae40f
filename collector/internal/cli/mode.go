package cli

import (
	"context"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/doctor"
	"github.com/fleetview-dev/fleetview/collector/internal/probe"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

// mode is all that depends on whether there is a real landscape.
type mode interface {
	shoots.Reader
	reconcile.Runner
	probe.Walker
	doctor.GardenChecker
}

func newMode(config Settings, source *promsource.Source, syncer *catalog.Syncer) mode {
	if source.Mock() {
		return mock{}
	}
	return landscape{
		Prometheus: shoots.Prometheus{Resolver: source.Resolver},
		Reconciler: &reconcile.Reconciler{
			Store: syncer.Store, Catalog: syncer, Garden: source.Garden, Namespaces: source.Projects, Interval: config.ReconcileInterval.Duration,
		},
		ShootWalker: probe.ShootWalker{Resolver: source.Resolver},
		Garden:      doctor.Garden{Source: source, Settings: config.Settings},
	}
}

type landscape struct {
	shoots.Prometheus
	*reconcile.Reconciler
	probe.ShootWalker
	doctor.Garden
}

// mock is PROMETHEUS_URL=mock: it makes the numbers up, and has no garden.
type mock struct{ shoots.Mock }

func (mock) Pass(context.Context) (*reconcile.Summary, error) { return nil, nil }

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
