// Package fleetgauges exports the fleet's totals as gauges, so that Prometheus
// keeps the history that we do not. They are read and added up as on the
// staff pages, and so show the same numbers.
package fleetgauges

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// scrapeTimeout is below Prometheus's default, so that a stalled database costs
// a scrape only these gauges and not the process's other metrics.
const scrapeTimeout = 5 * time.Second

type gauges struct {
	pool    *pgxpool.Pool
	leading func(context.Context) bool
	logger  *slog.Logger
}

// New returns a collector that reads the database at each scrape. It exports
// nothing while leading returns false, so that replicas do not multiply a sum,
// and nothing when the database fails. A number that is unknown is left out.
func New(pool *pgxpool.Pool, leading func(context.Context) bool, logger *slog.Logger) prometheus.Collector {
	return gauges{pool: pool, leading: leading, logger: logger}
}

func (gauges) Describe(out chan<- *prometheus.Desc) {
	for _, description := range descriptions {
		out <- description
	}
}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	if !g.leading(ctx) {
		return
	}
	read, err := g.read(ctx)
	if err != nil {
		g.logger.Warn("reading the fleet's totals failed", "error", err)
		return
	}
	for series, value := range read.samples() {
		labels := slices.DeleteFunc(series.labels[:], func(label string) bool { return label == "" })
		out <- prometheus.MustNewConstMetric(series.description, prometheus.GaugeValue, value, labels...)
	}
}

// reading is the database at one instant.
type reading struct {
	fleetstore.Freshness
	groups        []*fleetstore.Group
	organizations int64
	findings      map[fleet.DriftKind]int64
	unjudged      *int64
	upgrades      *fleetstore.UpgradeCount
	checks        []fleetstore.CheckCount
	seeds         map[string]fleet.Seed
	troubled      []fleetstore.TroubledOrganization
}

func (g gauges) read(ctx context.Context) (reading, error) {
	return fleetstore.Read(ctx, g.pool, func(reader *fleetstore.Reader) (reading, error) {
		r := reading{Freshness: reader.Freshness}
		errs := [8]error{}
		r.groups, errs[0] = reader.Groups(ctx, fleetstore.Grouping{Breakdowns: true, Seeds: true})
		r.organizations, errs[1] = reader.CountOrganizations(ctx)
		r.findings, errs[2] = reader.CountOpenFindings(ctx)
		r.unjudged, errs[3] = reader.CountUnjudged(ctx)
		r.upgrades, errs[4] = reader.CountUpgrades(ctx, fleet.NearUpgradeDays, nil)
		r.checks, errs[5] = reader.CountChecks(ctx, "", nil)
		r.seeds, errs[6] = reader.Synced.Seeds(ctx)
		r.troubled, errs[7] = reader.TroubledOrganizations(ctx)
		// After one fails, the others only say that the transaction has.
		return r, cmp.Or(errs[:]...)
	})
}
