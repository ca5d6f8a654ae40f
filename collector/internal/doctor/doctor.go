// Package doctor checks an installation, and says how to mend each fault. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/migrations"
)

const checkTimeout = 2 * time.Minute

// GardenChecker checks the collector's way to the garden.
type GardenChecker interface {
	CheckGarden(context.Context, *Report)
	// CheckIdentity needs a migrated database.
	CheckIdentity(context.Context, database.Querier, *Report)
}

// Doctor is one examination. It runs with the collector's own settings and identity.
type Doctor struct {
	Pool    *pgxpool.Pool
	Setting fleetsource.Setting
	Catalog *catalog.Syncer
	Garden  GardenChecker
	Report
}

// Run makes every check that it can, and reports whether none found a fault.
func (d *Doctor) Run(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	migrated := d.checkSchema(ctx)
	if migrated {
		d.checkGrants(ctx)
		d.checkSource(ctx)
	}
	d.Garden.CheckGarden(ctx, &d.Report)
	if migrated {
		d.Garden.CheckIdentity(ctx, d.Pool, &d.Report)
		d.checkCatalog(ctx)
	}
	return d.conclude()
}

func (d *Doctor) checkSchema(ctx context.Context) bool {
	if err := database.CheckSchema(ctx, d.Pool); err != nil {
		d.fault("Schema", err.Error(), "Run `collector migrate` as the administrator. Grants and the catalog are checked once that is done.")
		return false
	}
	if err := d.Setting.Check(ctx, d.Pool); err != nil {
		d.fault("Schema", err.Error(), "Run this with the collector's own settings.")
		return false
	}
	d.ok("Schema", fmt.Sprintf("version %d or newer, as this build needs", migrations.Version()))
	return true
}

const asCollector = "Run this with the collector's DATABASE_URL. `collector migrate` restores that role's grants."

func (d *Doctor) checkSource(ctx context.Context) {
	preview, err := d.Catalog.Preview(ctx)
	sound := "Fundament's tables have all that a sync reads"
	fix := "If Fundament has dropped a column that we need, upgrade Fleetview. Until then the pages keep the last catalog."
	if d.Setting.Source == fleet.Gardener {
		sound = fmt.Sprintf("gardener, with %d Projects and %d Shoots", len(preview.Organizations), len(preview.Clusters))
		fix = "Check GARDENER_KUBECONFIG and GARDEN_NAMESPACES. Until then the pages keep the last catalog."
	}
	if err != nil {
		d.fault("Source", err.Error(), fix)
	} else {
		d.ok("Source", sound)
	}
}

func (d *Doctor) checkCatalog(ctx context.Context) {
	var heartbeat fleet.Heartbeat
	summary, err := fleetstore.Read(ctx, d.Pool, func(r *fleetstore.Reader) (fleetstore.Summary, error) {
		heartbeat = r.Catalog
		return r.Summary(ctx)
	})
	if err != nil {
		d.fault("Catalog", "could not be read: "+err.Error(), asCollector)
		return
	}
	if heartbeat.Overdue {
		d.Note("Catalog", "its heartbeat is overdue", "Start `collector run` or `collector sync`. If one runs, its log says why it cannot sync.")
	} else {
		d.ok("Catalog", "up to date")
	}
	d.checkPodSources(summary)
}

func (d *Doctor) checkPodSources(summary fleetstore.Summary) {
	clusters := map[fleet.PodSource]int64{}
	for _, slice := range summary.ByPodSource {
		clusters[slice.Key] = slice.Clusters - slice.NotMonitored
	}
	finding := fmt.Sprintf("%d of %d counted clusters have tenant metrics; %d are exact without, %d approximate, %d mock, %d not monitored, %d unknown",
		clusters[fleet.PodsFromTenantMetrics], summary.Counted, clusters[fleet.PodsFromKubeState],
		clusters[fleet.PodsFromKubelet], clusters[fleet.PodsFromMock], summary.NotMonitored, clusters[fleet.PodsUnknown])
	switch {
	case clusters[fleet.PodsFromKubelet] > 0:
		d.Note("Pod sources", finding, "Exact counts need a working tenant-metrics extension. `collector probe` says why a cluster's was not used.")
	case clusters[fleet.PodsUnknown] > 0:
		d.Note("Pod sources", finding, "`collector once` collects those that are new, and says why the others fail.")
	default:
		d.ok("Pod sources", finding)
	}
}
