// Package reconcile compares the garden's Shoots with the database's clusters.
// It is the only place that decides drift.
package reconcile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// Kind is a way in which the two disagree. The values are those of the column kind.
type Kind string

// The kinds of drift.
const (
	ShootWithoutCluster      Kind = "shoot_without_cluster"
	ShootOfDeletedCluster    Kind = "shoot_of_deleted_cluster"
	ClusterWithoutShoot      Kind = "cluster_without_shoot"
	VersionMismatch          Kind = "kubernetes_version_mismatch"
	ShootInvalidClusterID    Kind = "shoot_invalid_cluster_id"
	ClusterWithSeveralShoots Kind = "cluster_with_several_shoots"
	ShootUnlabeled           Kind = "shoot_unlabeled"
)

// normalDeletion is how long Gardener may take to delete a Shoot.
const normalDeletion = time.Hour

// namespaceLag is how far the watch that knows our namespaces may be behind a new Project.
const namespaceLag = 10 * time.Minute

// Cluster is a row of tenant.clusters, live or deleted.
type Cluster struct {
	ID      uuid.UUID
	Version string
	Ready   bool
	// Updating is the row's shoot_updating.
	Updating bool
	// System clusters belong to no tenant, and are never part of a finding.
	System bool
	// Deleted is true if the cluster or its organization is.
	Deleted bool
	// SyncEvent and SyncStatus describe the latest sync, if there is one.
	SyncEvent, SyncStatus string
	// Changed is the latest of its creation, its deletion and its latest sync's times.
	Changed time.Time
}

// Finding is one disagreement.
type Finding struct {
	Kind Kind
	// Subject is the Shoot's UID for the kinds about a Shoot, else the cluster's id.
	Subject string
	// ClusterID and ShootUID are "" where there is none, or more than one.
	ClusterID, ShootUID string
	Detail              string
	// Unsure marks what may be an artefact of timing. It keeps an open finding
	// open, so that one does not flap, and opens none.
	Unsure bool
}

// Listing is a complete list of the garden's Shoots, which began At.
type Listing struct {
	At time.Time
	// Ours are in our garden namespaces. Foreign ones stand for no cluster.
	Ours, Foreign []garden.Shoot
}

