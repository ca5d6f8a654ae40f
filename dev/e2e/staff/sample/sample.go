// Package sample writes fleets as the collector would have left them, for the
// tests and the benchmark of the staff view.
package sample

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
)

// Fleet is a set of rows. Fill it, then call Insert.
type Fleet struct {
	Organizations []*fundamentdb.Organization
	Shoots        []*Shoot
	Snapshots     []*Snapshot
	Findings      []Finding
	Heartbeats    []Heartbeat
}

// Shoot is a row of gardener_shoots. Zero values are NULL where the column allows it.
type Shoot struct {
	UID, Name            string
	Cluster              uuid.UUID
	Version, Seed        string
	Contested, Deleted   bool
	Hibernated           bool
	Creating, Testing    bool
	Healthy              *bool
	Woke, UnhealthySince time.Time
}

// Snapshot is a row of cluster_snapshots. Its nodes are spread over the cluster's
// pools and, from an exact source, its pods over the namespaces. Without
// Observed it has no numbers, and without Source no pods.
type Snapshot struct {
	Observed              time.Time
	Nodes, NotReady, Pods int
	Source, SourceReason  string
	ErrorKind, Error      string
	FailingSince          time.Time

	cluster *fundamentdb.Cluster
}

// What each node offers.
const (
	NodeMillicores = 7910
	NodeMebibytes  = 30500
	NodePods       = 110
)

// Finding is a row of drift_findings.
type Finding struct {
	Kind, Detail string
	Cluster      uuid.UUID
	ShootUID     string
	// Owner is the organization whose garden namespace holds the Shoot.
	Owner    uuid.UUID
	Detected time.Time
	Resolved bool
}

// Heartbeat is a row of worker_heartbeats.
type Heartbeat struct {
	Name     string
	Beat     time.Time
	Interval time.Duration
	Mock     bool
}

// Ago returns the instant that lies d in the past.
func Ago(d time.Duration) time.Time { return time.Now().Add(-d) }

// Beating returns all heartbeats, with an allowance that outlasts any test: three hours.
func Beating() []Heartbeat {
	return []Heartbeat{
		{Name: "catalog", Beat: Ago(5 * time.Second), Interval: time.Hour},
		{Name: "inventory", Beat: Ago(time.Minute), Interval: time.Hour},
		{Name: "reconcile", Beat: Ago(2 * time.Minute), Interval: time.Hour},
	}
}

// Organization adds an organization.
func (f *Fleet) Organization(name, alias string) *fundamentdb.Organization {
	organization := &fundamentdb.Organization{ID: uuid.New(), Name: name, Alias: alias}
	f.Organizations = append(f.Organizations, organization)
	return organization
}

// Cluster adds a cluster, with its Shoot and snapshot unless they are nil.
func (f *Fleet) Cluster(organization *fundamentdb.Organization, cluster *fundamentdb.Cluster, shoot *Shoot, snapshot *Snapshot) *fundamentdb.Cluster {
	cluster.ID = cmp.Or(cluster.ID, uuid.New())
	organization.Clusters = append(organization.Clusters, cluster)
	if shoot != nil {
		shoot.Cluster = cluster.ID
		f.Shoot(shoot)
	}
	if snapshot != nil {
		snapshot.cluster = cluster
		f.Snapshots = append(f.Snapshots, snapshot)
	}
	return cluster
}

// Shoot adds a Shoot, and fills in its uid, name and version if they are empty.
func (f *Fleet) Shoot(shoot *Shoot) *Shoot {
	shoot.UID = cmp.Or(shoot.UID, uuid.NewString())
	shoot.Name = cmp.Or(shoot.Name, "shoot-"+shoot.UID[:6])
	shoot.Version = cmp.Or(shoot.Version, "1.33.5")
	f.Shoots = append(f.Shoots, shoot)
	return shoot
}

// Find returns the first cluster with the name, or nil.
func (f *Fleet) Find(name string) *fundamentdb.Cluster {
	for _, organization := range f.Organizations {
		for _, cluster := range organization.Clusters {
			if cluster.Name == name {
				return cluster
			}
		}
	}
	return nil
}

// Project returns a project with the namespaces.
func Project(name string, namespaces ...string) *fundamentdb.Project {
	project := &fundamentdb.Project{Name: name}
	for _, namespace := range namespaces {
		project.Namespaces = append(project.Namespaces, &fundamentdb.Namespace{Name: namespace})
	}
	return project
}
