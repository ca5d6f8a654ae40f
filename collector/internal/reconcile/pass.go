package reconcile

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// Reconciler makes passes. It only reads the garden.
type Reconciler struct {
	Pool       *pgxpool.Pool
	Garden     *garden.Client
	Namespaces promresolver.Namespaces
	// Interval is written into the heartbeat.
	Interval time.Duration
}

// Summary describes a pass.
type Summary struct {
	Shoots       int   `json:"shoots"`
	OpenFindings int64 `json:"open_findings"`
}

// Timeout bounds one pass. Listing 5,000 Shoots takes seconds.
func (r *Reconciler) Timeout() time.Duration { return max(r.Interval, time.Minute) }

// Pass lists the Shoots, and then stores them, the findings and the heartbeat in
// one transaction. It records nothing if the list fails or a newer pass came first.
func (r *Reconciler) Pass(ctx context.Context) (Summary, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout())
	defer cancel()
	listing, err := r.list(ctx)
	if err != nil {
		return Summary{}, err
	}

	summary := Summary{Shoots: len(listing.Ours)}
	err = pgx.BeginFunc(ctx, r.Pool, func(tx pgx.Tx) error {
		// If this process is paused, the heartbeat's row lock must not stop the other replicas.
		if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '30s'"); err != nil {
			return err
		}
		queries := store.New(tx)
		newest, err := queries.HeartbeatWrite(ctx, store.HeartbeatWriteParams{Name: "reconcile", Beat: listing.At, IntervalSeconds: r.Interval.Seconds()})
		if err == nil && newest > 0 {
			err = record(ctx, queries, listing)
		}
		if err == nil {
			summary.OpenFindings, err = queries.FindingCountOpen(ctx)
		}
		return err
	})
	if err != nil {
		return Summary{}, fmt.Errorf("store the pass: %w", err)
	}
	return summary, nil
}

func (r *Reconciler) list(ctx context.Context) (Listing, error) {
	if err := r.Namespaces.WaitForSync(ctx); err != nil {
		return Listing{}, err
	}
	started, err := store.New(r.Pool).Now(ctx)
	if err != nil {
		return Listing{}, fmt.Errorf("read the database's clock: %w", err)
	}
	// Without a selector, since a Shoot of ours that lacks the label is a finding too.
	shoots, err := r.Garden.ListShoots(ctx, "")
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{At: started}
	for _, shoot := range shoots {
		if r.Namespaces.Contains(shoot.Namespace) {
			listing.Ours = append(listing.Ours, shoot)
		} else {
			listing.Foreign = append(listing.Foreign, shoot)
		}
	}
	return listing, nil
}
