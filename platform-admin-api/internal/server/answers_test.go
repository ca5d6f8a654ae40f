package server_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
)

func TestTheOverviewNamesWhatIsBrokenWithProductionFirst(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	named := func() []string {
		return describe(elements(withAttribute(s.document("/platform"), "id", "causes"), "b"), textOf)
	}
	require.ElementsMatch(t, []string{"warehouse", "analytics", "edge"}, named())

	last := named()[2]
	_, err := s.db.Admin.Exec(t.Context(), `WITH old AS (DELETE FROM fleetview.cluster_tags WHERE cluster_id = $1)
		INSERT INTO fleetview.cluster_tags (cluster_id, began, tags) VALUES ($1, now(), '{"purpose": "production"}')`, fleet.Find(last).ID)
	require.NoError(t, err)
	assert.Equal(t, last, named()[0])
}

func TestAWallScreenKeepsRefreshing(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	assert.Empty(t, s.fetch(s.client, "/platform").header.Get("Refresh"))
	assert.Equal(t, http.StatusBadRequest, s.fetch(s.client, "/platform?refresh=1").status)
	s.exec("ALTER TABLE fleetview.garden RENAME identity TO gone")
	failed := s.fetch(s.client, "/platform?refresh=60")
	assert.Equal(t, http.StatusInternalServerError, failed.status)
	assert.Equal(t, "60", failed.header.Get("Refresh"))
}

func TestAListShowsTheColumnsOfItsQuestion(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	for query, heading := range map[string]string{
		"": "What is wrong", "filter=needs_attention": "What is wrong", "order_by=pods": "Pod limit", "query=version:<2": "Images", "query=-image:flatcar": "Images",
		"query=version:<2&view=capacity": "Pod limit",
	} {
		assert.Contains(t, describe(elements(elements(s.document("/platform/clusters?"+query), "thead")[0], "th"), textOf), heading, query)
	}
}

func TestWhatIsPickedNarrowsTheWholeSearchAndItsFile(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	page := s.document("/platform/clusters?query=production+OR+routing&seed=aws-eu1&status=&view=versions")
	assert.Equal(t, []string{"production"}, describe(elements(page, "b"), textOf))
	file := attribute(elements(withAttribute(page, "class", "downloads"), "a")[0], "href")
	assert.Len(t, s.table(file), 1)
}

func TestAMistakeInARangeKeepsTheForm(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	for _, list := range []string{"events", "outages"} {
		got := s.fetch(s.client, "/platform/"+list+"?start=2026-03-02T10:00&end=2026-03-01T10:00")
		assert.Equal(t, http.StatusBadRequest, got.status)
		assert.Regexp(t, `(?s)name="start" value="2026-03-02T10:00".*role="alert".*after start`, got.body)
	}
}

func TestDriftCountsEachOrganizationsFindingsOfTheChosenKind(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	checked := 0
	for _, kind := range elements(withAttribute(s.document("/platform/drift"), "class", "chips"), "a")[1:] {
		list := attribute(kind, "href")
		for _, option := range elements(s.document(list), "option") {
			if id := attribute(option, "value"); id != "" {
				assert.Contains(t, textOf(option), fmt.Sprintf("(%d)", len(s.listed(list+"&organization_id="+id))))
				checked++
			}
		}
	}
	assert.Greater(t, checked, 3)
}

func TestAFilesNameSaysWhoseItIsAndWhetherItHasCaveats(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	name := func(path string) string {
		return s.fetch(s.client, "/platform/"+path).header.Get("Content-Disposition")
	}
	for _, list := range []string{"clusters", "upgrades", "events", "usage", "availability", "outages", "checks"} {
		assert.Regexp(t, `filename="`+list+`[\d-]*-acme-\d{8}`, name(list+".csv?organization_id="+fleet.Organizations[0].ID.String()))
	}
	assert.Regexp(t, `^attachment; filename="[\w-]+\.csv"$`, name("clusters.csv?organization_id="+fleet.Organizations[2].ID.String()))
	assert.Contains(t, name("clusters.csv?query=kubelet:1.33"), "-with-caveats.csv")
}
