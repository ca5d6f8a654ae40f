package forecast

import (
	"fmt"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	maintenancehelper "github.com/gardener/gardener/pkg/controllermanager/controller/shoot/maintenance/helper"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// rules is a profile between two of its dates.
type rules struct {
	specAt    func() gardener.CloudProfileSpec
	decisions map[cacheKey]decision
	// profile is a copy that is made only when a decision is not known yet.
	profile *gardener.CloudProfile
}

// forget keeps the decisions, which are small.
func (r *rules) forget() { r.profile = nil }

// cacheKey is all that a decision depends on. One about Kubernetes has only the last two.
type cacheKey struct {
	image, imageVersion, machineType, architecture, cri, runtimes string
	inPlace                                                       bool
	kubernetes                                                    string
	auto                                                          bool
}

// decision is what one maintenance does to one version. to is empty if it stays.
type decision struct {
	forced       bool
	expires      *time.Time
	to, obstacle string
	// stopsImages is set if Gardener gives up here, and maintains the image of neither this pool nor a later one.
	stopsImages string
}

func (r *rules) memoize(key cacheKey, decide func() decision) decision {
	d, known := r.decisions[key]
	if !known {
		if r.profile == nil {
			r.profile = &gardener.CloudProfile{Spec: r.specAt()}
		}
		d = decide()
		r.decisions[key] = d
	}
	return d
}

// decide takes the version's entry in the profile, or nil if it has none.
func decide(entry *gardener.ExpirableVersion, auto bool, choose func(forced bool) (string, error)) decision {
	d := decision{forced: entry == nil || helper.VersionIsExpired(*entry)}
	if d.forced && entry != nil && entry.Lifecycle[0].StartTime != nil {
		d.expires = new(entry.Lifecycle[0].StartTime.AddDate(yearsBack, 0, 0))
	}
	if d.forced || auto {
		var err error
		d.to, err = choose(d.forced)
		if err != nil {
			d.to = ""
			d.obstacle = "The cloud profile has no next version to upgrade to."
		}
	}
	return d
}

func (r *rules) kubernetes(version string, auto bool) decision {
	return r.memoize(cacheKey{kubernetes: version, auto: auto}, func() decision {
		var entry *gardener.ExpirableVersion
		if exists, found, _ := helper.KubernetesVersionExistsInCloudProfile(r.profile, version); exists { // fails only for what faultIn refuses
			entry = &found
		}
		return decide(entry, auto, func(forced bool) (string, error) {
			return maintenancehelper.DetermineVersionForStrategy(r.profile.Spec.Kubernetes.Versions, version,
				helper.GetLatestVersionForPatchAutoUpdate, helper.GetVersionForForcefulUpdateToConsecutiveMinor, forced)
		})
	})
}

func (r *rules) image(pool fleet.WorkerPool, kubelet string, auto bool) decision {
	key := cacheKey{
		image:        pool.Image,
		imageVersion: pool.ImageVersion,
		machineType:  pool.MachineType,
		architecture: pool.Architecture,
		cri:          pool.CRI,
		runtimes:     strings.Join(pool.Runtimes, " "),
		inPlace:      pool.InPlace,
		kubernetes:   kubelet,
		auto:         auto,
	}
	return r.memoize(key, func() decision {
		worker := workerOf(pool)
		image, err := maintenancehelper.DetermineMachineImage(r.profile, worker.Machine.Image)
		if err != nil {
			return decision{forced: true, stopsImages: fmt.Sprintf("The cloud profile lacks the image %s, so Gardener stops updating images there.", pool.Image)}
		}
		var stops string
		machine := helper.FindMachineTypeByName(r.profile.Spec.MachineTypes, pool.MachineType)
		if machine == nil {
			machine = &gardener.MachineType{}
			stops = fmt.Sprintf("The cloud profile lacks the machine type %s, so Gardener stops updating images there.", pool.MachineType)
		}

		usable := maintenancehelper.FilterMachineImageVersions(&image, worker, semver.MustParse(kubelet), machine, r.profile.Spec.MachineCapabilities)
		var entry *gardener.ExpirableVersion
		if exists, i := helper.ShootMachineImageVersionExists(*usable, *worker.Machine.Image); exists {
			entry = &usable.Versions[i].ExpirableVersion
		}
		d := decide(entry, auto, func(forced bool) (string, error) {
			return maintenancehelper.DetermineMachineImageVersion(worker.Machine.Image, usable, forced)
		})
		d.stopsImages = stops
		return d
	})
}

func workerOf(pool fleet.WorkerPool) gardener.Worker {
	worker := gardener.Worker{
		Machine: gardener.Machine{Type: pool.MachineType, Architecture: &pool.Architecture, Image: &gardener.ShootMachineImage{Name: pool.Image, Version: &pool.ImageVersion}},
		CRI:     &gardener.CRI{Name: gardener.CRIName(pool.CRI)},
	}
	for _, runtime := range pool.Runtimes {
		worker.CRI.ContainerRuntimes = append(worker.CRI.ContainerRuntimes, gardener.ContainerRuntime{Type: runtime})
	}
	if pool.InPlace {
		worker.UpdateStrategy = new(gardener.AutoInPlaceUpdate)
	}
	return worker
}
