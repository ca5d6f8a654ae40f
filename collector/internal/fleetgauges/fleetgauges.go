// Package fleetgauges exports the fleet's totals as gauges, so that Prometheus
// keeps the history that we do not. They come from the views behind the staff
// pages, and so show the same numbers.
package fleetgauges

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/collector/internal/fleetgauges/db"
)

// scrapeTimeout is below Prometheus's default, so that a stalled database costs
// a scrape only these gauges and not the process's other metrics.
const scrapeTimeout = 5 * time.Second

// The planner overprices the views' subqueries, and would compile the queries
// for longer than they run.
const begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off"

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
		var labels []string
		if series.labeled {
			labels = []string{series.label}
		}
		out <- prometheus.MustNewConstMetric(series.description, prometheus.GaugeValue, value, labels...)
	}
}

// reading is the database at one instant.
type reading struct {
	heartbeats []db.HeartbeatListRow
	contents   db.TenantFleetContent
	groups     []db.ClusterGroupListRow
	usage      db.UsageGetRow
	findings   []db.DriftFindingCountOpenRow
}

func (g gauges) read(ctx context.Context) (r reading, err error) {
	err = pgx.BeginTxFunc(ctx, g.pool, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		queries := db.New(tx)
		var errs [5]error
		r.heartbeats, errs[0] = queries.HeartbeatList(ctx)
		r.contents, errs[1] = queries.FleetContentsGet(ctx)
		r.groups, errs[2] = queries.ClusterGroupList(ctx)
		r.usage, errs[3] = queries.UsageGet(ctx)
		r.findings, errs[4] = queries.DriftFindingCountOpen(ctx)
		// After one fails, the others only say that the transaction has.
		return cmp.Or(errs[:]...)
	})
	return r, err
}
