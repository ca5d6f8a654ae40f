package bothsources

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestAShootsPurposeIsOnThePageInTheAPIInTheFileAndInTheSearch(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		for name, purpose := range map[string]gardener.ShootPurpose{"a": "production", "b": "development", "c": "evaluation", "e": "production"} {
			s.edit(name, func(shoot *gardener.Shoot) { shoot.Spec.Purpose = &purpose })
		}
		s.once()

		assert.Equal(t, "production", s.cluster("a").GetShoot().GetPurpose())
		assert.Nil(t, s.cluster("d").GetShoot().Purpose)
		assert.Contains(t, s.page("/clusters/"+s.id("b")), `<dt>Purpose</dt><dd><bdi dir="auto">development</bdi>`)

		records, err := csv.NewReader(strings.NewReader(s.page("/clusters.csv"))).ReadAll()
		require.NoError(t, err)
		var column []string
		for _, record := range records {
			column = append(column, record[slices.Index(records[0], "purpose")])
		}
		assert.Equal(t, []string{"purpose", "production", "development", "evaluation", "", "production"}, column)

		s.finds(map[string]string{"purpose:production": "ae", "purpose:DEV*": "b", "-purpose:production": "bcd", "purpose:unknown": "d"})
		_, unsearched := s.list(&fleetv1.ListClustersRequest{Query: new("purpose:production")})
		assert.EqualValues(t, 1, unsearched)
		assert.Contains(t, s.page("/clusters?query=purpose:production"), `query=purpose%3Aunknown">Show the `)
		assert.Contains(t, s.page("/clusters?query=purpose:prod"), ">purpose:production</code></a>?")
	})
}
