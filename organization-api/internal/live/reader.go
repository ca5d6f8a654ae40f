package live

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/budget"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

// Reader asks clusters side by side, within its limits. A cluster that fails is marked, and logged.
type Reader struct {
	source              shoots.Reader
	logger              *slog.Logger
	currents, histories *dispatcher

	// These are by organization.
	keptForOne, keptForMany, cost, points *budget.Budget[uuid.UUID]
	rate                                  *budget.RateLimiter[uuid.UUID]
	// perCluster is by cluster, whoever asks.
	perCluster *budget.Budget[uuid.UUID]

	mutex    sync.Mutex
	readings map[uuid.UUID]*reading
	ranges   map[rangeKey]*sharedRange
}

// NewReader returns a Reader of the source, which is central if it asks one store about all clusters.
func NewReader(source shoots.Reader, central bool, logger *slog.Logger) *Reader {
	r := &Reader{
		source: source, logger: logger,
		keptForOne: keptBytes.budget(), keptForMany: keptBytes.budget(), cost: rangeCost.budget(), points: rangePoints.budget(),
		rate:       budget.NewRateLimiter[uuid.UUID](costPerSecond, costBurst),
		perCluster: budget.Each[uuid.UUID](rangesPerCluster),
		readings:   map[uuid.UUID]*reading{}, ranges: map[rangeKey]*sharedRange{},
	}
	r.currents, r.histories = newDispatchers(central)
	return r
}

// reasonFor is where an error stops: its text may quote a URL or an upstream body.
func (r *Reader) reasonFor(ctx context.Context, cluster Cluster, err error) Reason {
	switch {
	case errors.Is(err, shoots.ErrHibernated):
		return Hibernated
	case errors.Is(err, shoots.ErrNotMonitored):
		return NotMonitored
	case errors.Is(context.Cause(ctx), errNotAwaited):
		return Pending
	}
	if viewerLeft := errors.Is(ctx.Err(), context.Canceled); !viewerLeft {
		r.logger.WarnContext(ctx, "a cluster's metrics are unavailable", "cluster_id", cluster.ID, "kind", promresolver.KindOf(err), "error", err, "advice", shoots.Advice(err))
	}
	return Unreachable
}
