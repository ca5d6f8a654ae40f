// Package queue runs collection and reconcile on River, so that any number of
// replicas share the work.
//
// River only hands out jobs here. What is due, and what is retried when, comes
// from the snapshots: so every job has one attempt, and none is kept.
package queue

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const (
	scheduleQueue  = "schedule"
	reconcileQueue = "reconcile"
)

// The queues poll, because LISTEN hears nothing behind a pooler. River's default cooldown would let each worker start only ten jobs a second.
const (
	pollInterval  = 500 * time.Millisecond
	fetchCooldown = 15 * time.Millisecond
)

// whileUnfinished leaves out `completed`, which River's default includes and which would block the next round.
var whileUnfinished = river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
}}

// Config is all that a Queue needs.
type Config struct {
	Pool      *pgxpool.Pool
	Collector *inventory.Collector
	// Heartbeat is the inventory's, whose interval is that of a round.
	Heartbeat         fleet.Heartbeat
	Reconciler        reconcile.Runner
	ReconcileInterval time.Duration
	Workers           int
	Logger            *slog.Logger
	Metrics           prometheus.Registerer
}

// jobTimeout is River's deadline. An attempt ends by itself within its own two, and River's must not come first.
func (c Config) jobTimeout() time.Duration {
	return c.Collector.Timeout + inventory.RecordTimeout + time.Second
}

// lostAfter is when a job that still counts as running has no worker.
func (c Config) lostAfter() time.Duration { return c.jobTimeout() + time.Second }

// Queue is one replica's share of the work.
type Queue struct {
	client *river.Client[pgx.Tx]
	clock  *clock
	config Config
}

// New builds a queue, which does nothing until Run.
func New(config Config) (*Queue, error) {
	metrics := newMetrics(config.Metrics, config.Collector.Store, config.Logger)
	clock := newClock(config.Collector.Store)
	workers := river.NewWorkers()
	pools := newWorkerPools(config.Workers, config.Heartbeat.Central)
	river.AddWorker(workers, &collectWorker{database: config.Pool, collector: config.Collector, pools: pools, clock: clock, interval: config.Heartbeat.Interval, metrics: metrics, logger: config.Logger})
	river.AddWorker(workers, &scheduleWorker{store: config.Collector.Store, heartbeat: config.Heartbeat, logger: config.Logger})
	river.AddWorker(workers, &reconcileWorker{reconciler: config.Reconciler, interval: config.ReconcileInterval, metrics: metrics, logger: config.Logger})

	queues := map[string]river.QueueConfig{scheduleQueue: {MaxWorkers: 1}, reconcileQueue: {MaxWorkers: 1}}
	for name, pool := range pools {
		queues[name] = river.QueueConfig{MaxWorkers: pool.size}
	}
	periodic := []*river.PeriodicJob{
		every(min(time.Second, config.Heartbeat.Interval/4), scheduleArgs{}), every(config.ReconcileInterval, reconcileArgs{}),
	}

	client, err := river.NewClient(riverpgxv5.New(config.Pool), &river.Config{
		Schema:               database.QueueSchema,
		Queues:               queues,
		Workers:              workers,
		PeriodicJobs:         periodic,
		MaxAttempts:          1,
		FetchCooldown:        fetchCooldown,
		FetchPollInterval:    pollInterval,
		PollOnly:             true,
		FetchOnlyKnownKinds:  true, // during an upgrade, leave a newer release's jobs to it
		JobTimeout:           config.jobTimeout(),
		RescueStuckJobsAfter: config.lostAfter(),
		ReindexerSchedule:    river.NeverSchedule(), // only an index's owner may rebuild it
		Logger:               slog.New(warningsOnly{config.Logger.Handler()}),
		Test:                 river.TestConfig{Time: clock}, // the only place where River takes a clock
	})
	if err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	return &Queue{client: client, clock: clock, config: config}, nil
}

func every(interval time.Duration, args river.JobArgs) *river.PeriodicJob {
	return river.NewPeriodicJob(river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) { return args, nil },
		&river.PeriodicJobOpts{RunOnStart: true})
}

// Run works until ctx ends or the database's clock steps, and may then be called again. Running attempts
// are cancelled, not awaited: they write nothing, and stay due for the next replica.
func (q *Queue) Run(ctx context.Context) error {
	if err := q.clock.set(ctx); err != nil {
		return err
	}
	if err := q.unblock(ctx); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := q.client.Start(ctx); err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	q.config.Logger.Info("working", "replica", q.client.ID(), "interval", q.config.Heartbeat.Interval.String(), "workers", q.config.Workers)
	err := q.keepUp(ctx)
	stop()
	<-q.client.Stopped()
	return err
}

// Leading reports whether this replica holds River's leadership. False if that is unknown.
func (q *Queue) Leading(ctx context.Context) bool {
	leading, err := q.config.Collector.Store.Leads(ctx, q.client.ID())
	return err == nil && leading
}

// warningsOnly drops River's routine lines, of which it writes one every few seconds.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
