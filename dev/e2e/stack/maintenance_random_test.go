//go:build e2e

package stack

import (
	"fmt"
	"math/rand/v2"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	kubernetesVersions = []string{"1.33.0", "1.33.1", "1.33.2", "1.34.0", "1.34.1", "1.34.2", "1.35.0", "1.35.1"}
	imageVersions      = []string{"1.0.0", "1.0.1", "1.1.0", "1.1.1", "1.3.0", "2.0.0", "2.1.0", "4.0.0"}
	architectures      = []string{"amd64", "arm64"}
)

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

// randomVersions leaves some out. The dates are at 20 or 50 minutes past, so within the used and the unused part of a window.
//
//nolint:staticcheck // the newer form, lifecycle, is behind a feature gate
func randomVersions(random *rand.Rand, start time.Time, names []string) (versions []gardener.ExpirableVersion) {
	for _, name := range names {
		version := gardener.ExpirableVersion{Version: name, Classification: new(gardener.ClassificationDeprecated)}
		switch random.IntN(10) {
		case 0, 1:
			continue
		case 2:
			version.Classification = new(gardener.ClassificationPreview)
		case 3:
		default:
			minutes := 60*(random.IntN(24*(maintainedDays+1))-24) + pick(random, 20, 50)
			version.ExpirationDate = new(metav1.NewTime(start.Add(time.Duration(minutes) * time.Minute)))
		}
		versions = append(versions, version)
	}
	return versions
}

// onlyAtFirst is a version that lenientProfile has, and no random one.
const onlyAtFirst = "1.35.9"

// profileWith takes a function that makes entries of some versions, and one that makes an image's of such an entry.
func profileWith(entries func([]string) []gardener.ExpirableVersion, ofImage func(gardener.ExpirableVersion) gardener.MachineImageVersion) gardener.CloudProfileSpec {
	// The API server wants a newest version that does not expire. No Shoot can reach this one.
	kubernetes := append(entries(kubernetesVersions), gardener.ExpirableVersion{Version: "1.37.0"})
	spec := gardener.CloudProfileSpec{Type: "local", Regions: []gardener.Region{{Name: "local"}}, Kubernetes: gardener.KubernetesSettings{Versions: kubernetes}}
	for _, architecture := range architectures {
		spec.MachineTypes = append(spec.MachineTypes, gardener.MachineType{
			Name: architecture, Architecture: &architecture, CPU: resource.MustParse("2"), Memory: resource.MustParse("8Gi"), Usable: new(true),
		})
	}
	for _, strategy := range []gardener.MachineImageUpdateStrategy{"patch", "minor", "major"} {
		image := gardener.MachineImage{Name: string(strategy), UpdateStrategy: &strategy}
		for _, version := range entries(imageVersions) {
			image.Versions = append(image.Versions, ofImage(version))
		}
		spec.MachineImages = append(spec.MachineImages, image)
	}
	return spec
}

func lenientProfile() gardener.CloudProfileSpec {
	spec := profileWith(func(names []string) (all []gardener.ExpirableVersion) {
		for _, name := range names {
			all = append(all, gardener.ExpirableVersion{Version: name})
		}
		return all
	}, func(version gardener.ExpirableVersion) gardener.MachineImageVersion {
		return gardener.MachineImageVersion{ExpirableVersion: version, Architectures: architectures, CRI: []gardener.CRI{{Name: "containerd", ContainerRuntimes: gvisor}}}
	})
	spec.Kubernetes.Versions = append(spec.Kubernetes.Versions, gardener.ExpirableVersion{Version: onlyAtFirst})
	return spec
}

func randomProfile(random *rand.Rand, start time.Time) gardener.CloudProfileSpec {
	return profileWith(func(names []string) []gardener.ExpirableVersion {
		return randomVersions(random, start, names)
	}, func(version gardener.ExpirableVersion) gardener.MachineImageVersion {
		return gardener.MachineImageVersion{
			ExpirableVersion: version, Architectures: pick(random, architectures, architectures, architectures[:1]),
			CRI:                      []gardener.CRI{{Name: "containerd", ContainerRuntimes: pick(random, nil, gvisor, gvisor)}},
			KubeletVersionConstraint: pick(random, nil, nil, nil, nil, new("< 1.34"), new(">= 1.34")),
		}
	})
}

var gvisor = []gardener.ContainerRuntime{{Type: "gvisor"}}

func randomShoot(random *rand.Rand, start time.Time, name string, profile gardener.CloudProfileReference) *gardener.Shoot {
	zone, version := time.FixedZone("", 3600*(random.IntN(13)-6)), random.IntN(len(kubernetesVersions))
	begin := start.Add(time.Duration(2+random.IntN(18)) * time.Hour).In(zone)
	shoot := &gardener.Shoot{ObjectMeta: named(gardenNamespace, name), Spec: gardener.ShootSpec{
		CloudProfile: &profile, CredentialsBindingName: new("local"), Region: "local", Provider: gardener.Provider{Type: "local"},
		Networking: &gardener.Networking{Type: new("calico")}, Kubernetes: gardener.Kubernetes{Version: kubernetesVersions[version]},
		Maintenance: &gardener.Maintenance{
			AutoUpdate: &gardener.MaintenanceAutoUpdate{KubernetesVersion: random.IntN(2) == 0, MachineImageVersion: new(random.IntN(2) == 0)},
			TimeWindow: &gardener.MaintenanceTimeWindow{Begin: begin.Format("150405-0700"), End: begin.Add(time.Duration(1+random.IntN(3)) * time.Hour).Format("150405-0700")},
		},
	}}
	// The reconciler counts on this, which an admission plugin that is off here would add.
	shoot.Annotations = map[string]string{"gardener.cloud/created-by": "test"}
	for i := range 2 {
		architecture := pick(random, architectures...)
		worker := gardener.Worker{
			Name: fmt.Sprint("pool-", i), Minimum: 1, Maximum: 2, CRI: &gardener.CRI{Name: "containerd", ContainerRuntimes: pick(random, nil, nil, gvisor)},
			Machine: gardener.Machine{Type: architecture, Architecture: &architecture, Image: &gardener.ShootMachineImage{
				Name: pick(random, "patch", "minor", "major"), Version: new(pick(random, imageVersions...)),
			}},
		}
		if random.IntN(3) == 0 {
			worker.Kubernetes = &gardener.WorkerKubernetes{Version: new(pick(random, kubernetesVersions[:version+1]...))}
		}
		shoot.Spec.Provider.Workers = append(shoot.Spec.Provider.Workers, worker)
	}
	return shoot
}
