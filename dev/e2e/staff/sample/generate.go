package sample

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
)

// Generate returns a fleet of any size. There is an organization for every ten
// clusters, and each cluster has about ten nodes, four projects, twenty
// namespaces and ten outbox rows. A few in a hundred are in some kind of trouble.
func Generate(clusters int) *Fleet {
	f := &Fleet{Heartbeats: Beating()}
	random := rand.New(rand.NewPCG(1, 2))
	var organization *fundamentdb.Organization
	for i := range clusters {
		if i%10 == 0 {
			organization = f.Organization(fmt.Sprintf("org-%04x-%d", random.IntN(1<<16), i/10), fmt.Sprintf("Customer %d", i/10))
		}
		f.generateCluster(organization, i, random)
	}
	return f
}

func (f *Fleet) generateCluster(organization *fundamentdb.Organization, i int, random *rand.Rand) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	cluster := &fundamentdb.Cluster{
		Name:    fmt.Sprintf("%s-%d", pick("production", "staging", "test", "batch"), i),
		Region:  pick("eu-west", "eu-central", "eu-north", "us-east", "us-west", "ap-south"),
		Version: pick("1.32", "1.33", "1.34"), Created: Ago(90 * 24 * time.Hour),
		Pools:  []*fundamentdb.Pool{{Name: "general", Min: 2, Max: 20}, {Name: "batch", Max: 10}},
		Events: []fundamentdb.Event{{Type: "status_ready", At: Ago(89 * 24 * time.Hour)}},
	}
	for _, project := range []string{"shop", "portal", "data", "tools"} {
		cluster.Projects = append(cluster.Projects, Project(project, "web", "api", "jobs", "cache", fmt.Sprintf("%s-%d", project, i)))
	}
	for range 10 {
		cluster.Syncs = append(cluster.Syncs, fundamentdb.Sync{Event: "updated", Status: "completed"})
	}
	shoot := healthy(cluster.Version+"."+pick("1", "4", "5", "10"), cluster.Region+pick("-a", "-b", "-c"))
	nodes := 1 + random.IntN(19)
	snapshot := fresh(nodes, nodes*(10+random.IntN(40)), pick("tenant-metrics", "tenant-metrics", "kubelet"))
	f.Cluster(organization, cluster, shoot, snapshot)

	switch luck := random.IntN(100); {
	case luck < 5:
		shoot.Hibernated = true
	case luck < 7:
		shoot.Healthy = new(false)
		shoot.UnhealthySince = Ago(time.Duration(1+random.IntN(5000)) * time.Minute)
		snapshot.NotReady = 1
	case luck < 8:
		cluster.Status = "error"
		cluster.Events = append(cluster.Events, fundamentdb.Event{Type: "status_error", At: Ago(time.Duration(1+random.IntN(5000)) * time.Minute)})
	case luck < 10:
		cluster.Status = pick("pending", "progressing", fundamentdb.NoStatus)
		shoot.Creating = true
	case luck < 13:
		snapshot.Observed = Ago(6 * time.Hour)
		snapshot.FailingSince = Ago(5 * time.Hour)
		snapshot.ErrorKind = pick("unreachable", "timeout")
		snapshot.Error = "query Prometheus: no answer"
	case luck < 15:
		shoot.Version = "1.31.9"
		f.Findings = append(f.Findings, Finding{
			Kind: "kubernetes_version_mismatch", Cluster: cluster.ID, ShootUID: shoot.UID, Detected: Ago(time.Hour),
			Detail: "The database says " + cluster.Version + " and the Shoot runs 1.31.9.",
		})
	}
}
