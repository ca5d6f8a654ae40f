// Package reconcile compares the garden's Shoots with the catalog's clusters.
// It is the only place that decides drift.
package reconcile

import (
	"fmt"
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
	Ours, Foreign []fleet.ShootFacts
	// Owners has the organization of each garden namespace that has one.
	Owners map[string]uuid.UUID
}

// Findings returns everything that is not seen to agree, since only what it leaves out is resolved.
// The clusters must have been read after the listing, so that each listed Shoot's cluster is among them.
func Findings(clusters []fleet.Cluster, listing Listing) []fleet.Disagreement {
	known := make(map[uuid.UUID]*fleet.Cluster, len(clusters))
	for i, cluster := range clusters {
		known[cluster.ID] = &clusters[i]
	}
	var findings []fleet.Disagreement
	for _, shoot := range listing.Ours {
		if finding, found := shootFinding(shoot, known, listing.At); found {
			finding.NamespaceOwner = fleet.OrNil(listing.Owners[shoot.Namespace])
			findings = append(findings, finding)
		}
	}
	// A Project that loses its label mends nothing.
	for _, shoot := range listing.Foreign {
		if finding, found := shootFinding(shoot, known, listing.At); found {
			finding.Certainty = fleet.Moot
			finding.Detail += " Its namespace is no longer one of ours."
			findings = append(findings, finding)
		}
	}

	claims := claimsOf(listing.Ours)
	foreignClaims := claimsOf(listing.Foreign)
	for _, cluster := range clusters {
		if !cluster.Live {
			continue
		}
		if finding, found := claimsFinding(cluster, claims[cluster.ID], foreignClaims[cluster.ID], listing.At); found {
			findings = append(findings, finding)
		}
		if finding, found := versionFinding(cluster, claims[cluster.ID], listing.At); found {
			findings = append(findings, finding)
		}
	}
	return findings
}

// claimsOf groups Shoots by the cluster that they claim.
func claimsOf(shoots []fleet.ShootFacts) map[uuid.UUID][]fleet.ShootFacts {
	claims := make(map[uuid.UUID][]fleet.ShootFacts, len(shoots))
	for _, shoot := range shoots {
		if id, valid := shoot.LabelledCluster(); valid {
			claims[id] = append(claims[id], shoot)
		}
	}
	return claims
}

func certaintyOf(excused bool) fleet.Certainty {
	if excused {
		return fleet.Unsure
	}
	return fleet.Sure
}

// newerThan reports whether the list may be too old to show what the cluster's row does, or the other way round.
func newerThan(listedAt time.Time, cluster fleet.Cluster, shoots ...fleet.ShootFacts) bool {
	return cluster.Changed.After(listedAt) || slices.ContainsFunc(shoots, func(shoot fleet.ShootFacts) bool { return shoot.Created.After(listedAt) })
}

func shootFinding(shoot fleet.ShootFacts, known map[uuid.UUID]*fleet.Cluster, listedAt time.Time) (fleet.Disagreement, bool) {
	id, valid := shoot.LabelledCluster()
	cluster := fleet.OrZero(known[id])
	exists := known[id] != nil
	finding := fleet.Disagreement{Subject: shoot.UID, ShootUID: shoot.UID, Certainty: certaintyOf(shoot.Created.After(listedAt))}
	switch {
	case shoot.ClusterLabel == nil:
		finding.Kind = fleet.ShootUnlabeled
		finding.Detail = fmt.Sprintf("Shoot %s has no %s label.", shoot, garden.ClusterIDLabel)
	case !valid:
		finding.Kind = fleet.ShootInvalidClusterID
		finding.Detail = fmt.Sprintf("Shoot %s has the cluster id %q, which is no UUID.", shoot, *shoot.ClusterLabel)
	case !exists:
		finding.Kind = fleet.ShootWithoutCluster
		finding.Detail = fmt.Sprintf("Shoot %s claims cluster %s, which the database has never had.", shoot, id)
	case !cluster.Live && !cluster.System:
		finding.Kind = fleet.ShootOfDeletedCluster
		finding.ClusterID = id.String()
		finding.Certainty = certaintyOf(newerThan(listedAt, cluster, shoot) || beingDeleted(cluster, shoot, listedAt))
		finding.Detail = fmt.Sprintf("The cluster is deleted, but Gardener is not deleting Shoot %s.", shoot)
		if shoot.Deleting() {
			finding.Detail = fmt.Sprintf("The cluster is deleted, and Gardener has been deleting Shoot %s since %s.",
				shoot, shoot.DeletionMark.UTC().Format("2006-01-02 15:04 MST"))
		}
		finding.Detail += syncNote(cluster)
	default:
		return fleet.Disagreement{}, false
	}
	return finding, true
}

func beingDeleted(cluster fleet.Cluster, shoot fleet.ShootFacts, listedAt time.Time) bool {
	syncPending := cluster.SyncEvent == "deleted" && (cluster.SyncStatus == "pending" || cluster.SyncStatus == "retrying")
	return syncPending || (shoot.Deleting() && listedAt.Sub(shoot.DeletionMark) < normalDeletion)
}

func synced(cluster fleet.Cluster) bool { return cluster.SyncStatus == "completed" }

func syncNote(cluster fleet.Cluster) string {
	if synced(cluster) || cluster.SyncStatus == "" {
		return ""
	}
	return " The status of the cluster's latest sync is " + cluster.SyncStatus + "."
}

// claimsFinding is about a live cluster that has not exactly one Shoot.
func claimsFinding(cluster fleet.Cluster, shoots, foreign []fleet.ShootFacts, listedAt time.Time) (fleet.Disagreement, bool) {
	finding := fleet.Disagreement{Subject: cluster.ID.String(), ClusterID: cluster.ID.String(), Kind: fleet.ClusterWithoutShoot}
	excused := newerThan(listedAt, cluster, shoots...)
	switch {
	case len(shoots) == 1:
		return fleet.Disagreement{}, false
	case len(shoots) > 1:
		names := make([]string, len(shoots))
		for i, shoot := range shoots {
			names[i] = shoot.String()
		}
		slices.Sort(names)
		finding.Kind = fleet.ClusterWithSeveralShoots
		finding.Detail = fmt.Sprintf("%d Shoots claim the cluster: %s.", len(names), strings.Join(names, ", "))
	case len(foreign) > 0:
		excused = excused || !synced(cluster) || listedAt.Sub(foreign[0].Created) < namespaceLag
		finding.Detail = fmt.Sprintf("Only Shoot %s, outside our garden namespaces, carries the cluster's id.", foreign[0]) + syncNote(cluster)
	case synced(cluster):
		finding.Detail = "The cluster's latest sync is completed, but no Shoot carries its id."
	default:
		excused = true
		finding.Detail = "No Shoot carries the cluster's id." + syncNote(cluster)
	}
	finding.Certainty = certaintyOf(excused)
	return finding, true
}
