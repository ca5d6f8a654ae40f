package gardenconn

import (
	"cmp"
	"context"
	"strconv"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// readShoot is the one place where a Shoot's facts are read. Its times are in UTC, so that all processes arrive at the same digest.
func readShoot(shoot garden.Shoot, full *gardener.Shoot) fleet.ShootFacts {
	facts := fleet.ShootFacts{
		UID:               shoot.UID,
		Namespace:         shoot.Namespace,
		Name:              shoot.Name,
		Created:           shoot.Created,
		DeletionMark:      fleet.OrZero(full.DeletionTimestamp).UTC(),
		KubernetesVersion: shoot.KubernetesVersion,
		Region:            text.Name(full.Spec.Region),
		Purpose:           text.Name(string(fleet.OrZero(full.Spec.Purpose))),
		Provider:          text.Name(full.Spec.Provider.Type),
		LabelSet:          fleet.BoundLabels(full.Labels),
		Seed:              shoot.Seed,
		Hibernated:        shoot.Hibernated,
		Hibernating:       shoot.Hibernating,
		Waking:            shoot.Hibernated && !fleet.OrZero(fleet.OrZero(full.Spec.Hibernation).Enabled),
		FallingAsleep:     shoot.FallingAsleep,
		HalfAwake:         shoot.HalfAwake,
		SleepTriggered:    fleet.OrZero(full.Status.LastHibernationTriggerTime).UTC(),
		Creating:          shoot.Creating,
		Unmonitored:       !shoot.Monitored(),
		SelfHosted:        shoot.SelfHosted,
		Generation:        full.Generation,
		SpecPending:       full.Generation > full.Status.ObservedGeneration,
		Plan:              readPlan(full),
		Undecodable:       shoot.Undecodable,
	}
	facts.Revision, _ = strconv.ParseInt(full.ResourceVersion, 10, 64) // 0 stands for unknown
	if label, found := full.Labels[garden.ClusterIDLabel]; found {
		facts.ClusterLabel = new(text.Name(label))
	}
	for _, worker := range full.Spec.Provider.Workers {
		facts.Workers = append(facts.Workers, readWorker(worker))
	}
	if facts.Undecodable != "" {
		return facts // what is lost may be the very thing that is wrong
	}

	if wished := fleet.OrZero(full.Spec.SeedName); wished != shoot.Seed {
		facts.NextSeed = wished
	}
	tolerance := fleet.OrZero(fleet.OrZero(full.Spec.ControlPlane).HighAvailability).FailureTolerance
	facts.HighAvailability = text.Name(cmp.Or(string(tolerance.Type), "none"))
	facts.Outlook = readOutlook(full)
	facts.Report = readReport(full)
	switch full.Labels[constants.ShootStatus] {
	case "healthy":
		facts.Healthy = new(true)
	case "unhealthy", "unknown": // a dead seed gives "unknown"
		facts.Healthy = new(false)
		facts.UnhealthySince = facts.Report.FailingSince()
	}
	return facts
}

func readPlan(full *gardener.Shoot) fleet.Plan {
	spec := full.Spec
	maintenance := fleet.OrZero(spec.Maintenance)
	window := fleet.OrZero(maintenance.TimeWindow)
	auto := fleet.OrZero(maintenance.AutoUpdate)
	profile := fleet.OrZero(spec.CloudProfileName) //nolint:staticcheck // older Shoots have only this
	if reference := spec.CloudProfile; reference != nil {
		profile = reference.Name
		if reference.Kind == constants.CloudProfileReferenceKindNamespacedCloudProfile {
			profile = full.Namespace + "/" + reference.Name
		}
	}
	return fleet.Plan{
		Profile:        text.Line(profile, maxMessage),
		WindowBegin:    text.Name(window.Begin),
		WindowEnd:      text.Name(window.End),
		AutoKubernetes: auto.KubernetesVersion,
		AutoImages:     fleet.OrZero(auto.MachineImageVersion),
		OwnMachines:    spec.CredentialsBindingName == nil && spec.SecretBindingName == nil, //nolint:staticcheck // older Shoots have the second
	}
}

func readWorker(worker gardener.Worker) fleet.WorkerPool {
	image := fleet.OrZero(worker.Machine.Image)
	cri := fleet.OrZero(worker.CRI)
	strategy := fleet.OrZero(worker.UpdateStrategy)
	var runtimes []string
	for _, runtime := range cri.ContainerRuntimes {
		runtimes = append(runtimes, text.Name(runtime.Type))
	}
	return fleet.WorkerPool{
		Name:         text.Name(worker.Name),
		MachineType:  text.Name(worker.Machine.Type),
		Minimum:      worker.Minimum,
		Maximum:      worker.Maximum,
		Kubernetes:   text.Name(fleet.OrZero(fleet.OrZero(worker.Kubernetes).Version)),
		Image:        text.Name(image.Name),
		ImageVersion: text.Name(fleet.OrZero(image.Version)),
		Architecture: text.Name(cmp.Or(fleet.OrZero(worker.Machine.Architecture), constants.ArchitectureAMD64)),
		CRI:          text.Name(string(cmp.Or(cri.Name, gardener.CRINameContainerD))),
		Runtimes:     runtimes,
		InPlace:      strategy == gardener.AutoInPlaceUpdate || strategy == gardener.ManualInPlaceUpdate,
	}
}

// ListShoots asks the garden for all Shoots that a client may list, whatever their labels.
func ListShoots(ctx context.Context, client *garden.Client) ([]fleet.ShootFacts, error) {
	return garden.Shoots(client, readShoot).Matching("").List(ctx)
}
