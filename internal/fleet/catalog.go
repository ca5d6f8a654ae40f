package fleet

import (
	"time"

	"github.com/google/uuid"
)

// Organization is a tenant.
type Organization struct {
	ID             uuid.UUID
	Name, Alias    string
	ListedPublicly bool
	// System marks the platform's own organization, which staff never see.
	System  bool
	Created time.Time
	Deleted *time.Time
}

// Live reports whether the organization is in lists and totals.
func (o Organization) Live() bool { return o.Deleted == nil && !o.System }

// Cluster is a cluster as its source describes it.
type Cluster struct {
	ID, OrganizationID uuid.UUID
	Name               string
	// These are the Shoot's where the source does not record them, and nil if neither is known.
	Region, RequestedVersion *string
	// System is its organization's. Live means that this and its organization are.
	System, Live bool
	Created      time.Time
	Deleted      *time.Time

	Status        Status
	StatusMessage *string
	// NeedsAttentionSince is nil if it needs none, or if the start is unknown.
	NeedsAttentionSince *time.Time

	Trouble
	// Muted is as in Report, also without a cause.
	Muted bool
	// Reported goes into the Trouble, and is not stored.
	Reported Reported
	// SyncError is set if Fundament's latest sync of it, or of one of its pools, has failed.
	SyncError *string

	// These are nil unless exactly one Shoot claims the cluster.
	ShootUID, ShootVersion, Seed *string

	Coverage
	Rollout
	// Revision changes whenever the cluster's Contents do.
	Revision int64
}

// NeedsAttention reports whether an operator should look at the cluster.
func (c Cluster) NeedsAttention() bool { return c.Cause != "" }

// Coverage says what part a cluster has in collection and in the totals.
type Coverage struct {
	// Scheduled clusters get a turn in each round.
	Scheduled bool
	// Counted clusters are scheduled and awake. Only they belong in a total.
	Counted bool
	// Unaccounted clusters are not counted, and may have nodes all the same. A total that lacks one is a lower bound.
	Unaccounted bool
	// Monitored is false where Gardener runs no Prometheus. Such a cluster is unmeasured, but neither failing nor stale.
	Monitored bool
	// UpSince is when it last turned ready or woke. No snapshot is missed from before that.
	UpSince time.Time
}

// Measured reports whether the cluster's snapshot is kept up to date.
func (c Coverage) Measured() bool { return c.Counted && c.Monitored }

// NotMonitored reports whether the cluster belongs in the totals, and cannot be measured.
func (c Coverage) NotMonitored() bool { return c.Counted && !c.Monitored }

// Cover decides the coverage of a live cluster, from what its source says and the Shoots that claim it.
func Cover(ready bool, readySince time.Time, shoots []*Shoot) Coverage {
	c := Coverage{Scheduled: ready, Monitored: true, UpSince: readySince}
	for _, shoot := range shoots {
		c.Scheduled = c.Scheduled || (shoot.Awake() && !shoot.neverCreated())
	}
	c.Counted = c.Scheduled
	if shoot, found := Sole(shoots); found {
		c.Counted = c.Scheduled && shoot.Awake()
		c.Monitored = !shoot.Unmonitored
		if woke := OrZero(shoot.Woke); woke.After(readySince) {
			c.UpSince = woke
		}
	}
	return c
}

// CoverShoot is Cover for a cluster that is its own Shoot.
func CoverShoot(shoot Shoot) Coverage {
	return Cover(!shoot.neverCreated(), shoot.Created, []*Shoot{&shoot})
}

// mayHideNodes needs the cluster's Trouble. Gardener starts the machines long before it calls a Shoot created, and its Prometheus after them.
// Only a young creation that goes well is left out: it is counted within minutes.
func (c Cluster) mayHideNodes(shoot Shoot, now time.Time) bool {
	begun := shoot.neverCreated() && len(shoot.Workers) > 0 && (shoot.Seed != "" || shoot.SelfHosted)
	goesWell := !c.NeedsAttention() && !shoot.Abandoned && now.Sub(shoot.Created) < StalledAfter
	return c.Live && !c.Counted && (c.Status == Lost || (begun && !goesWell))
}

// Rollout says how far the source has brought a cluster into Gardener, which drift takes into account.
type Rollout struct {
	Ready, Updating bool
	// SyncEvent and SyncStatus describe the cluster's own latest sync, and are empty if it has none.
	SyncEvent, SyncStatus string
	// Changed is the latest of its creation, its deletion, its organization's, and that sync's times.
	Changed time.Time
}

// Contents is what is live in one cluster.
type Contents struct {
	Pools      []Pool
	Projects   []Project
	Namespaces []Namespace
	// NamespaceProject is set if the source has no record of the namespaces. They
	// are then those that the shoot's answer names, and belong to this project.
	NamespaceProject *uuid.UUID
	// Revision is as in Cluster.
	Revision int64
}

// Pool is a node pool.
type Pool struct {
	ID   uuid.UUID
	Name string
	// Worker is its name in the Shoot and on its nodes.
	Worker                     string
	MachineType                *string
	AutoscaleMin, AutoscaleMax int32
	// Only a newer Fundament has these. Status is progressing, waiting, error or ready.
	Status, StatusMessage string
}

// Project is a group of namespaces.
type Project struct {
	ID          uuid.UUID
	Name, Alias string
}

// Namespace is a project's namespace.
type Namespace struct {
	ID, ProjectID uuid.UUID
	Name          string
	// It may be on the cluster under either of these. The second is empty if there is only one.
	NameOnCluster, HashedName string
	// Ambiguous means that one of those fits another namespace too, so that their pods cannot be told apart.
	Ambiguous bool
	// Summed, if not 0, is how many namespaces this one row stands for.
	Summed int32
}

// Size counts a cluster's contents.
type Size struct {
	NodePools, Projects int32
	// Namespaces is nil if only the shoot could tell, and has not.
	Namespaces                 *int32
	AutoscaleMin, AutoscaleMax int64
}

// Size counts the contents.
func (c Contents) Size() Size {
	size := Size{NodePools: int32(len(c.Pools)), Projects: int32(len(c.Projects))}
	if c.NamespaceProject == nil {
		size.Namespaces = new(int32(len(c.Namespaces)))
	}
	for _, pool := range c.Pools {
		size.AutoscaleMin += int64(pool.AutoscaleMin)
		size.AutoscaleMax += int64(pool.AutoscaleMax)
	}
	return size
}

// ProjectNames returns the projects' names by their ids.
func (c Contents) ProjectNames() map[uuid.UUID]string {
	names := make(map[uuid.UUID]string, len(c.Projects))
	for _, project := range c.Projects {
		names[project.ID] = project.Name
	}
	return names
}

// The reasons why a cluster has no turn, or no answer.
const (
	WhyNotCounted   = "numbers are collected only once the Shoot has been created, and while it is awake."
	WhyNotMonitored = "Not monitored: its Shoot's purpose is testing, for which Gardener runs no Prometheus."
	WhySelfHosted   = "Not monitored: its Shoot is self-hosted, and Gardener runs no Prometheus for such a one."
	WhyHalfCreated  = "Unknown: its Shoot is only half created, and may have nodes all the same."
	WhyLost         = "Unknown: its Shoot is lost, and its nodes may still run."
)
