package gardener

import (
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

const maxMessageLength = 500

// moves are the operations that take a control plane to another seed.
var moves = []v1beta1.LastOperationType{v1beta1.LastOperationTypeMigrate, v1beta1.LastOperationTypeRestore, v1beta1.LastOperationTypeLiveMigrate}

// clusterOf decides all that the catalog says of a Shoot. stored is what the last sync kept of it, if anything.
func clusterOf(id uuid.UUID, shoot garden.Shoot, stored []fleet.Shoot, now time.Time) fleet.Cluster {
	if shoot.Undecodable != "" {
		return undecodable(id, shoot)
	}
	before, known := fleet.Sole(stored)
	deleting := !shoot.Deleting.IsZero()
	// The operation Delete hides that a creation never succeeded.
	shoot.Creating = shoot.Creating || (deleting && before.Creating)
	kept := shootOf(id, shoot)
	if kept.Woke = before.Woke; known && !before.Awake() && kept.Awake() {
		kept.Woke = &now
	}
	// A Shoot does not say what its reconcile is for, so an upgrade shows only to those who saw the version change.
	newVersion := before.Upgrading || (known && before.KubernetesVersion != kept.KubernetesVersion)
	kept.Upgrading = newVersion && (shoot.Updating || shoot.SpecPending)

	status := fleet.ShootStatusFacts{
		Deleting: deleting,
		Failing:  shoot.Operation.Failing && (!deleting || shoot.Operation.Type == v1beta1.LastOperationTypeDelete),
		Creating: shoot.Creating, Asleep: !kept.Awake(), Waking: shoot.Waking,
		Unhealthy: kept.Healthy != nil && !*kept.Healthy,
		Upgrading: kept.Upgrading || (shoot.Updating && slices.Contains(moves, shoot.Operation.Type)),
	}.Status()

	var message string
	switch status {
	case fleet.Provisioning:
		message = shoot.Operation.Waiting
	case fleet.Error:
		// Each retry renews the operation's time.
		message, kept.TroubleSince = shoot.Operation.Error, fleet.Earliest(before.TroubleSince, instant(shoot.Operation.FailedAt))
	case fleet.Unhealthy:
		if kept.TroubleSince = fleet.Earliest(before.TroubleSince, kept.UnhealthySince); shoot.FailingConditions != "" {
			message = "Failing conditions: " + shoot.FailingConditions
		}
	}

	created := shoot.Created.UTC()
	return fleet.Cluster{
		ID: id, Name: shoot.Name, Region: fleet.OrNil(kept.Region), Live: true, Created: created,
		Status: status, StatusMessage: fleet.OrNil(text.Line(message, maxMessageLength)), NeedsAttentionSince: kept.TroubleSince,
		ShootUID: &kept.UID, ShootVersion: &kept.KubernetesVersion, Seed: kept.Seed, Shoot: &kept,
		Coverage: fleet.Cover(!shoot.Creating, created, []fleet.Shoot{kept}), Rollout: fleet.Rollout{Changed: created},
	}
}

// undecodable has no status, and is collected, so that it fails with the reason.
func undecodable(id uuid.UUID, shoot garden.Shoot) fleet.Cluster {
	kept, created := shootOf(id, shoot), shoot.Created.UTC()
	return fleet.Cluster{
		ID: id, Name: shoot.Name, Region: fleet.OrNil(kept.Region), Live: true, Created: created,
		Status: fleet.Unspecified, StatusMessage: new(text.Line(shoot.Undecodable, maxMessageLength)),
		ShootUID: &kept.UID, ShootVersion: fleet.OrNil(kept.KubernetesVersion), Seed: kept.Seed, Shoot: &kept,
		Coverage: fleet.Cover(true, created, []fleet.Shoot{kept}), Rollout: fleet.Rollout{Changed: created},
	}
}

func shootOf(id uuid.UUID, shoot garden.Shoot) fleet.Shoot {
	kept := catalog.ShootOf(shoot)
	kept.ClusterID = &id
	// The label follows the conditions, a moment later.
	if shoot.Health == garden.Unhealthy || shoot.FailingConditions != "" {
		kept.Healthy, kept.UnhealthySince = new(false), instant(shoot.FailingSince)
	} else if shoot.Health == garden.Healthy {
		kept.Healthy = new(true)
	}
	return kept
}

// contentsOf derives the ids from the cluster's and the names, so that every process arrives at the same.
func contentsOf(cluster uuid.UUID, shoot garden.Shoot, projectName string) fleet.Contents {
	project, revision := uuid.NewSHA1(cluster, []byte("project")), fnv.New64a()
	contents := fleet.Contents{Projects: []fleet.Project{{ID: project, Name: projectName}}, NamespaceProject: &project}
	workers := shoot.Workers()
	for _, worker := range workers {
		contents.Pools = append(contents.Pools, fleet.Pool{
			ID: uuid.NewSHA1(cluster, []byte("pool/"+worker.Name)), Name: worker.Name, Worker: worker.Name,
			MachineType: fleet.OrNil(text.Name(worker.MachineType)), AutoscaleMin: worker.Minimum, AutoscaleMax: worker.Maximum,
		})
	}
	fmt.Fprint(revision, projectName, workers)
	contents.Revision = int64(revision.Sum64())
	return contents
}

// instant is in UTC, because a cluster's digest must not depend on the process's time zone.
func instant(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}
