// Package readiness decides whether a replica can do its work, and keeps it from taking any while it cannot.
package readiness

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const (
	checkInterval = time.Second
	checkTimeout  = 10 * time.Second
)

// Replica is one process's view of the database and the garden.
type Replica struct {
	pool, probe *pgxpool.Pool
	listed      func(context.Context) error
}

// New checks on a connection of its own, which Close ends. listed says whether the garden has ever been listed.
func New(ctx context.Context, pool *pgxpool.Pool, listed func(context.Context) error) (*Replica, error) {
	probe, err := database.Apart(ctx, pool)
	return &Replica{pool: pool, probe: probe, listed: listed}, err
}

// Close ends the connection.
func (r *Replica) Close() { r.probe.Close() }

// Ready returns nil if the replica can write and knows the Shoots, and otherwise the reason.
func (r *Replica) Ready(ctx context.Context) error {
	err := store.New(r.probe).CheckWritable(ctx)
	if _, denied := errors.AsType[store.DeniedError](err); err != nil && !denied && !errors.Is(ctx.Err(), context.Canceled) {
		// The address may lead to the primary again, while our open connections still lead to the server of before.
		r.probe.Reset()
		r.pool.Reset()
	}
	if err != nil {
		return err
	}
	return r.listed(ctx)
}

// Gate runs some work only while a Replica is ready.
type Gate struct {
	Replica *Replica
	// Work ends with its context, and is called again when the replica is ready again.
	Work func(context.Context) error
	// Heartbeat is the work's. It gets the fault if a grant is missing, which stops all replicas alike.
	Heartbeat       fleet.Heartbeat
	ShutdownTimeout time.Duration
	Logger          *slog.Logger
	Metrics         prometheus.Registerer
}

// Run is a service.Parts worker.
func (g Gate) Run(ctx context.Context) error {
	working := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "fleetview_collector_ready", Help: "1 if this replica takes work, and 0 if it cannot write or has never listed the garden.",
	})
	g.Metrics.MustRegister(working)
	for g.awaitReady(ctx) {
		working.Set(1)
		whileReady, stop := context.WithCancel(ctx)
		ended := make(chan error, 1)
		go func() {
			defer stop()
			ended <- g.Work(whileReady)
		}()
		for pause(whileReady) && g.check(whileReady) == nil { //nolint:revive // the condition is the work
		}
		stop()
		working.Set(0)
		if err := g.awaitEnd(ctx, ended); err != nil {
			return err
		}
		pause(ctx)
	}
	return nil
}

// awaitReady returns false if ctx ends first.
func (g Gate) awaitReady(ctx context.Context) bool {
	for logged := ""; ; {
		err := g.check(ctx)
		if err == nil || ctx.Err() != nil {
			return ctx.Err() == nil
		}
		if err.Error() != logged {
			logged = err.Error()
			g.Logger.Error("not ready, so taking no work", "error", err)
		}
		if denied, ok := errors.AsType[store.DeniedError](err); ok {
			g.Heartbeat.Fault = denied.Error()
			_ = store.New(g.Replica.probe).SetFault(ctx, g.Heartbeat) // the heartbeat may be what is denied, and then goes overdue
		}
		pause(ctx)
	}
}

// awaitEnd gives up only at shutdown. Until then, work that is slow to end is better than work that runs twice.
func (g Gate) awaitEnd(ctx context.Context, ended <-chan error) error {
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		select {
		case err = <-ended:
		case <-time.After(g.ShutdownTimeout):
			return errors.New("the job queue did not stop within SHUTDOWN_TIMEOUT")
		}
	}
	if err != nil && ctx.Err() == nil {
		g.Logger.Error("the work has stopped, and will be started again", "error", err)
	}
	return nil
}

func (g Gate) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return g.Replica.Ready(ctx)
}

// pause reports whether ctx has outlasted it.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(checkInterval):
		return true
	}
}
