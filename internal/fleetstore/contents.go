package fleetstore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Contents returns what the catalog has in a cluster, each kind by name.
func (r *Reader) Contents(ctx context.Context, cluster uuid.UUID) (contents fleet.Contents, _ error) {
	pools, poolsErr := r.queries.NodePoolListByCluster(ctx, cluster)
	projects, projectsErr := r.queries.ProjectListByCluster(ctx, cluster)
	namespaces, namespacesErr := r.queries.NamespaceListByCluster(ctx, cluster)
	// After one fails, the others only say that the transaction has.
	if err := cmp.Or(poolsErr, projectsErr, namespacesErr); err != nil {
		return contents, fmt.Errorf("read the contents of cluster %s: %w", cluster, err)
	}
	for _, row := range pools {
		contents.Pools = append(contents.Pools, fleet.Pool(row))
	}
	for _, row := range projects {
		contents.Projects = append(contents.Projects, fleet.Project(row))
	}
	for _, row := range namespaces {
		contents.Namespaces = append(contents.Namespaces, fleet.Namespace(row))
	}
	return contents, nil
}
