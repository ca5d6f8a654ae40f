package overview

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

// Query returns the listed organizations, ordered by alias and name.
type Query func(context.Context) ([]*platformv1.ListedOrganization, error)

// FromDatabase returns the query that calls the one function open to the public role.
func FromDatabase(pool *pgxpool.Pool) Query {
	const statement = "SELECT name, alias, clusters, projects, namespaces FROM tenant.platform_overview() ORDER BY alias, name"
	return func(ctx context.Context) ([]*platformv1.ListedOrganization, error) {
		rows, _ := pool.Query(ctx, statement) // CollectRows reports its error
		listed, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*platformv1.ListedOrganization, error) {
			o := &platformv1.ListedOrganization{}
			return o, row.Scan(&o.Name, &o.Alias, &o.Clusters, &o.Projects, &o.Namespaces)
		})
		if err != nil {
			return nil, fmt.Errorf("call tenant.platform_overview(): %w", err)
		}
		return listed, nil
	}
}

// totalsOf sums the rows. Totals counted any other way would reveal how much is unlisted.
func totalsOf(listed []*platformv1.ListedOrganization) *platformv1.Totals {
	var clusters, projects, namespaces int32
	for _, organization := range listed {
		clusters += organization.GetClusters()
		projects += organization.GetProjects()
		namespaces += organization.GetNamespaces()
	}
	return &platformv1.Totals{Organizations: new(int32(len(listed))), Clusters: &clusters, Projects: &projects, Namespaces: &namespaces}
}
