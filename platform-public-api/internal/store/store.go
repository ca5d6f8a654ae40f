// Package store calls the one function of the database that is open to the public API's role.
package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/platform-public-api/internal/store/db"
)

// Organization is all that the public may learn of one that agreed to it.
type Organization struct {
	Name, Alias        string
	Clusters, Projects int32
	// Namespaces lacks some clusters if NamespacesIncomplete, and is nil if it lacks all.
	Namespaces           *int32
	NamespacesIncomplete bool
}

// Listed returns the organizations that agreed to be listed, by alias and name. It reads the choice
// and Fundament's rows live, because a delayed opt-out would be a leak. With the source gardener,
// it fails while the catalog is overdue.
func Listed(ctx context.Context, pool *pgxpool.Pool) ([]Organization, error) {
	rows, err := db.New(pool).OrganizationListPublic(ctx)
	if err != nil {
		return nil, fmt.Errorf("call fleetview.public_overview(): %w", err)
	}
	listed := make([]Organization, len(rows))
	for i, row := range rows {
		listed[i] = Organization(row)
	}
	return listed, nil
}
