package overview

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/store"
	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

// Query returns the listed organizations, ordered by alias and name.
type Query func(context.Context) ([]*platformv1.ListedOrganization, error)

// FromDatabase returns the query that asks the store.
func FromDatabase(pool *pgxpool.Pool) Query {
	return func(ctx context.Context) ([]*platformv1.ListedOrganization, error) {
		found, err := store.Listed(ctx, pool)
		listed := make([]*platformv1.ListedOrganization, len(found))
		for i, o := range found {
			listed[i] = &platformv1.ListedOrganization{
				Name: &o.Name, Alias: &o.Alias, Clusters: &o.Clusters, Projects: &o.Projects,
				Namespaces: o.Namespaces, NamespacesIncomplete: fleet.OrNil(o.NamespacesIncomplete),
			}
		}
		return listed, err
	}
}

// totalsOf sums the rows. Totals counted any other way would reveal how much is unlisted.
func totalsOf(listed []*platformv1.ListedOrganization) *platformv1.Totals {
	var clusters, projects, namespaces int32
	var incomplete bool
	for _, organization := range listed {
		incomplete = incomplete || organization.GetNamespacesIncomplete()
		clusters += organization.GetClusters()
		projects += organization.GetProjects()
		namespaces += organization.GetNamespaces()
	}
	totals := &platformv1.Totals{Organizations: new(int32(len(listed))), Clusters: &clusters, Projects: &projects, Namespaces: &namespaces}
	if incomplete {
		// "At least 0" says nothing.
		totals.Namespaces = fleet.OrNil(namespaces)
		totals.NamespacesIncomplete = &incomplete
	}
	return totals
}
