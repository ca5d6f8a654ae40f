// Package inventory collects one cluster: it asks the shoot, maps the answer to
// the cluster's rows, and stores the snapshot or the reason why there is none.
package inventory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// RecordTimeout is the fresh deadline under which a failure is written.
const RecordTimeout = 10 * time.Second

const maxErrorLength = 500

// Outcome is how an attempt ended.
type Outcome string

// Only the first four write anything.
const (
	Collected    Outcome = "collected"
	Hibernated   Outcome = "hibernated"
	NotMonitored Outcome = "not_monitored"
	Failed       Outcome = "failed"
	// Skipped means that the cluster was deleted, or a newer attempt came first.
	Skipped Outcome = "skipped"
	// Unseen means that this process and the catalog disagree on whether the Shoot exists: its watch is behind, or its scope is another.
	Unseen Outcome = "unseen"
	// Interrupted means that we are shutting down, which is no failure of the shoot.
	Interrupted Outcome = "interrupted"
)

// Result describes one attempt.
type Result struct {
	Outcome Outcome
	// Snapshot is set if the outcome is Collected.
	Snapshot fleet.Snapshot
	// The rest is set if it is Failed.
	Kind            fleet.FailureKind
	Message, Advice string
	// Unrecorded means that the database does not know of the attempt, so the cluster is still due.
	Unrecorded bool
}

// Collector collects clusters. It is safe for concurrent use.
type Collector struct {
	Store  *store.Store
	Shoots shoots.Reader
	// HasClaim asks the garden itself for a cluster's Shoot. It is nil where a cluster cannot be in the catalog before its Shoot.
	HasClaim func(context.Context, uuid.UUID) (bool, error)
	// Timeout covers the query and the store.
	Timeout time.Duration
}

// Collect makes one attempt. If after is not nil, it does so only if the last
// attempt is still the one that started then (zero for none).
func (c *Collector) Collect(ctx context.Context, id uuid.UUID, after *time.Time) Result {
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	attempt, err := c.Store.StartAttempt(limited, id)
	switch {
	case ctx.Err() != nil:
		return Result{Outcome: Interrupted}
	case errors.Is(err, store.ErrGone), err == nil && after != nil && !attempt.Previous.Equal(*after):
		return Result{Outcome: Skipped}
	case err != nil: // and there is nowhere to record it
		result := failure(fleet.FailureStore, err)
		result.Unrecorded = true
		return result
	}

	result := c.askAndStore(limited, attempt)
	switch {
	case result.Outcome != Failed:
		return result
	case ctx.Err() != nil:
		return Result{Outcome: Interrupted}
	default:
		return c.recordFailure(ctx, attempt, result)
	}
}

func (c *Collector) askAndStore(ctx context.Context, attempt store.Attempt) (result Result) {
	found, err := c.Shoots.Inventory(ctx, shoots.Cluster{ID: attempt.Cluster, Contents: func(ctx context.Context) (fleet.Contents, error) {
		contents, err := c.Store.Contents(ctx, attempt.Cluster)
		if err != nil {
			return contents, &promresolver.Error{Kind: promresolver.Kind(fleet.FailureStore), Err: err}
		}
		return contents, nil
	}})
	kind := promresolver.KindOf(err)
	unseen, gardenErr := c.watchIsBehind(ctx, attempt, kind)
	var written bool
	switch {
	case gardenErr != nil:
		return failure(fleet.FailureGarden, gardenErr)
	case unseen:
		return Result{Outcome: Unseen}
	case err == nil:
		collection := Map(attempt.Names, found)
		result = Result{Outcome: Collected, Snapshot: collection.Snapshot}
		written, err = c.Store.RecordCollection(ctx, attempt, collection)
	case errors.Is(err, shoots.ErrHibernated):
		result.Outcome = Hibernated
		written, err = c.Store.RecordNotAsked(ctx, attempt)
	case errors.Is(err, shoots.ErrNotMonitored):
		result.Outcome = NotMonitored
		written, err = c.Store.RecordNotAsked(ctx, attempt)
	default:
		result = failure(fleet.FailureKind(kind), err)
		result.Advice = shoots.Advice(err)
		return result
	}

	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return failure(fleet.FailureTimeout, err)
	case err != nil:
		return failure(fleet.FailureStore, err)
	}
	return ifWritten(written, result)
}

// watchIsBehind reports whether the catalog or the garden contradicts what our watch says of the Shoot's existence.
func (c *Collector) watchIsBehind(ctx context.Context, attempt store.Attempt, kind promresolver.Kind) (bool, error) {
	switch {
	case kind != promresolver.KindNoShoot:
		return attempt.ShootGone && kind != promresolver.KindGarden, nil
	case attempt.HasShoot:
		return true, nil
	case c.HasClaim == nil || attempt.Failing == fleet.FailureNoShoot:
		// The garden scans all Shoots for an answer, so it is asked only before the first such failure.
		return false, nil
	}
	return c.HasClaim(ctx, attempt.Cluster)
}

func (c *Collector) recordFailure(ctx context.Context, attempt store.Attempt, result Result) Result {
	ctx, cancel := context.WithTimeout(ctx, RecordTimeout)
	defer cancel()
	written, err := c.Store.RecordFailure(ctx, attempt, result.Kind, result.Message)
	if err != nil {
		result.Message += text.Line(fmt.Sprintf(" (and recording this failed: %v)", err), maxErrorLength)
		result.Unrecorded = true
		return result
	}
	return ifWritten(written, result)
}

func failure(kind fleet.FailureKind, cause error) Result {
	return Result{Outcome: Failed, Kind: kind, Message: text.Line(cause.Error(), maxErrorLength), Advice: kind.Advice(false)}
}

func ifWritten(written bool, result Result) Result {
	if !written {
		return Result{Outcome: Skipped}
	}
	return result
}
