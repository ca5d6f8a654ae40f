package garden

import (
	"context"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

var (
	seedResource              = resource{string(fleet.ResourceSeeds), func() list { return &objectList[seedObject]{} }}
	profileResource           = resource{string(fleet.ResourceProfiles), func() list { return &gardener.CloudProfileList{} }}
	namespacedProfileResource = resource{string(fleet.ResourceNamespacedProfiles), func() list { return &gardener.NamespacedCloudProfileList{} }}
)

// Seed holds the few fields of a Gardener Seed that Fleetview reads.
type Seed = fleet.Seed

// SeedInformer watches all Seeds. Read its objects with SeedOf.
func (c *Client) SeedInformer() cache.SharedIndexInformer {
	return c.follow(seedResource, []string{metav1.NamespaceAll}, trimSeed)
}

// ListSeeds returns those that a SeedInformer would hold now.
func (c *Client) ListSeeds(ctx context.Context) (seeds []Seed, _ error) {
	_, err := c.listAll(ctx, seedResource, metav1.NamespaceAll, "", func(item runtime.Object) { seeds = append(seeds, *trimSeed(item).seed) })
	return seeds, err
}

func trimSeed(object runtime.Object) *cached {
	full := object.(*seedObject)
	return &cached{ObjectMeta: identity(full.ObjectMeta), ingressDomain: fleet.OrZero(full.Spec.Ingress).Domain, seed: &Seed{
		Name: full.Name, Provider: text.Name(full.Spec.Provider.Type), Region: text.Name(full.Spec.Provider.Region),
		Conditions: conditionsOf(full.Status.Conditions, func(gardener.Condition) bool { return true }),
	}}
}

// SeedOf reads an object from a SeedInformer.
func SeedOf(object any) Seed { return fleet.OrZero(unwrap(object).seed) }

// IngressDomainOf returns the domain below which a Seed from a SeedInformer serves its shoots' Prometheus, or "".
func IngressDomainOf(object any) string { return unwrap(object).ingressDomain }

// Profile is a CloudProfile, or what a NamespacedCloudProfile makes of its parent. Do not change it.
type Profile struct {
	// Name is as in a Plan.
	Name string
	// Spec has only what the choice of versions depends on.
	Spec gardener.CloudProfileSpec
}

// ProfileInformer watches all CloudProfiles. Read its objects with ProfileOf.
func (c *Client) ProfileInformer() cache.SharedIndexInformer {
	return c.follow(profileResource, []string{metav1.NamespaceAll}, trimCloudProfile)
}

// NamespacedProfileInformer watches the NamespacedCloudProfiles wherever the client watches Shoots. Read its objects with ProfileOf.
func (c *Client) NamespacedProfileInformer() cache.SharedIndexInformer {
	return c.follow(namespacedProfileResource, c.shootNamespaces(), trimNamespacedProfile)
}

// ListProfiles returns those that a ProfileInformer would hold now.
func (c *Client) ListProfiles(ctx context.Context) ([]*Profile, error) {
	return c.listProfiles(ctx, profileResource, []string{metav1.NamespaceAll}, trimCloudProfile)
}

// ListNamespacedProfiles returns those that a NamespacedProfileInformer would hold now.
func (c *Client) ListNamespacedProfiles(ctx context.Context) ([]*Profile, error) {
	return c.listProfiles(ctx, namespacedProfileResource, c.shootNamespaces(), trimNamespacedProfile)
}

func (c *Client) listProfiles(ctx context.Context, of resource, namespaces []string, trim func(runtime.Object) *cached) (profiles []*Profile, _ error) {
	for _, namespace := range namespaces {
		_, err := c.listAll(ctx, of, namespace, "", func(item runtime.Object) { profiles = append(profiles, trim(item).profile) })
		if err != nil {
			return nil, err
		}
	}
	return profiles, nil
}

func trimCloudProfile(object runtime.Object) *cached {
	full := object.(*gardener.CloudProfile)
	return trimProfile(full.ObjectMeta, full.Spec)
}

func trimNamespacedProfile(object runtime.Object) *cached {
	full := object.(*gardener.NamespacedCloudProfile)
	return trimProfile(full.ObjectMeta, full.Status.CloudProfileSpec)
}

// ProfileOf reads an object from either informer. It returns the same pointer until the profile changes.
func ProfileOf(object any) *Profile { return unwrap(object).profile }

func trimProfile(meta metav1.ObjectMeta, spec gardener.CloudProfileSpec) *cached {
	return &cached{ObjectMeta: identity(meta), profile: &Profile{
		Name: cache.NewObjectName(meta.Namespace, meta.Name).String(),
		Spec: gardener.CloudProfileSpec{
			Kubernetes: spec.Kubernetes, MachineImages: spec.MachineImages, MachineTypes: spec.MachineTypes, MachineCapabilities: spec.MachineCapabilities,
		},
	}}
}

func (c *Client) follow(of resource, namespaces []string, trim func(runtime.Object) *cached) cache.SharedIndexInformer {
	return newInformer(of, &watched{client: c, resource: of, namespaces: namespaces, trim: trim})
}
