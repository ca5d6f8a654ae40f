package sample

import (
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Names in the Showcase that must stay text wherever they go.
const (
	MarkupName  = `<img src=x onerror="alert(1)">`
	FormulaName = `=SUM(1,2)`
)

// Showcase returns a small fleet with every status of a live cluster, every kind
// of drift, and rows under deleted parents. It fits older hosts too.
func Showcase() *Fleet {
	f := &Fleet{Heartbeats: Beating()}
	f.addAcme()
	f.addGlobex()
	f.addOddities()
	f.addDrift()
	return f
}

func fresh(nodes, pods int, source string) *Snapshot {
	snapshot := &Snapshot{Observed: Ago(4 * time.Minute), Nodes: nodes, Pods: pods, Source: source}
	if source == "kubelet" {
		snapshot.SourceReason = "extension_absent"
	}
	return snapshot
}

func healthy(version, seed string) *Shoot {
	return &Shoot{Version: version, Seed: seed, Healthy: new(true)}
}

func general() []*fundamentdb.Pool { return []*fundamentdb.Pool{{Name: "general", Min: 2, Max: 10}} }

func (f *Fleet) addAcme() {
	acme := f.Organization("acme", "Acme Corporation")
	acme.Listed = true
	shop := Project("webshop", "frontend", "checkout")
	shop.Alias = "Web shop"
	shop.Namespaces = append(shop.Namespaces, &fundamentdb.Namespace{Name: "removed", Deleted: true})
	retired := Project("retired", "leftover")
	retired.Deleted = true
	f.Cluster(acme, &fundamentdb.Cluster{
		Name: "production", Projects: []*fundamentdb.Project{shop, Project("ml", "training-jobs"), Project("sandbox"), retired},
		Pools: []*fundamentdb.Pool{{Name: "general", Min: 3, Max: 20}, {Name: "High Memory", MachineType: "r5.2xlarge", Max: 8}},
	}, healthy("1.33.5", "aws-eu1"), fresh(12, 300, "tenant-metrics"))
	f.Cluster(acme, &fundamentdb.Cluster{Name: "staging", Pools: general(), Projects: []*fundamentdb.Project{Project("webshop", "frontend")}},
		healthy("1.33.10", "aws-eu1"), fresh(3, 40, "kubelet"))
	f.Cluster(acme, &fundamentdb.Cluster{Name: "weekend", Pools: general(), Projects: []*fundamentdb.Project{Project("lab", "notebooks")}},
		&Shoot{Version: "1.32.9", Seed: "aws-eu1", Hibernated: true, Healthy: new(true)},
		&Snapshot{Observed: Ago(50 * time.Hour), Nodes: 5, Pods: 70, Source: "tenant-metrics"})
	f.Cluster(acme, &fundamentdb.Cluster{Name: "analytics", Region: "eu-west-2", Pools: general()},
		&Shoot{Version: "1.33.1", Seed: "aws-eu1", Healthy: new(false), UnhealthySince: Ago(3 * time.Hour)},
		&Snapshot{Observed: Ago(9 * time.Minute), Nodes: 8, NotReady: 2, Pods: 100, Source: "kube-state-metrics"})
	f.Cluster(acme, &fundamentdb.Cluster{Name: "preview", Status: "progressing", Pools: general()}, nil, nil)
	f.Cluster(acme, &fundamentdb.Cluster{Name: "decommissioned", Deleted: true, Projects: []*fundamentdb.Project{Project("old", "frontend")}},
		healthy("1.31.2", "aws-eu1"), fresh(50, 500, "tenant-metrics"))
}

func (f *Fleet) addGlobex() {
	globex := f.Organization("globex", "Globex Logistics")
	for _, name := range []string{"routing", "tracking"} {
		f.Cluster(globex, &fundamentdb.Cluster{Name: name, Region: "us-east", Version: "1.32", Pools: general()}, healthy("1.32.9", "gcp-us1"),
			&Snapshot{
				Observed: Ago(5 * time.Hour), Nodes: 6, Pods: 90, Source: "kubelet", FailingSince: Ago(4 * time.Hour),
				ErrorKind: "unreachable", Error: "query Prometheus: the ingress answered 503 Service Unavailable",
			})
	}
	blip := fresh(4, 60, "tenant-metrics")
	blip.ErrorKind = "tls"
	blip.Error = "x509: certificate signed by unknown authority"
	blip.FailingSince = Ago(3 * time.Minute)
	f.Cluster(globex, &fundamentdb.Cluster{Name: "billing", Region: "us-east", Pools: general()}, healthy("1.34.1", "gcp-us2"), blip)
	f.Cluster(globex, &fundamentdb.Cluster{
		Name: "warehouse", Region: "us-east", Status: "error", StatusMessage: "Quota exceeded for vCPUs in us-east", Pools: general(),
		Created: Ago(30 * 24 * time.Hour),
		Events:  []fundamentdb.Event{{Type: "status_ready", At: Ago(20 * 24 * time.Hour)}, {Type: "status_error", At: Ago(72 * time.Hour)}},
	}, &Shoot{Seed: "gcp-us2", Hibernated: true}, &Snapshot{Observed: Ago(72 * time.Hour), Nodes: 9, Pods: 80, Source: "kubelet", ErrorKind: "timeout", Error: "no answer"})
	f.Cluster(globex, &fundamentdb.Cluster{Name: "edge", Status: "lost"}, nil, nil)
	f.Cluster(globex, &fundamentdb.Cluster{Name: "launch", Created: Ago(time.Minute), StatusMessage: fleet.WaitingForHealthChecks},
		&Shoot{Seed: "aws-eu1", Healthy: new(false)}, nil)
	f.Cluster(globex, &fundamentdb.Cluster{Name: "sunset", Status: "deleting"}, nil, nil)
	f.Cluster(globex, &fundamentdb.Cluster{Name: "archive", Status: "deleted"}, nil, nil)
	f.Cluster(globex, &fundamentdb.Cluster{Name: "nomad", Status: "migrating"}, nil, nil)
}

func (f *Fleet) addOddities() {
	odd := f.Organization(FormulaName, MarkupName)
	f.Cluster(odd, &fundamentdb.Cluster{
		Name: MarkupName, Region: `far "north" *`, StatusMessage: MarkupName,
		Pools: []*fundamentdb.Pool{{Name: MarkupName, Min: 1, Max: 2}}, Projects: []*fundamentdb.Project{Project(MarkupName, MarkupName)},
	}, healthy("1.33.5", MarkupName), fresh(1, 0, ""))
	twice := f.Cluster(odd, &fundamentdb.Cluster{Name: "100%_Größe"}, &Shoot{Contested: true, Hibernated: true, Seed: "aws-eu1"},
		&Snapshot{ErrorKind: "ambiguous_shoot", Error: "2 Shoots carry this cluster's id", FailingSince: Ago(20 * time.Hour)})
	f.Shoot(&Shoot{Cluster: twice.ID, Contested: true, Healthy: new(false)})

	f.Organization("initech", "Initech")
	gone := f.Organization("gone", "Gone Ltd")
	gone.Deleted = true
	f.Cluster(gone, &fundamentdb.Cluster{Name: "orphaned", Projects: []*fundamentdb.Project{Project("old", "frontend")}},
		healthy("1.30.1", "aws-eu1"), fresh(70, 700, "kubelet"))
}

func (f *Fleet) addDrift() {
	stray := func(name string) string { return f.Shoot(&Shoot{Name: name}).UID }
	var deletedShoot string
	for _, shoot := range f.Shoots {
		if shoot.Cluster == f.Find("decommissioned").ID {
			deletedShoot = shoot.UID
		}
	}
	f.Findings = []Finding{
		{Kind: "shoot_without_cluster", ShootUID: stray("stray"), Detail: "The Shoot names cluster " + uuid.NewString() + ", which the database has never had."},
		{Kind: "shoot_invalid_cluster_id", ShootUID: stray("typo"), Detail: "The cluster id " + MarkupName + " is not a UUID."},
		{Kind: "shoot_unlabeled", ShootUID: stray("manual"), Owner: f.Organizations[0].ID, Detail: "The Shoot has no cluster id."},
		{Kind: "shoot_of_deleted_cluster", Cluster: f.Find("decommissioned").ID, ShootUID: deletedShoot, Detail: "The cluster is deleted, but its Shoot is still there."},
		{Kind: "cluster_without_shoot", Cluster: f.Find("edge").ID, Detail: "The latest sync completed, but there is no Shoot."},
		{Kind: "kubernetes_version_mismatch", Cluster: f.Find("billing").ID, Detail: "The database says 1.33 and the Shoot runs 1.34.1."},
		{Kind: "cluster_with_several_shoots", Cluster: f.Find("100%_Größe").ID, Detail: "2 Shoots claim the cluster."},
		{Kind: "kubernetes_version_mismatch", Cluster: f.Find("staging").ID, Detail: "The database says 1.33 and the Shoot runs 1.32.9.", Resolved: true},
	}
	for i := range f.Findings {
		f.Findings[i].Detected = Ago(time.Duration(i*i+1) * time.Hour)
	}
}
