package fleet

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
)

// DriftKind is a way in which the catalog and the garden disagree.
type DriftKind string

// The kinds, spelled as in the database.
const (
	ShootWithoutCluster      DriftKind = "shoot_without_cluster"
	ShootOfDeletedCluster    DriftKind = "shoot_of_deleted_cluster"
	ClusterWithoutShoot      DriftKind = "cluster_without_shoot"
	VersionMismatch          DriftKind = "kubernetes_version_mismatch"
	ShootInvalidClusterID    DriftKind = "shoot_invalid_cluster_id"
	ClusterWithSeveralShoots DriftKind = "cluster_with_several_shoots"
	ShootUnlabeled           DriftKind = "shoot_unlabeled"
)

var drift = map[DriftKind]Explanation{
	ShootWithoutCluster:      {"Shoot without cluster", "Find out who created it, and delete it if nobody needs it."},
	ShootOfDeletedCluster:    {"Shoot of deleted cluster", "Its deletion never started or is stuck. Read the Shoot's last operation."},
	ClusterWithoutShoot:      {"Cluster without Shoot", "Check whether the Shoot was deleted or lost its label, then sync the cluster again."},
	VersionMismatch:          {"Version mismatch", "Gardener may have forced an upgrade. Bring the cluster's version in line."},
	ShootInvalidClusterID:    {"Invalid cluster id", "Correct the Shoot's fundament.io/cluster-id label."},
	ClusterWithSeveralShoots: {"Several Shoots", "The cluster is not collected until only one Shoot carries its id."},
	ShootUnlabeled:           {"Unlabeled Shoot", "Give it the fundament.io/cluster-id label, or move it out of the organization's project."},
}

// DriftKinds returns them all, in alphabetical order.
func DriftKinds() []DriftKind { return slices.Sorted(maps.Keys(drift)) }

// Explain says what to do about a finding of the kind.
func (k DriftKind) Explain() Explanation { return cmp.Or(drift[k], Explanation{Name: string(k)}) }

// Disagreement is what one pass of reconcile sees.
type Disagreement struct {
	Kind DriftKind
	// Subject is the Shoot's UID for the kinds about a Shoot, else the cluster's id.
	Subject string
	// ClusterID and ShootUID are "" where there is none, or more than one.
	ClusterID, ShootUID string
	Detail              string
	// Unsure marks what may be an artefact of timing. It keeps an open finding
	// open, so that one does not flap, and opens none.
	Unsure bool
}

// Finding is a disagreement over time, with the names of what it concerns.
type Finding struct {
	ID                          uuid.UUID
	Kind                        DriftKind
	Detail                      string
	FirstDetected, LastDetected time.Time
	Resolved                    *time.Time

	// These are nil unless the catalog has the cluster.
	ClusterID        *uuid.UUID
	ClusterName      *string
	OrganizationID   *uuid.UUID
	OrganizationName *string
	OrganizationLive bool
	// These are nil unless it concerns exactly one Shoot.
	ShootName, ShootNamespace *string
}
