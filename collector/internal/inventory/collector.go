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
	"github.com/fleetview-dev/fleetview/collector/internal/text"
	"github.com/fleetview-dev/fleetview/common/mockmetrics"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
)

// RecordTimeout is the fresh deadline under which a failure is written.
const RecordTimeout = 10 * time.Second

const maxErrorLength = 500

// Outcome is how an attempt ended.
type Outcome string

// Only the first three write anything.
const (
	Collected  Outcome = "collected"
	Hibernated Outcome = "hibernated"
	Failed     Outcome = "failed"
	// Skipped means that the cluster was deleted, or a newer attempt came first.
	Skipped Outcome = "skipped"
	// Interrupted means that we are shutting down, which is no failure of the shoot.
	Interrupted Outcome = "interrupted"
)

// Result describes one attempt.
type Result struct {
	Outcome Outcome
	// Snapshot is set if the outcome is Collected.
	Snapshot store.SnapshotStoreParams
	// Kind and Message are set if it is Failed.
	Kind    promresolver.Kind
	Message string
}

// Collector collects clusters. It is safe for concurrent use.
type Collector struct {
	Queries *store.Queries
	// Resolver is nil in mock mode.
	Resolver *promresolver.Resolver
	// Timeout covers the query and the store.
	Timeout time.Duration
}

// Collect makes one attempt. If after is not nil, it does so only if the last
// attempt is still the one that started then (zero for none).
func (c *Collector) Collect(ctx context.Context, id uuid.UUID, after *time.Time) Result {
	attempt, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	cluster, err := Load(attempt, c.Queries, id)
	switch {
	case ctx.Err() != nil:
		return Result{Outcome: Interrupted}
	case errors.Is(err, ErrGone), err == nil && after != nil && !cluster.Attempted.Equal(*after):
		return Result{Outcome: Skipped}
	case err != nil: // and there is nowhere to record it
		return Result{Outcome: Failed, Kind: KindStore, Message: text.Line(err.Error(), maxErrorLength)}
	}

	result, err := c.attempt(attempt, cluster)
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil:
		return Result{Outcome: Interrupted}
	default:
		return c.recordFailure(ctx, cluster, err)
	}
}

func (c *Collector) attempt(ctx context.Context, cluster Cluster) (Result, error) {
	if c.Resolver == nil {
		return c.store(ctx, cluster, Invent(cluster))
	}
	target, err := c.Resolver.Resolve(ctx, cluster.ID)
	if err != nil {
		return Result{}, err
	}
	if target.Shoot.Hibernated {
		written, err := c.Queries.SnapshotRecordHibernation(ctx, store.SnapshotRecordHibernationParams{ClusterID: cluster.ID, Attempted: cluster.Started})
		return ifWritten(written, Result{Outcome: Hibernated}), storeFailure(err)
	}
	found, err := shootmetrics.ReadInventory(ctx, target)
	if err != nil {
		return Result{}, err
	}
	return c.store(ctx, cluster, found)
}

// Invent returns mock mode's numbers for a cluster.
func Invent(cluster Cluster) shootmetrics.Inventory {
	pools := make([]mockmetrics.Pool, len(cluster.Pools))
	for i, pool := range cluster.Pools {
		pools[i] = pool.Pool
	}
	return mockmetrics.Inventory(pools, cluster.Namespaces)
}

func (c *Collector) store(ctx context.Context, cluster Cluster, found shootmetrics.Inventory) (Result, error) {
	snapshot := Snapshot(cluster, found)
	written, err := c.Queries.SnapshotStore(ctx, snapshot)
	return ifWritten(written, Result{Outcome: Collected, Snapshot: snapshot}), storeFailure(err)
}

func (c *Collector) recordFailure(ctx context.Context, cluster Cluster, cause error) Result {
	ctx, cancel := context.WithTimeout(ctx, RecordTimeout)
	defer cancel()
	result := Result{Outcome: Failed, Kind: promresolver.KindOf(cause), Message: text.Line(cause.Error(), maxErrorLength)}
	written, err := c.Queries.SnapshotRecordFailure(ctx, store.SnapshotRecordFailureParams{
		ClusterID: cluster.ID, Attempted: cluster.Started, Kind: string(result.Kind), Message: result.Message,
	})
	if err != nil {
		result.Message += text.Line(fmt.Sprintf(" (and recording this failed: %v)", err), maxErrorLength)
		return result
	}
	return ifWritten(written, result)
}

func ifWritten(rows int64, result Result) Result {
	if rows == 0 {
		return Result{Outcome: Skipped}
	}
	return result
}

func storeFailure(err error) error {
	if err == nil {
		return nil
	}
	kind := KindStore
	if errors.Is(err, context.DeadlineExceeded) {
		kind = promresolver.KindTimeout
	}
	return &promresolver.Error{Kind: kind, Err: fmt.Errorf("store the snapshot: %w", err)}
}
