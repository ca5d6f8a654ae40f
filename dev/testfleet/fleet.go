// Package testfleet puts the same clusters into a database and a simulated landscape,
// for tests and benchmarks that run the real binaries.
package testfleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// The shape of each organization and cluster: the design load, divided by 5,000 clusters.
const (
	ClustersPerOrganization = 10
	NodesPerCluster         = 10
	NamespacesPerCluster    = 20
	syncsPerCluster         = 10
)

// Fleet is a set of healthy clusters with tenant metrics, named org-N/cluster-N.
type Fleet struct {
	// Source is fundament if empty. With gardener, the organizations and clusters are only in the landscape.
	Source        fleet.Source
	Database      postgres.Database
	Admin         *pgxpool.Pool
	Landscape     *landscape.Landscape
	Organizations []*fundamentdb.Organization
	// Clusters and Shoots run in parallel.
	Clusters []*fundamentdb.Cluster
	Shoots   []*landscape.Shoot
}

// Populate adds that many clusters to the fleet's database and landscape.
func (f *Fleet) Populate(ctx context.Context, clusters int) error {
	var organization *fundamentdb.Organization
	for i := range clusters {
		if i%ClustersPerOrganization == 0 {
			organization = &fundamentdb.Organization{
				ID: uuid.New(), Name: fmt.Sprint("org-", len(f.Organizations)), Members: []fundamentdb.Member{{User: uuid.New(), Role: "admin"}},
			}
			f.Organizations = append(f.Organizations, organization)
		}
		cluster := newCluster(fmt.Sprint("cluster-", i))
		shoot := landscape.ShootFor(organization, cluster, 4)
		if f.Source == fleet.Gardener {
			shoot = landscape.PlainShootFor(organization, cluster, 4)
		}
		shoot.TenantMetrics = landscape.Up
		organization.Clusters = append(organization.Clusters, cluster)
		f.Clusters = append(f.Clusters, cluster)
		f.Shoots = append(f.Shoots, shoot)
	}
	if f.Source == fleet.Gardener {
		return f.Landscape.Add(f.Shoots...)
	}
	if err := fundamentdb.Insert(ctx, f.Admin, f.Organizations...); err != nil {
		return err
	}
	return f.Landscape.Add(f.Shoots...)
}

func newCluster(name string) *fundamentdb.Cluster {
	const (
		generalNodes = 7
		projects     = 4
	)
	cluster := &fundamentdb.Cluster{ID: uuid.New(), Name: name, Region: "eu-west", Version: "1.33", Pools: []*fundamentdb.Pool{
		{Name: "general", Min: generalNodes, Max: generalNodes},
		{Name: "gpu", Min: NodesPerCluster - generalNodes, Max: NodesPerCluster - generalNodes},
	}}
	for p := range projects {
		project := &fundamentdb.Project{ID: uuid.New(), Name: fmt.Sprint("project-", p)}
		for n := range NamespacesPerCluster / projects {
			project.Namespaces = append(project.Namespaces, &fundamentdb.Namespace{Name: fmt.Sprint("namespace-", n)})
		}
		cluster.Projects = append(cluster.Projects, project)
	}
	for range syncsPerCluster {
		cluster.Syncs = append(cluster.Syncs, fundamentdb.Sync{Event: "reconcile", Status: "completed"})
	}
	return cluster
}

// CollectorEnv runs the collector against the fleet under its own role, with more settings on top.
func (f *Fleet) CollectorEnv(more process.Env) process.Env {
	env := process.Env{
		"DATABASE_URL":        f.Database.URL(database.LoginCollector),
		"FLEET_SOURCE":        string(cmp.Or(f.Source, fleet.Fundament)),
		"GARDENER_KUBECONFIG": f.Landscape.Kubeconfig,
		"HISTORY_BACKFILL":    "0", // so that each request to a shoot is a snapshot's
	}
	maps.Copy(env, more)
	return env
}
