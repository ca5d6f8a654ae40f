package server_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// cellsOnEachPage follows a list with one row on each page, and returns the first word of a column.
func (s *service) cellsOnEachPage(address string, column int) string {
	var words []string
	for address += "&page_size=1"; address != ""; {
		page := s.document(address)
		row := elements(elements(page, "tbody")[0], "tr")[0]
		cell := append(elements(row, "th"), elements(row, "td")...)[column]
		words = append(words, strings.Fields(textOf(slices.Concat(elements(cell, "b"), elements(cell, "a"), []*html.Node{cell})[0]))[0])
		address = attribute(withAttribute(page, "rel", "next"), "href")
	}
	return strings.Join(words, " ")
}

func TestUpgradesAndTheirFileSortByEachColumnWithTheUnknownLast(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	for name, u := range map[string]struct {
		days                     *int
		image, version, obstacle string
	}{"edge": {nil, "", "", "b"}, "billing": {new(1), "", "1.33.10", ""}, "production": {new(2), "os", "1.2", "a"}, "staging": {new(3), "", "1.33.9", ""}} {
		s.exec(`INSERT INTO fleetview.forced_upgrades (cluster_id, component, worker, image, from_version, obstacle, minor, digest, due, window_start, window_end)
			SELECT $1, CASE $3 WHEN '' THEN 'kubernetes' ELSE 'machine-image' END, $3, $3, $4, nullif($5, ''), false, 0, at, at, at
			FROM (SELECT now() + $2::int * interval '1 day') AS w (at)`, fleet.Find(name).ID, u.days, u.image, u.version, u.obstacle)
	}
	for order, want := range map[string]string{
		"": "billing production staging edge", "&reverse=true": "staging production billing edge",
		"component": "billing staging edge production", "component&reverse=true": "production staging billing edge",
		"from_version": "staging billing production edge", "from_version&reverse=true": "production billing staging edge",
		"obstacle": "production edge billing staging", "obstacle&reverse=true": "edge production staging billing",
		"cluster": "production staging billing edge", "cluster&reverse=true": "edge billing staging production",
	} {
		assert.Equal(t, want, s.cellsOnEachPage("/platform/upgrades?order_by="+order, 0), order)
		inFile := describe(s.table("/platform/upgrades.csv?order_by="+order), func(row map[string]string) string { return row["cluster_name"] })
		assert.Equal(t, want, strings.Join(inFile, " "), order)
	}

	next := attribute(withAttribute(s.document("/platform/upgrades?order_by=obstacle&page_size=1"), "rel", "next"), "href")
	s.exec("UPDATE fleetview.forced_upgrades SET obstacle = NULL WHERE obstacle = 'a'")
	assert.Contains(t, s.fetch(s.client, next).body, "Start again", "the row that was seen has moved to a later page")
}

func TestALongFileOfUpgradesHasEachOnce(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Generate(500))
	s.exec(`INSERT INTO fleetview.forced_upgrades (cluster_id, component, worker, image, from_version, minor, digest)
		SELECT c.id, 'machine-image', n, 'os', '1.0', false, 0 FROM fleetview.clusters c, generate_series(1, 41) AS n WHERE c.live`)
	rows := describe(s.table("/platform/upgrades.csv?order_by=cluster"), func(row map[string]string) string { return row["cluster_id"] + row["pool"] })
	assert.Equal(t, []int{500 * 41, 500 * 41}, []int{len(rows), len(slices.Compact(slices.Sorted(slices.Values(rows))))})
}

func TestEventsSortByClusterAndThenNewestFirst(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	s.exec("DELETE FROM fleetview.events")
	for age, cluster := range []uuid.UUID{fleet.Find("staging").ID, uuid.Nil, fleet.Find("production").ID, fleet.Find("staging").ID} {
		s.exec(`INSERT INTO fleetview.events (happened, kind, from_value, to_value, message, cluster_id, organization_id)
			SELECT now() - $1::int * interval '1 hour', 'fundament', '', $1::int, '', c.id, c.organization_id FROM (SELECT) AS one LEFT JOIN fleetview.clusters c ON c.id = $2`, age, cluster)
	}
	assert.Equal(t, "2 0 3 1", s.cellsOnEachPage("/platform/events?order_by=cluster", 3))
	assert.Equal(t, "3 0 2 1", s.cellsOnEachPage("/platform/events?order_by=cluster&reverse=true", 3))
}

func TestTheSeedsAddUpToTheOverview(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	page, summary := s.document("/platform/seeds"), s.summary()
	for column, want := range map[int]int32{3: summary.GetClusters(), 5: summary.GetClustersNeedingAttention(), 6: summary.GetClustersCollectionFailing()} {
		number := func(row *html.Node) int32 {
			n, err := strconv.Atoi(textOf(elements(elements(row, "td")[column], "a")[0]))
			require.NoError(t, err)
			return int32(n)
		}
		var sum int32
		for _, row := range elements(elements(page, "tbody")[0], "tr") {
			sum += number(row)
		}
		assert.Equal(t, []int32{want, want}, []int32{sum, number(elements(page, "tfoot")[0])})
	}
}

func TestAnIDThatNamesNothingIsNoAllClear(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	reasons := func(organization, cluster string) []string {
		events, err := s.api.ListEvents(t.Context(), connect.NewRequest(&fleetv1.ListEventsRequest{OrganizationId: organization, ClusterId: cluster}))
		require.NoError(t, err)
		findings, err := s.api.ListDriftFindings(t.Context(), connect.NewRequest(&fleetv1.ListDriftFindingsRequest{OrganizationId: organization, ClusterId: cluster}))
		require.NoError(t, err)
		upgrades, err := s.api.ListForcedUpgrades(t.Context(), connect.NewRequest(&fleetv1.ListForcedUpgradesRequest{OrganizationId: organization}))
		require.NoError(t, err)
		file := s.fetch(s.client, "/platform/upgrades.csv?organization_id="+organization)
		return []string{events.Msg.GetEmptyReason(), findings.Msg.GetEmptyReason(), upgrades.Msg.GetEmptyReason(), file.header.Get("Fleetview-Empty-Reason")}
	}
	for _, reason := range reasons(uuid.NewString(), "") {
		assert.Contains(t, reason, "organization_id")
	}
	for _, reason := range reasons("", uuid.NewString())[:2] {
		assert.Contains(t, reason, "cluster_id")
	}
	assert.Equal(t, []string{"", "", "", ""}, reasons(fleet.Organizations[0].ID.String(), ""))
}
