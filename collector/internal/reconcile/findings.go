// Package reconcile compares the garden's Shoots with the catalog's clusters.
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
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// normalDeletion is how long Gardener may take to delete a Shoot.
const normalDeletion = time.Hour

// namespaceLag is how far the watch that knows our namespaces may be behind a new Project.
const namespaceLag = 10 * time.Minute

// Listing is a complete list of the garden's Shoots, which began At.
type Listing struct {
	At time.Time
	// Ours are in our garden namespaces. Foreign ones stand for no cluster.
	Ours, Foreign []garden.Shoot
}

// Findings returns every disagreement. The clusters must have been read after
// the listing, so that each listed Shoot's cluster is among them.
func Findings(clusters []fleet.Cluster, listing Listing) []fleet.Disagreement {
	known := make(map[uuid.UUID]fleet.Cluster, len(clusters))
	for _, cluster := range clusters {
		known[cluster.ID] = cluster
	}
	var findings []fleet.Disagreement
	for _, shoot := range listing.Ours {
		if finding, found := shootFinding(shoot, known, listing.At); found {
			findings = append(findings, finding)
		}
	}

	claims, foreignClaims := claimsOf(listing.Ours), claimsOf(listing.Foreign)
	for _, cluster := range clusters {
		if finding, found := clusterFinding(cluster, claims[cluster.ID], listing.At); found {
			finding.Unsure = finding.Unsure || cluster.Changed.After(listing.At)
			if foreign := foreignClaims[cluster.ID]; finding.Kind == fleet.ClusterWithoutShoot && len(foreign) > 0 {
				finding.Detail = fmt.Sprintf("The cluster's latest sync is completed, but only Shoot %s, outside our garden namespaces, carries its id.", foreign[0])
				finding.Unsure = finding.Unsure || listing.At.Sub(foreign[0].Created) < namespaceLag
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// claimsOf groups Shoots by the cluster that they claim.
func claimsOf(shoots []garden.Shoot) map[uuid.UUID][]garden.Shoot {
	claims := make(map[uuid.UUID][]garden.Shoot, len(shoots))
	for _, shoot := range shoots {
		if id, valid := shoot.ClusterID(); valid {
			claims[id] = append(claims[id], shoot)
		}
	}
	return claims
}

func shootFinding(shoot garden.Shoot, known map[uuid.UUID]fleet.Cluster, listedAt time.Time) (fleet.Disagreement, bool) {
	finding := fleet.Disagreement{Subject: shoot.UID, ShootUID: shoot.UID, Unsure: shoot.Created.After(listedAt)}
	id, valid := shoot.ClusterID()
	cluster, exists := known[id]
	switch {
	case !shoot.Labelled:
		finding.Kind, finding.Detail = fleet.ShootUnlabeled, fmt.Sprintf("Shoot %s has no %s label.", shoot, garden.ClusterIDLabel)
	case !valid:
		finding.Kind, finding.Detail = fleet.ShootInvalidClusterID, fmt.Sprintf("Shoot %s has the cluster id %q, which is no UUID.", shoot, shoot.ClusterLabel)
	case !exists:
		finding.Kind, finding.Detail = fleet.ShootWithoutCluster, fmt.Sprintf("Shoot %s claims cluster %s, which the database has never had.", shoot, id)
	case !cluster.Live && !cluster.System && !beingDeleted(cluster, shoot, listedAt):
		finding.Kind, finding.ClusterID = fleet.ShootOfDeletedCluster, id.String()
		finding.Unsure = finding.Unsure || cluster.Changed.After(listedAt)
		finding.Detail = fmt.Sprintf("The cluster is deleted, but Gardener is not deleting Shoot %s.", shoot)
		if !shoot.Deleting.IsZero() {
			finding.Detail = fmt.Sprintf("The cluster is deleted, and Gardener has been deleting Shoot %s since %s.",
				shoot, shoot.Deleting.UTC().Format("2006-01-02 15:04 MST"))
		}
	default:
		return fleet.Disagreement{}, false
	}
	return finding, true
}

func beingDeleted(cluster fleet.Cluster, shoot garden.Shoot, listedAt time.Time) bool {
	syncPending := cluster.SyncEvent == "deleted" && (cluster.SyncStatus == "pending" || cluster.SyncStatus == "retrying")
	return syncPending || (!shoot.Deleting.IsZero() && listedAt.Sub(shoot.Deleting) < normalDeletion)
}

func clusterFinding(cluster fleet.Cluster, shoots []garden.Shoot, listedAt time.Time) (fleet.Disagreement, bool) {
	finding := fleet.Disagreement{Subject: cluster.ID.String(), ClusterID: cluster.ID.String()}
	finding.Unsure = slices.ContainsFunc(shoots, func(shoot garden.Shoot) bool { return shoot.Created.After(listedAt) })
	synced, requested := cluster.SyncStatus == "completed", fleet.OrZero(cluster.RequestedVersion)
	switch {
	case !cluster.Live:
		return fleet.Disagreement{}, false
	case len(shoots) > 1:
		names := make([]string, len(shoots))
		for i, shoot := range shoots {
			names[i] = shoot.String()
		}
		slices.Sort(names)
		finding.Kind, finding.Detail = fleet.ClusterWithSeveralShoots, fmt.Sprintf("%d Shoots claim the cluster: %s.", len(names), strings.Join(names, ", "))
	case len(shoots) == 0 && synced:
		finding.Kind, finding.Detail = fleet.ClusterWithoutShoot, "The cluster's latest sync is completed, but no Shoot carries its id."
	case len(shoots) == 1 && synced && cluster.Ready && !cluster.Updating && minorsDiffer(requested, shoots[0].KubernetesVersion):
		finding.Kind, finding.ShootUID = fleet.VersionMismatch, shoots[0].UID
		finding.Detail = fmt.Sprintf("The database says Kubernetes %s, and Shoot %s runs %s.", requested, shoots[0], shoots[0].KubernetesVersion)
		finding.Unsure = finding.Unsure || shoots[0].Updating // true during every routine reconciliation too
	default:
		return fleet.Disagreement{}, false
	}
	return finding, true
}

var majorMinor = regexp.MustCompile(`^\s*[vV]?(\d+\.\d+)`)

// minorsDiffer is false if either version cannot be read: unknown is not different.
func minorsDiffer(a, b string) bool {
	first, second := majorMinor.FindStringSubmatch(a), majorMinor.FindStringSubmatch(b)
	return first != nil && second != nil && first[1] != second[1]
}
