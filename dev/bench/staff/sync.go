package staff

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// syncCost is that of `collector sync` on a deployment's fleet.
type syncCost struct{ firstSeconds, idleSeconds, peakMiB float64 }

// measureSync empties the catalog, and times the sync that fills it and then some that find no change.
func (d *deployment) measureSync(ctx context.Context) (cost syncCost, err error) {
	const idleSyncs = 5
	binary, err := process.Build(ctx, "collector")
	if err != nil {
		return cost, err
	}
	admin, err := pgx.Connect(ctx, d.db.AdminURL())
	if err != nil {
		return cost, err
	}
	defer admin.Close(ctx)
	if _, err := admin.Exec(ctx, `TRUNCATE fleetview.organizations, fleetview.clusters, fleetview.node_pools, fleetview.projects, fleetview.namespaces;
		DELETE FROM fleetview.worker_heartbeats WHERE name = 'catalog'`); err != nil {
		return cost, err
	}
	running, err := process.StartService(ctx, binary, process.Env{"DATABASE_URL": d.db.URL(database.LoginCollector), "CATALOG_INTERVAL": "1s"}, "sync")
	if err != nil {
		return cost, err
	}
	defer running.Kill()

	// A heartbeat has the time at which its sync began, and shows when that commits.
	var took []float64
	for last := (time.Time{}); len(took) <= idleSyncs; time.Sleep(10 * time.Millisecond) {
		var began *time.Time
		if err := admin.QueryRow(ctx, "SELECT max(beat) FROM fleetview.worker_heartbeats WHERE name = 'catalog'").Scan(&began); err != nil {
			return cost, err
		}
		if began != nil && began.After(last) {
			last, took = *began, append(took, time.Since(*began).Seconds())
		}
	}
	cost.firstSeconds, cost.idleSeconds = took[0], figures.Median(took[1:])
	cost.peakMiB, err = running.PeakMiB()
	return cost, err
}
