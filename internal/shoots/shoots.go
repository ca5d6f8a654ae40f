// Package shoots supplies a cluster's numbers to the collector and the organization API.
// They come from its shoot's Prometheus or, with PROMETHEUS_URL=mock, are made up.
package shoots

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// The reasons why a shoot is not asked. Neither is a failure.
var (
	ErrHibernated   = errors.New("the shoot is hibernated, or nearly so, and its Prometheus sleeps with it")
	ErrNotMonitored = errors.New("the shoot is not monitored: Gardener runs no Prometheus for one that is self-hosted, or whose purpose is testing")
)

// Cluster is a cluster to ask about.
type Cluster struct {
	ID uuid.UUID
	// Contents is called only by a Reader that needs them.
	Contents func(context.Context) (fleet.Contents, error)
}

// Reader supplies one cluster's numbers. Classify its other errors with promresolver.KindOf.
type Reader interface {
	Inventory(context.Context, Cluster) (shootmetrics.Inventory, error)
	Usage(context.Context, Cluster) (shootmetrics.Usage, error)
	// History is that of the namespaces with these names on the cluster, or the whole cluster's if there are none.
	History(ctx context.Context, cluster Cluster, namespaces []string, over shootmetrics.Range) ([]shootmetrics.Moment, error)
}

// From returns the Reader for the mode in PROMETHEUS_URL.
func From(configured *gardenconn.Connection) Reader {
	if configured.Mock {
		return Mock{}
	}
	return Prometheus{configured.Resolver}
}
