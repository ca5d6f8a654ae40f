package bothsources

import (
	"slices"
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
)

// cells returns some columns of the row of a CSV file that has the key.
func (s *site) cells(path, key string, columns ...string) (found []string) {
	records := s.csv(path)
	row := slices.IndexFunc(records, func(record []string) bool { return slices.Contains(record, key) })
	require.Positive(s.t, row, "%s has no row of %s", path, key)
	for _, column := range columns {
		require.Contains(s.t, records[0], column)
		found = append(found, records[row][slices.Index(records[0], column)])
	}
	return found
}

func TestATotalThatLacksAClusterIsALowerBound(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.change("b", func(shoot *landscape.Shoot) { shoot.Fault = landscape.Unavailable })
		s.once()

		columns := []string{"nodes", "nodes_at_least", "pods_at_least", "capacity_at_least"}
		assert.Equal(t, []string{"6", "true", "true", "true"}, s.cells("/organizations.csv", "acme", columns...))
		assert.Equal(t, []string{"2", "false", "false", "false"}, s.cells("/organizations.csv", "zeta", columns...))
		for path, nodesAndCores := range map[string][]string{
			"": {"≥8<", "≥32<"}, "/clusters?view=capacity": {"≥8<", "≥32<"}, "/organizations": {"≥6<", "≥24<"}, "/organizations/" + s.owners["acme"].String(): {"≥6<", "≥24<"},
		} {
			for _, total := range nodesAndCores {
				assert.Contains(t, s.page(path), total, path)
			}
		}
	})
}

func TestTheTotalsOfALostClusterAreUnknown(t *testing.T) {
	s := newSite(t, "fundament")
	s.once()
	s.Remove(s.shoots["e"])
	s.exec("UPDATE tenant.clusters SET shoot_status = 'lost' WHERE id = $1", "e")
	s.once()
	s.finds(map[string]string{"status:lost": "e", "source:unaccounted": "e", "kubelet:unknown": "e"})
	assert.Equal(t, []string{"", "", "true"}, s.cells("/organizations.csv", "zeta", "nodes", "pods", "nodes_at_least"))
	assert.NotContains(t, s.page("/organizations/"+s.owners["zeta"].String()), "</a> exact")
}

func TestAVirtualNodeIsShownApartFromTheBill(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		s.change("e", func(shoot *landscape.Shoot) {
			virtual := landscape.NewNode("virtual", "")
			virtual.CPUMillis = 10_000_000
			virtual.Life = landscape.Span{Start: p.at(60), End: p.end}
			shoot.Nodes = append(shoot.Nodes, virtual)
		})
		// Its pools have scaled to zero.
		s.change("d", func(shoot *landscape.Shoot) { shoot.Nodes = []landscape.Node{landscape.NewNode("virtual", "")} })
		s.history(0, nil)

		report := s.report(p.start, p.end)
		zeta := report.GetOrganizations()[1]
		assert.Equal(t, []float64{8, 32, 3, 30_000}, []float64{zeta.GetNodeHours(), zeta.GetCoreHours(), zeta.GetUnmanagedNodeHours(), zeta.GetUnmanagedCoreHours()})
		assert.Equal(t, []float64{4 * 32, 30_016}, []float64{report.GetTotals().GetCoreHours(), report.GetTotals().GetUnmanagedCoreHours()})

		month := "?month=" + p.at(120).UTC().Format("2006-01")
		assert.Contains(t, s.page("/usage"+month), "Unmanaged nodes are in none of these figures")
		assert.NotEqual(t, []string{"0"}, s.cells("/usage.csv"+month, "zeta", "unmanaged_core_hours"))
		assert.Equal(t, []string{"0"}, s.cells("/usage.csv"+month+"&by=cluster", "a", "unmanaged_core_hours"))
	})
}

func TestATotalSaysThatItLacksTheNodesOfAFailedCreation(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		for _, name := range []string{"a", "b", "c", "e"} {
			s.change(name, func(shoot *landscape.Shoot) { shoot.Creating = true })
			if s.source == "fundament" {
				s.exec("UPDATE tenant.clusters SET shoot_status = 'progressing' WHERE id = $1", name)
			}
		}
		creating := func(name string, since time.Duration) {
			s.edit(name, func(shoot *gardener.Shoot) {
				shoot.Status.LastOperation = &gardener.LastOperation{Type: "Create", State: "Processing", LastUpdateTime: metav1.NewTime(time.Now().Add(-since))}
			})
		}
		creating("b", 3*time.Hour)
		creating("e", time.Minute)
		s.createdAt("e", time.Now().Add(-10*time.Minute))
		s.change("c", removeWorkers)
		s.once()

		s.finds(map[string]string{"is:needs_attention": "abc", "source:unaccounted": "ab", "kubelet:unknown": "ab"})
		columns := []string{"nodes", "nodes_at_least", "pods_at_least", "capacity_at_least"}
		assert.Equal(t, []string{"2", "true", "true", "true"}, s.cells("/organizations.csv", "acme", columns...))
		assert.Equal(t, []string{"0", "false", "false", "false"}, s.cells("/organizations.csv", "zeta", columns...), "its creation goes well")
		assert.Contains(t, s.page(""), "≥2<")
		assert.Contains(t, s.page("/clusters?view=capacity"), "may have nodes all the same")

		s.change("a", func(shoot *landscape.Shoot) { shoot.Creating = false })
		s.once()
		s.finds(map[string]string{"source:unaccounted": "b"})
	})
}
