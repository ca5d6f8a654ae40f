package reconcile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// versionFinding is about a live cluster whose minor version is not seen to be its Shoot's.
func versionFinding(cluster fleet.Cluster, shoots []fleet.ShootFacts, listedAt time.Time) (fleet.Disagreement, bool) {
	finding := fleet.Disagreement{Kind: fleet.VersionMismatch, Subject: cluster.ID.String(), ClusterID: cluster.ID.String(), Certainty: fleet.Unjudged}
	if len(shoots) != 1 {
		finding.Certainty = fleet.Moot
		finding.Detail = fmt.Sprintf("The versions cannot be compared now, because %d Shoots claim the cluster.", len(shoots))
		return finding, true
	}
	shoot := shoots[0]
	requested := fleet.OrZero(cluster.RequestedVersion)
	finding.ShootUID = shoot.UID
	wanted := minorOf(requested)
	running := minorOf(shoot.KubernetesVersion)
	var verdict string
	switch order := slices.Compare(running, wanted); {
	case shoot.Undecodable != "" && order != 0:
		finding.Detail = "The versions cannot be compared, because " + shoot.Undecodable
		return finding, true
	case wanted == nil || running == nil:
		finding.Detail = fmt.Sprintf("The database says Kubernetes %q, and Shoot %s runs %q. These cannot be compared.", requested, shoot, shoot.KubernetesVersion)
		return finding, true
	case order == 0:
		return fleet.Disagreement{}, false
	case order < 0:
		verdict = "The Shoot is behind: the upgrade has not reached it."
	default:
		verdict = "The Shoot is ahead: Gardener may have forced an upgrade."
	}
	finding.Detail = fmt.Sprintf("The database says Kubernetes %s, and Shoot %s runs %s. %s%s", requested, shoot, shoot.KubernetesVersion, verdict, syncNote(cluster))
	// A Shoot is updating during every routine reconciliation too.
	finding.Certainty = certaintyOf(!synced(cluster) || !cluster.Ready || cluster.Updating || shoot.Operation().Unfinished() || newerThan(listedAt, cluster, shoot))
	return finding, true
}

var majorMinor = regexp.MustCompile(`^\s*[vV]?(\d+)\.(\d+)`)

// minorOf returns a version's first two numbers, or nil if it cannot be read.
func minorOf(version string) []int {
	match := majorMinor.FindStringSubmatch(version)
	if match == nil {
		return nil
	}
	// Too many digits give the largest number, which still compares as it should.
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return []int{major, minor}
}
