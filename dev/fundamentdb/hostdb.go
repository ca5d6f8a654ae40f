// Package fundamentdb writes the rows that Fundament would write, for tests, the
// demo and the benchmarks. It needs an administrator's connection.
package fundamentdb

import (
	"time"

	"github.com/google/uuid"
)

// Organization is a tenant with everything under it. Insert fills in the zero
// ids here and below, and the other defaults that are noted.
type Organization struct {
	ID          uuid.UUID
	Name, Alias string
	Listed      bool
	Deleted     bool
	Clusters    []*Cluster
	Members     []Member
}

// Cluster is a row of tenant.clusters with its children.
type Cluster struct {
	ID      uuid.UUID
	Name    string
	Region  string // default "eu-west"
	Version string // default "1.33"
	// Status is shoot_status: "ready" by default, NULL for NoStatus.
	Status, StatusMessage string
	// These three are written only when set, because older hosts lack the columns.
	StatusSince time.Time
	Health      string
	Updating    bool
	Created     time.Time // default a day ago
	Deleted     bool
	Pools       []*Pool
	Projects    []*Project
	// Syncs are the cluster's outbox rows, oldest first.
	Syncs  []Sync
	Events []Event
}

// NoStatus stands for a NULL shoot_status.
const NoStatus = "(null)"

// Pool is a row of tenant.node_pools.
type Pool struct {
	ID          uuid.UUID
	Name        string
	MachineType string // default "m5.xlarge"
	Min, Max    int
	// Syncs are the pool's outbox rows, oldest first. They need a host whose outbox has node_pool_id.
	Syncs   []Sync
	Deleted bool
}

// Project is a row of tenant.projects with its children.
type Project struct {
	ID          uuid.UUID
	Name, Alias string
	Deleted     bool
	Namespaces  []*Namespace
	Members     []Member
}

// Namespace is a row of tenant.namespaces.
type Namespace struct {
	ID      uuid.UUID
	Name    string
	Deleted bool
}

// Member is a user in an organization or a project. The user's row is created if need be.
type Member struct {
	User uuid.UUID
	// Role is "admin" or "viewer".
	Role string
	// Status applies in organizations; default "accepted".
	Status  string
	Deleted bool
}

// Sync is a row of tenant.cluster_outbox.
type Sync struct {
	Event, Status, Info string
	Retries             int
	// At is when it was created and, unless pending, processed. By default the
	// syncs follow the cluster's creation a second apart.
	At time.Time
}

// Event is a row of tenant.cluster_events.
type Event struct {
	Type string
	At   time.Time
	// Message is dropped on the tables that we create on an empty database, which lack the column.
	Message string
}
