package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/kubename"
)

// These organizations are made up.
var organizations = []struct {
	name, alias string
	clusters    int
	listed      bool
}{
	{"harbour", "Harbour Authority", 8, true},
	{"archives", "National Archives", 4, true},
	{"transit", "Metro & Transit", 7, true},
	{"waterworks", "Waterworks North", 5, true},
	{"statistics", "Bureau of Statistics", 6, true},
	{"land-registry", "Land Registry", 5, false},
	{"weather", "Weather Institute", 6, true},
	{"libraries", "Public Libraries", 3, true},
	{"customs", "Customs Service", 5, false},
	{"permits", "Permits Office", 4, false},
	{"forestry", "Forestry Commission", 3, false},
	{"university", "Universität am Fluss", 4, true},
}

var (
	clusterNames   = []string{"production", "staging", "analytics", "development", "batch", "edge", "sandbox", "recovery"}
	projectNames   = []string{"portal", "payments", "data-platform", "identity", "maps", "search"}
	namespaceNames = []string{"frontend", "api", "workers", "cache", "jobs"}
	poolNames      = []string{"general", "High Memory", "gpu"}
	regions        = []string{"eu-west", "eu-west", "eu-central", "eu-north"}
	versions       = []string{"1.32", "1.33", "1.33", "1.34", "1.34"}
)

func (d *demo) populate(ctx context.Context) error {
	d.fleet = newFleet(rand.New(rand.NewPCG(2, 0)))
	shootFor := landscape.ShootFor
	if d.source == fleet.Gardener {
		shootFor = landscape.PlainShootFor
	}
	d.putProfiles()
	var shoots []*landscape.Shoot
	for i, organization := range d.fleet {
		for j, cluster := range organization.Clusters {
			shoot := shootFor(organization, cluster, 24)
			if (i+j)%3 != 2 { // the extension is part of the way through its rollout
				shoot.TenantMetrics = landscape.Up
				shoot.TenantCadvisor = landscape.Up
			}
			if shoot.Workers == nil {
				for _, pool := range cluster.Pools {
					shoot.Workers = append(shoot.Workers, landscape.Worker{Name: kubename.Worker(pool.Name)})
				}
			}
			nameMachineTypes(cluster, shoot)
			shoot.Edit = func(object *gardener.Shoot) { landscape.UseProfile(object, profile, currentImage) }
			s := scene{demo: d, cluster: cluster, shoot: shoot, shoots: []*landscape.Shoot{shoot}}
			s.describe()
			for _, told := range []map[string]func(*scene){stories, warnings} {
				if tell, special := told[organization.Name+"/"+cluster.Name]; special {
					tell(&s)
				}
			}
			shoots = append(shoots, s.shoots...)
			if len(s.shoots) > 0 {
				d.shoots[organization.Name+"/"+cluster.Name] = shoot
			}
		}
	}
	if d.source != fleet.Gardener {
		shoots = append(shoots, strayShoots()...)
	}
	if err := d.landscape.Add(shoots...); err != nil {
		return err
	}
	d.describeGarden()
	if d.source == fleet.Gardener {
		return nil
	}

	admin, err := database.Open(ctx, d.database.AdminURL(), database.Options{Application: "fleetview-demo", MaxConns: 1})
	if err != nil {
		return err
	}
	defer admin.Close()
	// A real Fundament has these, and the tables that migrate has made do not.
	if _, err := admin.Exec(ctx, `ALTER TABLE tenant.cluster_events ADD message text;
		ALTER TABLE tenant.cluster_outbox ADD node_pool_id uuid, ALTER cluster_id DROP NOT NULL`); err != nil {
		return err
	}
	return fundamentdb.Insert(ctx, admin, d.fleet...)
}

// nameMachineTypes goes by the size of each pool's nodes.
func nameMachineTypes(cluster *fundamentdb.Cluster, shoot *landscape.Shoot) {
	for i, node := range shoot.Nodes {
		name := map[int64]string{3: "m5.xlarge", 7: "m5.2xlarge", 15: "m5.4xlarge"}[node.CPUMillis/1000]
		pool := slices.IndexFunc(shoot.Workers, func(w landscape.Worker) bool { return w.Name == node.Pool })
		shoot.Nodes[i].MachineType = name
		shoot.Workers[pool].MachineType = name
		cluster.Pools[pool].MachineType = name
	}
}

func newFleet(random *rand.Rand) []*fundamentdb.Organization {
	var all []*fundamentdb.Organization
	for _, o := range organizations {
		organization := &fundamentdb.Organization{
			ID: idOf(o.name), Name: o.name, Alias: o.alias,
			Members: []fundamentdb.Member{{User: idOf("admin of " + o.name), Role: "admin"}},
		}
		for _, name := range clusterNames[:o.clusters] {
			organization.Clusters = append(organization.Clusters, newCluster(random, o.name+"/"+name, name))
		}
		all = append(all, organization)
	}
	return all
}

func newCluster(random *rand.Rand, path, name string) *fundamentdb.Cluster {
	cluster := &fundamentdb.Cluster{
		ID: idOf(path), Name: name, Region: regions[random.IntN(len(regions))], Version: versions[random.IntN(len(versions))],
		Created: ago(time.Duration(20+random.IntN(400)) * 24 * time.Hour),
		Syncs:   []fundamentdb.Sync{{Event: "created", Status: "completed"}},
	}
	cluster.Events = []fundamentdb.Event{{Type: "status_ready", At: cluster.Created.Add(9 * time.Minute), Message: "Cluster is ready"}}
	size := 1 + random.IntN(3)
	if name == "production" {
		size = 4
	}
	for i, pool := range poolNames[:1+random.IntN(min(size, len(poolNames)))] {
		cluster.Pools = append(cluster.Pools, &fundamentdb.Pool{Name: pool, Min: max(0, size+1-2*i), Max: 3*size - i})
	}
	for _, p := range random.Perm(len(projectNames))[:size] {
		project := &fundamentdb.Project{ID: idOf(path + "/" + projectNames[p]), Name: projectNames[p]}
		for _, namespace := range namespaceNames[:2+random.IntN(len(namespaceNames)-1)] {
			project.Namespaces = append(project.Namespaces, &fundamentdb.Namespace{Name: namespace})
		}
		cluster.Projects = append(cluster.Projects, project)
	}
	return cluster
}

// idOf is the same in every run, and so is all that an id seeds.
func idOf(path string) uuid.UUID { return uuid.NewSHA1(uuid.NameSpaceURL, []byte(path)) }

func ago(age time.Duration) time.Time { return time.Now().Add(-age) }
