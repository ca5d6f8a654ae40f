// Package doctor checks an installation, and says how to mend each fault. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/collector/internal/text"
	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/migrations"
)

const checkTimeout = 2 * time.Minute

// Doctor is one examination. It runs with the collector's own settings and identity.
type Doctor struct {
	Pool     *pgxpool.Pool
	Source   *promsource.Source
	Settings promsource.Settings
	Output   io.Writer

	faults int
}

// Run makes every check that it can, and reports whether none found a fault.
func (d *Doctor) Run(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	migrated := d.checkSchema(ctx)
	if migrated {
		d.checkGrants(ctx)
	}
	d.checkGarden(ctx)
	if migrated {
		d.checkPodSources(ctx)
	}

	if d.faults == 0 {
		fmt.Fprintln(d.Output, "\nNo faults found.")
	} else {
		fmt.Fprintf(d.Output, "\nFaults found: %d.\n", d.faults)
	}
	return d.faults == 0
}

// hiddenColumnsQuery finds the host's optional columns that tenant.fleet_clusters does not pass through.
const hiddenColumnsQuery = `
SELECT count(*) FROM pg_attribute a
WHERE a.attrelid = 'tenant.clusters'::regclass AND a.attname IN ('shoot_health', 'shoot_updating')
  AND NOT EXISTS (
      SELECT FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_rewrite'::regclass
      WHERE r.ev_class = 'tenant.fleet_clusters'::regclass AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum)`

func (d *Doctor) checkSchema(ctx context.Context) bool {
	const migrate = "Run `collector migrate` as the administrator."
	var hidden int
	err := database.CheckSchema(ctx, d.Pool)
	if err == nil {
		err = d.Pool.QueryRow(ctx, hiddenColumnsQuery).Scan(&hidden)
	}
	switch {
	case err != nil:
		d.fault("Schema", err.Error(), migrate+" Grants and pod sources are checked once that is done.")
	case hidden > 0:
		d.fault("Schema", "Fundament has gained shoot_health or shoot_updating, which we do not read yet", migrate)
	default:
		d.ok("Schema", fmt.Sprintf("version %d or newer, as this build needs", migrations.Version()))
	}
	return err == nil
}

func (d *Doctor) checkPodSources(ctx context.Context) {
	rows, err := store.New(d.Pool).SnapshotCountByPodsSource(ctx)
	if err != nil {
		d.fault("Pod sources", "could not be counted: "+err.Error(), "Run this with the collector's DATABASE_URL, and mend its grants first.")
		return
	}
	clusters, total := map[shootmetrics.PodSource]int64{}, int64(0)
	for _, row := range rows {
		clusters[shootmetrics.PodSource(row.PodsSource)] = row.Clusters
		total += row.Clusters
	}
	summary := fmt.Sprintf("%d of %d ready, awake clusters have tenant metrics; %d are exact without, %d approximate, %d mock, %d unknown",
		clusters[shootmetrics.SourceTenantMetrics], total, clusters[shootmetrics.SourceKubeState],
		clusters[shootmetrics.SourceKubelet], clusters[shootmetrics.SourceMock], clusters[shootmetrics.SourceNone])
	switch {
	case clusters[shootmetrics.SourceKubelet] > 0:
		d.note("Pod sources", summary, "For exact counts per namespace, install the tenant-metrics extension.")
	case clusters[shootmetrics.SourceNone] > 0:
		d.note("Pod sources", summary, "`collector once` collects those that are new, and says why the others fail.")
	default:
		d.ok("Pod sources", summary)
	}
}

func (d *Doctor) ok(subject, finding string) { d.line("ok", subject, finding) }

func (d *Doctor) note(subject, finding, advice string) {
	d.line("note", subject, finding)
	d.line("", "", advice)
}

func (d *Doctor) fault(subject, finding, mend string) {
	d.faults++
	d.line("FAIL", subject, finding)
	d.line("", "", "To mend: "+mend)
}

func (d *Doctor) line(verdict, subject, finding string) {
	fmt.Fprintf(d.Output, "%-4s  %-23s  %s\n", verdict, subject, text.Line(finding, 1000))
}
