package gardener

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/source/gardener/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Listings is who agreed to the public overview. A garden has no place for that, so our database keeps it.
type Listings struct{ queries *db.Queries }

// NewListings needs no garden: it takes the organizations from the catalog.
func NewListings(pool *pgxpool.Pool) Listings { return Listings{db.New(pool)} }

// Organizations returns the catalog's live ones, each with its latest choice.
func (l Listings) Organizations(ctx context.Context) ([]fleet.Organization, error) {
	rows, err := l.queries.OrganizationListLive(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the catalog's organizations: %w", err)
	}
	organizations := make([]fleet.Organization, len(rows))
	for i, row := range rows {
		organizations[i] = fleet.Organization{ID: row.ID, Name: row.Name, Created: row.Created, ListedPublicly: row.Listed}
	}
	return organizations, nil
}

// SetListed records an organization's choice. Only the owner's role may.
func (l Listings) SetListed(ctx context.Context, organization uuid.UUID, listed bool) error {
	if err := l.queries.ListingUpsert(ctx, db.ListingUpsertParams{OrganizationID: organization, Listed: listed}); err != nil {
		return fmt.Errorf("change the public listing: %w", err)
	}
	return nil
}

func (l Listings) listed(ctx context.Context) (map[uuid.UUID]bool, error) {
	ids, err := l.queries.ListingListListed(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the public listings: %w", err)
	}
	listed := make(map[uuid.UUID]bool, len(ids))
	for _, id := range ids {
		listed[id] = true
	}
	return listed, nil
}
