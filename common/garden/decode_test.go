package garden_test

import (
	"fmt"
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

func TestAShootThatCannotBeDecodedSpoilsOnlyItself(t *testing.T) {
	// encoding/json goes on after most wrong types, but stops at one that decodes itself, as a time does.
	for field, section := range map[string]string{"minimum": "spec.provider", "version": "spec.kubernetes", "lastTransitionTime": "status.conditions"} {
		listed, watched := &landscape.Shoot{Name: "listed", ClusterID: "a", Garbled: field}, &landscape.Shoot{Name: "watched", ClusterID: "b"}
		l := landscape.New(t, listed, watched, &landscape.Shoot{Name: "sound", ClusterID: "c"})
		watch := garden.WatchShoots(l.Client(t), quiet, garden.NoDetails)
		go watch.Run(t.Context())
		require.NoError(t, watch.Wait(t.Context()))
		l.Update(watched, func(s *landscape.Shoot) { s.Garbled = field })

		require.EventuallyWithT(t, func(c *assert.CollectT) {
			shoots := watch.Shoots()
			assert.Len(c, shoots, 3)
			for _, shoot := range shoots {
				assert.Equal(c, "shoot--garden-acme--"+shoot.Name, shoot.TechnicalID)
				if shoot.Name == "sound" {
					assert.Empty(c, shoot.Undecodable)
				} else {
					assert.Contains(c, shoot.Undecodable, fmt.Sprintf("garden-acme/%s cannot be decoded: %s", shoot.Name, section))
				}
			}
		}, time.Minute, 10*time.Millisecond)
		assert.EqualValues(t, 1, l.Garden.Lists(), "the watch went on")
	}
}

func TestAProjectFailsByNameOnlyForAFieldThatWeRead(t *testing.T) {
	list := func(spec string) ([]string, error) {
		client := serving(t, map[string]string{"/apis/core.gardener.cloud/v1beta1/projects": `{"apiVersion":"core.gardener.cloud/v1beta1","kind":"ProjectList",
			"items":[{"metadata":{"name":"acme"},"spec":` + spec + `}]}`})
		return garden.Projects(client, func(p *gardener.Project) string { return p.Name + " " + *p.Spec.Namespace }).List(t.Context())
	}
	projects, err := list(`{"members":7,"namespace":"garden-acme"}`)
	require.NoError(t, err)
	assert.Equal(t, []string{"acme garden-acme"}, projects)

	_, err = list(`{"namespace":7}`)
	assert.ErrorContains(t, err, "the Project acme cannot be decoded: spec.namespace")
}

func TestASeedKeepsItsDomainWhenAFieldThatWeDoNotReadChangesItsType(t *testing.T) {
	client := serving(t, map[string]string{"/apis/core.gardener.cloud/v1beta1/seeds": `{"kind":"SeedList",
		"items":[{"metadata":{"name":"eu"},"spec":{"networks":7,"ingress":{"domain":"ingress.example.com"}}}]}`})
	domains, err := garden.Seeds(client, func(s *gardener.Seed) string { return s.Spec.Ingress.Domain }).List(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"ingress.example.com"}, domains)
}

func TestAnAnswerThatIsNoListIsNotAnEmptyOne(t *testing.T) {
	for _, answer := range []string{" ", "<html></html>", `{"items": [`, `{"kind": "Status", "apiVersion": "v1", "status": "Failure"}`} {
		_, err := serving(t, map[string]string{"/apis/core.gardener.cloud/v1beta1/shoots": answer}).ListShoots(t.Context(), "")
		assert.ErrorContains(t, err, "the answer is no list", answer)
	}
}
