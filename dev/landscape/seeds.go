package landscape

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PutSeed creates or changes a Seed. The conditions that are not given are true. Its ingress domain is the address of all shoots.
func (l *Landscape) PutSeed(name, region string, conditions ...gardener.Condition) {
	l.putSeed(name, region, "127.0.0.1", conditions)
}

// SetIngressDomain creates or replaces a healthy Seed with another domain.
func (l *Landscape) SetIngressDomain(seed, domain string) { l.putSeed(seed, "eu-west", domain, nil) }

// EditSeeds changes each one that exists.
func (l *Landscape) EditSeeds(edit func(*gardener.Seed)) {
	all, _, _ := l.Garden.seeds.page(wanted{labels: labels.Everything()}, "", 0)
	for _, object := range all {
		seed := object.(*gardener.Seed).DeepCopy()
		edit(seed)
		l.Garden.seeds.put(seed)
	}
}

// RemoveSeed deletes it from the garden.
func (l *Landscape) RemoveSeed(name string) { l.Garden.seeds.delete("/" + name) }

func (l *Landscape) putSeed(name, region, domain string, conditions []gardener.Condition) {
	l.seeds.Store(name, true)
	for _, kind := range []gardener.ConditionType{"GardenletReady", "SeedSystemComponentsHealthy", "ExtensionsReady", "BackupBucketsReady"} {
		if !slices.ContainsFunc(conditions, func(c gardener.Condition) bool { return c.Type == kind }) {
			conditions = append(conditions, gardener.Condition{Type: kind, Status: gardener.ConditionTrue, LastTransitionTime: metav1.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)})
		}
	}
	l.Garden.seeds.put(&gardener.Seed{
		TypeMeta:   gardenerKind("Seed"),
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       gardener.SeedSpec{Provider: gardener.SeedProvider{Type: "aws", Region: region}, Ingress: &gardener.Ingress{Domain: domain}},
		Status:     gardener.SeedStatus{Conditions: conditions, LastOperation: &gardener.LastOperation{Type: "Reconcile", State: "Succeeded"}},
	})
}