// Findings returns every disagreement. The clusters must have been read after
// the listing, so that each listed Shoot's cluster is among them.
func Findings(clusters []Cluster, listing Listing) []Finding {
	known := make(map[uuid.UUID]Cluster, len(clusters))
	for _, cluster := range clusters {
		known[cluster.ID] = cluster
	}
	var findings []Finding
	for _, shoot := range listing.Ours {
		if finding, found := shootFinding(shoot, known, listing.At); found {
			findings = append(findings, finding)
		}
	}

	claims, foreignClaims := Claims(listing.Ours), Claims(listing.Foreign)
	for _, cluster := range clusters {
		if finding, found := clusterFinding(cluster, claims[cluster.ID], listing.At); found {
			finding.Unsure = finding.Unsure || cluster.Changed.After(listing.At)
			if foreign := foreignClaims[cluster.ID]; finding.Kind == ClusterWithoutShoot && len(foreign) > 0 {
				finding.Detail = fmt.Sprintf("The cluster's latest sync is completed, but only Shoot %s, outside our garden namespaces, carries its id.", foreign[0])
				finding.Unsure = finding.Unsure || listing.At.Sub(foreign[0].Created) < namespaceLag
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// Claims groups Shoots by the cluster that they claim.
func Claims(shoots []garden.Shoot) map[uuid.UUID][]garden.Shoot {
	claims := make(map[uuid.UUID][]garden.Shoot, len(shoots))
	for _, shoot := range shoots {
		if id, valid := shoot.ClusterID(); valid {
			claims[id] = append(claims[id], shoot)
		}
	}
	return claims
}

func shootFinding(shoot garden.Shoot, known map[uuid.UUID]Cluster, listedAt time.Time) (Finding, bool) {
	finding := Finding{Subject: shoot.UID, ShootUID: shoot.UID, Unsure: shoot.Created.After(listedAt)}
	id, valid := shoot.ClusterID()
	cluster, exists := known[id]
	switch {
	case !shoot.Labelled:
		finding.Kind, finding.Detail = ShootUnlabeled, fmt.Sprintf("Shoot %s has no %s label.", shoot, garden.ClusterIDLabel)
	case !valid:
		finding.Kind, finding.Detail = ShootInvalidClusterID, fmt.Sprintf("Shoot %s has the cluster id %q, which is no UUID.", shoot, shoot.ClusterLabel)
	case !exists:
		finding.Kind, finding.Detail = ShootWithoutCluster, fmt.Sprintf("Shoot %s claims cluster %s, which the database has never had.", shoot, id)
	case cluster.Deleted && !cluster.System && !beingDeleted(cluster, shoot, listedAt):
		finding.Kind, finding.ClusterID = ShootOfDeletedCluster, id.String()
		finding.Unsure = finding.Unsure || cluster.Changed.After(listedAt)
		finding.Detail = fmt.Sprintf("The cluster is deleted, but Gardener is not deleting Shoot %s.", shoot)
		if !shoot.Deleting.IsZero() {
			finding.Detail = fmt.Sprintf("The cluster is deleted, and Gardener has been deleting Shoot %s since %s.",
				shoot, shoot.Deleting.UTC().Format("2006-01-02 15:04 MST"))
		}
	default:
		return Finding{}, false
	}
	return finding, true
}

func beingDeleted(cluster Cluster, shoot garden.Shoot, listedAt time.Time) bool {
	syncPending := cluster.SyncEvent == "deleted" && (cluster.SyncStatus == "pending" || cluster.SyncStatus == "retrying")
	return syncPending || (!shoot.Deleting.IsZero() && listedAt.Sub(shoot.Deleting) < normalDeletion)
}

func clusterFinding(cluster Cluster, shoots []garden.Shoot, listedAt time.Time) (Finding, bool) {
	finding := Finding{Subject: cluster.ID.String(), ClusterID: cluster.ID.String()}
	finding.Unsure = slices.ContainsFunc(shoots, func(shoot garden.Shoot) bool { return shoot.Created.After(listedAt) })
	synced := cluster.SyncStatus == "completed"
	switch {
	case cluster.Deleted || cluster.System:
		return Finding{}, false
	case len(shoots) > 1:
		names := make([]string, len(shoots))
		for i, shoot := range shoots {
			names[i] = shoot.String()
		}
		slices.Sort(names)
		finding.Kind, finding.Detail = ClusterWithSeveralShoots, fmt.Sprintf("%d Shoots claim the cluster: %s.", len(names), strings.Join(names, ", "))
	case len(shoots) == 0 && synced:
		finding.Kind, finding.Detail = ClusterWithoutShoot, "The cluster's latest sync is completed, but no Shoot carries its id."
	case len(shoots) == 1 && synced && cluster.Ready && !cluster.Updating && minorsDiffer(cluster.Version, shoots[0].KubernetesVersion):
		finding.Kind, finding.ShootUID = VersionMismatch, shoots[0].UID
		finding.Detail = fmt.Sprintf("The database says Kubernetes %s, and Shoot %s runs %s.", cluster.Version, shoots[0], shoots[0].KubernetesVersion)
		finding.Unsure = finding.Unsure || shoots[0].Updating // true during every routine reconciliation too
	default:
		return Finding{}, false
	}
	return finding, true
}

var majorMinor = regexp.MustCompile(`^\s*[vV]?(\d+\.\d+)`)

// minorsDiffer is false if either version cannot be read: unknown is not different.
func minorsDiffer(a, b string) bool {
	first, second := majorMinor.FindStringSubmatch(a), majorMinor.FindStringSubmatch(b)
	return first != nil && second != nil && first[1] != second[1]
}
