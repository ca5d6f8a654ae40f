package inventory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/kubename"
	"github.com/fleetview-dev/fleetview/common/mockmetrics"
)

// ErrGone means that the cluster is not live, or no longer.
var ErrGone = errors.New("the cluster is deleted")

// Cluster is a live cluster's rows, as they were at the start of an attempt.
type Cluster struct {
	ID uuid.UUID
	// Started is the database's clock when the rows were read.
	Started time.Time
	// Attempted is the start of the last attempt, or zero.
	Attempted  time.Time
	Pools      []Pool
	Namespaces []kubename.Namespace
}

// Pool is a live node pool row.
type Pool struct {
	ID uuid.UUID
	mockmetrics.Pool
}

// Load reads a cluster's live pools and namespaces.
func Load(ctx context.Context, queries *store.Queries, id uuid.UUID) (Cluster, error) {
	row, err := queries.ClusterGetForCollection(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Cluster{}, ErrGone
	}
	if err != nil {
		return Cluster{}, fmt.Errorf("read the cluster's rows: %w", err)
	}

	cluster := Cluster{ID: id, Started: row.Started}
	if row.Attempted != nil {
		cluster.Attempted = *row.Attempted
	}
	for i, poolID := range row.PoolIds {
		cluster.Pools = append(cluster.Pools, Pool{poolID, mockmetrics.Pool{Name: row.PoolNames[i], AutoscaleMin: row.PoolMinimums[i]}})
	}
	for i, namespaceID := range row.NamespaceIds {
		cluster.Namespaces = append(cluster.Namespaces, kubename.Namespace{
			ID: namespaceID, Name: row.NamespaceNames[i], ProjectID: row.ProjectIds[i], Project: row.ProjectNames[i],
		})
	}
	return cluster, nil
}
