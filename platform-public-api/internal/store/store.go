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
	Name, Alias                    string
	Clusters, Projects, Namespaces int32
}

// Listed returns the organizations that agreed to be listed, by alias and name. It reads
// Fundament's live rows and not the catalog, because a delayed opt-out would be a leak.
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
