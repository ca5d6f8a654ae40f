package gardenconn

import (
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Profile is a CloudProfile, or what a NamespacedCloudProfile makes of its parent.
// Do not change it: a watch returns the same pointer until the profile changes.
type Profile struct {
	// Name is as in a fleet.Plan.
	Name string
	// Spec has only what the choice of versions depends on.
	Spec gardener.CloudProfileSpec
}

func profileResources(client *garden.Client) map[fleet.Resource]garden.Resource[*Profile] {
	return map[fleet.Resource]garden.Resource[*Profile]{
		fleet.ResourceProfiles: garden.CloudProfiles(client, func(full *gardener.CloudProfile) *Profile {
			return readProfile(full.ObjectMeta, full.Spec)
		}),
		fleet.ResourceNamespacedProfiles: garden.NamespacedCloudProfiles(client, func(full *gardener.NamespacedCloudProfile) *Profile {
			return readProfile(full.ObjectMeta, full.Status.CloudProfileSpec)
		}),
	}
}

func readProfile(meta metav1.ObjectMeta, spec gardener.CloudProfileSpec) *Profile {
	return &Profile{
		Name: cache.NewObjectName(meta.Namespace, meta.Name).String(),
		Spec: gardener.CloudProfileSpec{
			Kubernetes:          spec.Kubernetes,
			MachineImages:       spec.MachineImages,
			MachineTypes:        spec.MachineTypes,
			MachineCapabilities: spec.MachineCapabilities,
		},
	}
}
