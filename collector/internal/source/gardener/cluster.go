package gardener

import (
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

const maxMessageLength = 500

// clusterOf decides all that the catalog says of a Shoot. One that is undecodable has no status, and is collected, so that it fails with the reason.
func clusterOf(id uuid.UUID, shoot fleet.Shoot) fleet.Cluster {
	return fleet.Cluster{
		ID:                  id,
		Name:                shoot.Name,
		Region:              fleet.OrNil(shoot.Region),
		Live:                true,
		Created:             shoot.Created,
		Status:              shoot.Status(),
		StatusMessage:       fleet.OrNil(text.Line(statusMessage(shoot), maxMessageLength)),
		NeedsAttentionSince: shoot.TroubleSince,
		ShootUID:            new(shoot.UID),
		ShootVersion:        fleet.OrNil(shoot.KubernetesVersion),
		Seed:                fleet.OrNil(shoot.Seed),
		Coverage:            fleet.CoverShoot(shoot),
		Rollout:             fleet.Rollout{Changed: shoot.Created},
	}
}

func statusMessage(shoot fleet.Shoot) string {
	operation := shoot.Operation()
	switch shoot.Status() {
	case fleet.Unspecified:
		return shoot.Undecodable
	case fleet.Provisioning:
		if operation.State == "Pending" {
			return operation.Description // such as why no seed takes it
		}
	case fleet.Running:
		if shoot.FallingAsleep {
			return "On its way into hibernation"
		}
	case fleet.Error:
		return operation.Error
	case fleet.Unhealthy:
		var types []string
		for _, condition := range fleet.OrZero(shoot.Report).FailingConditions() {
			types = append(types, condition.Type)
		}
		if len(types) > 0 {
			return "Failing conditions: " + strings.Join(types, ", ")
		}
	}
	return ""
}

// contentsOf derives the ids from the cluster's and the names, so that every process arrives at the same.
func contentsOf(cluster uuid.UUID, shoot fleet.Shoot, projectName string) fleet.Contents {
	project := uuid.NewSHA1(cluster, []byte("project"))
	contents := fleet.Contents{
		Projects:         []fleet.Project{{ID: project, Name: projectName}},
		NamespaceProject: &project,
		Revision:         revisionOf(shoot, projectName),
	}
	for _, worker := range shoot.Workers {
		contents.Pools = append(contents.Pools, fleet.Pool{
			ID:           uuid.NewSHA1(cluster, []byte("pool/"+worker.Name)),
			Name:         worker.Name,
			Worker:       worker.Name,
			MachineType:  fleet.OrNil(worker.MachineType),
			AutoscaleMin: worker.Minimum,
			AutoscaleMax: worker.Maximum,
		})
	}
	return contents
}

// revisionOf changes whenever contentsOf does.
func revisionOf(shoot fleet.Shoot, projectName string) int64 {
	hash := fnv.New64a()
	fmt.Fprintln(hash, projectName)
	for _, worker := range shoot.Workers {
		fmt.Fprintln(hash, worker.Name, worker.MachineType, worker.Minimum, worker.Maximum)
	}
	return int64(hash.Sum64())
}
