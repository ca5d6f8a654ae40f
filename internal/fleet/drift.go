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
	VersionMismatch:          {"Version mismatch", "Raise the lower of the two: sync the cluster again for the Shoot's, or edit the cluster for the database's."},
	ShootInvalidClusterID:    {"Invalid cluster id", "Correct the Shoot's fundament.io/cluster-id label."},
	ClusterWithSeveralShoots: {"Several Shoots", "The cluster is not collected until only one Shoot carries its id."},
	ShootUnlabeled:           {"Unlabeled Shoot", "Give it the fundament.io/cluster-id label, or move it out of the organization's project."},
}

// DriftKinds returns them all, in alphabetical order.
func DriftKinds() []DriftKind { return slices.Sorted(maps.Keys(drift)) }

// Explain says what to do about a finding of the kind.
func (k DriftKind) Explain() Explanation { return cmp.Or(drift[k], Explanation{Name: string(k)}) }

// SuddenLoss reports whether a list that lacks so many of the known Shoots or clusters must be confirmed
// by a second one. The minimum keeps the deletion of one or two from holding up a small fleet.
func SuddenLoss(lost, known int64) bool { return lost >= 3 && 2*lost > known }

// Certainty says what a pass may make of a disagreement. Each keeps an open finding open.
type Certainty int

const (
	// Sure opens a finding too.
	Sure Certainty = iota
	// Unsure is a difference that may be an artefact of timing, or of work under way.
	Unsure
	// Unjudged means that the two sides could not be compared.
	Unjudged
	// Moot is no concern by itself: the Shoot is not ours, or another disagreement covers it.
	Moot
)

// Disagreement is what one pass of reconcile sees.
type Disagreement struct {
	Kind DriftKind
	// Subject is the Shoot's UID for the kinds about a Shoot, else the cluster's id.
	Subject string
	// ClusterID and ShootUID are "" where there is none, or more than one.
	ClusterID, ShootUID string
	// NamespaceOwner is set for the kinds about a Shoot, if its garden namespace is an organization's.
	NamespaceOwner *uuid.UUID
	Detail         string
	Certainty      Certainty
}

// UnjudgedDifference is an Unsure or Unjudged disagreement that has no open finding.
type UnjudgedDifference struct {
	// These are nil unless the catalog has the cluster.
	ClusterID   *uuid.UUID
	ClusterName *string
	// OrganizationName is nil if it is nobody's.
	OrganizationName *string
	Detail           string
}

// Finding is a disagreement over time, with the names of what it concerns.
type Finding struct {
	ID                          uuid.UUID
	Kind                        DriftKind
	Detail                      string
	FirstDetected, LastDetected time.Time
	Resolved                    *time.Time

	// These are nil unless the catalog has the cluster.
	ClusterID   *uuid.UUID
	ClusterName *string
	// The organization is the one whose garden namespace holds a stray Shoot, or else the cluster's.
	OrganizationID   *uuid.UUID
	OrganizationName *string
	// Owned means that the organization is live. Any other finding is nobody's.
	Owned bool
	// These are nil unless it concerns exactly one Shoot.
	ShootName, ShootNamespace *string
}
