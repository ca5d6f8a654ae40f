package landscape

import (
	"slices"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// timelessProfile is every Shoot's, unless Edit gives it another. It has all their versions, and none expires.
const timelessProfile = "timeless"

// provideFor adds what a Shoot names and the garden lacks. It needs the mutex.
func (l *Landscape) provideFor(shoot *Shoot) {
	if !slices.Contains(l.versions, shoot.Version) {
		l.versions = append(l.versions, shoot.Version)
		var spec gardener.CloudProfileSpec
		for _, version := range l.versions {
			spec.Kubernetes.Versions = append(spec.Kubernetes.Versions, gardener.ExpirableVersion{Version: version})
		}
		l.PutProfile("", timelessProfile, spec)
	}
	if _, known := l.seeds.Load(shoot.Seed); !known {
		l.PutSeed(shoot.Seed, shoot.Region)
	}
}

// PutProfile creates or changes a CloudProfile or, with a namespace, a NamespacedCloudProfile that comes to this spec.
func (l *Landscape) PutProfile(namespace, name string, spec gardener.CloudProfileSpec) {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: name}
	if namespace == "" {
		l.Garden.profiles.put(&gardener.CloudProfile{TypeMeta: gardenerKind("CloudProfile"), ObjectMeta: meta, Spec: spec})
		return
	}
	l.Garden.namespacedProfiles.put(&gardener.NamespacedCloudProfile{
		TypeMeta: gardenerKind("NamespacedCloudProfile"), ObjectMeta: meta, Status: gardener.NamespacedCloudProfileStatus{CloudProfileSpec: spec},
	})
}

// Version returns an entry of a profile, which never expires if the time is zero.
func Version(name string, expires time.Time) gardener.ExpirableVersion {
	version := gardener.ExpirableVersion{Version: name}
	if !expires.IsZero() {
		version.ExpirationDate = new(metav1.NewTime(expires)) //nolint:staticcheck // most profiles have this form
	}
	return version
}

// Profile has the machine type m5.xlarge, and the image gardenlinux for it, with the update strategy minor.
func Profile(kubernetes, images []gardener.ExpirableVersion) gardener.CloudProfileSpec {
	image := gardener.MachineImage{Name: "gardenlinux", UpdateStrategy: new(gardener.UpdateStrategyMinor)}
	for _, version := range images {
		image.Versions = append(image.Versions, gardener.MachineImageVersion{ExpirableVersion: version, Architectures: []string{"amd64"}, CRI: []gardener.CRI{{Name: "containerd"}}})
	}
	return gardener.CloudProfileSpec{
		Kubernetes: gardener.KubernetesSettings{Versions: kubernetes}, MachineImages: []gardener.MachineImage{image}, MachineTypes: []gardener.MachineType{{Name: "m5.xlarge"}},
	}
}

// UseProfile is for an Edit. It gives the Shoot such a CloudProfile, each pool this version of its image, and an hour for maintenance from 22:00 UTC.
func UseProfile(shoot *gardener.Shoot, name, imageVersion string) {
	shoot.Spec.CloudProfile.Name = name
	shoot.Spec.Maintenance = &gardener.Maintenance{
		AutoUpdate: &gardener.MaintenanceAutoUpdate{}, TimeWindow: &gardener.MaintenanceTimeWindow{Begin: "230000+0100", End: "000000+0100"},
	}
	for i := range shoot.Spec.Provider.Workers {
		shoot.Spec.Provider.Workers[i].Machine = gardener.Machine{Type: "m5.xlarge", Image: &gardener.ShootMachineImage{Name: "gardenlinux", Version: &imageVersion}}
	}
}
