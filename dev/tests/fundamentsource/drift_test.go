package fundamentsource_test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestAStrayShootIsItsNamespacesOrganizations(t *testing.T) {
	s := newSite(t, testfleet.ClustersPerOrganization+1)
	require.NoError(t, s.Landscape.Add(
		&landscape.Shoot{Namespace: "garden-org-0", ClusterID: uuid.NewString()},
		&landscape.Shoot{Namespace: "garden-org-0", ClusterID: "web"},
		&landscape.Shoot{Namespace: "garden-org-1"},
		&landscape.Shoot{Namespace: "garden-unknown", Organization: uuid.New()}))
	s.change(0, func(shoot *landscape.Shoot) { shoot.Version = "1.30.1" })
	s.round()

	counts := func() (each []int32) {
		response, err := s.api.ListOrganizations(t.Context(), connect.NewRequest(&fleetv1.ListOrganizationsRequest{}))
		require.NoError(t, err)
		for _, organization := range response.Msg.GetOrganizations() {
			each = append(each, organization.GetOpenFindings())
		}
		return append(each, s.summary().GetOpenFindingsUnowned(), s.summary().GetOpenFindings())
	}
	assert.Equal(t, []int32{3, 1, 1, 5}, counts())
	assert.Contains(t, s.page("/platform/drift?organization_id="+s.Organizations[1].ID.String()), "Unlabeled Shoot")
	assert.Contains(t, s.page("/platform/drift?unowned=true"), "garden-unknown")

	s.exec(testfleet.ClustersPerOrganization, "UPDATE tenant.organizations SET deleted = now() WHERE id = (SELECT organization_id FROM tenant.clusters WHERE id = $1)")
	s.round()
	assert.Equal(t, []int32{3, 3, 6}, counts(), "a deleted organization's findings are nobody's")
}

// step changes something, after which the first finding is still open and has this text.
type step struct {
	change func(site)
	detail string
}

func syncOf(event, status string) func(site) {
	return func(s site) {
		s.exec(0, "INSERT INTO tenant.cluster_outbox (cluster_id, event, status) VALUES ($1, '"+event+"', '"+status+"')")
	}
}

func set(assignment string) func(site) {
	return func(s site) { s.exec(0, "UPDATE tenant.clusters SET "+assignment+" WHERE id = $1") }
}

func onShoot(change func(*landscape.Shoot)) func(site) { return func(s site) { s.change(0, change) } }

func runs(version string) func(site) {
	return onShoot(func(shoot *landscape.Shoot) { shoot.Version = version })
}

func TestAFindingIsResolvedOnlyOnceItIsMended(t *testing.T) {
	remove := func(s site) { s.Landscape.Remove(s.Shoots[0]) }
	restore := func(s site) { require.NoError(s.t, s.Landscape.Add(s.Shoots[0])) }
	for name, c := range map[string]struct {
		steps []step
		fix   func(site)
	}{
		"a cluster without a Shoot": {[]step{
			{remove, "latest sync is completed"},
			{syncOf("updated", "pending"), "latest sync is pending"},
			{syncOf("updated", "failed"), "latest sync is failed"},
			{syncOf("updated", "completed"), "latest sync is completed"},
		}, restore},
		"versions that differ": {[]step{
			{runs("1.32.5"), `says Kubernetes 1\.33, .* runs 1\.32\.5\. The Shoot is behind`},
			{set("shoot_status = 'error'"), "The Shoot is behind"},
			{set("kubernetes_version = '1.34'"), `says Kubernetes 1\.34,`},
			{set("kubernetes_version = 'latest'"), "cannot be compared"},
			{set("kubernetes_version = '1.31'"), "The Shoot is ahead"},
			{remove, "0 Shoots claim the cluster"},
			{restore, "The Shoot is ahead"},
		}, runs("1.31.2")},
		"a deleted cluster's Shoot": {[]step{
			{set("deleted = now()"), "Gardener is not deleting"},
			{syncOf("deleted", "retrying"), "latest sync is retrying"},
			{func(s site) { s.Landscape.SetProject("garden-org-0", false) }, "no longer one of ours"},
		}, remove},
		"one fault that gives way to another": {[]step{
			{func(s site) {
				set("deleted = now()")(s)
				s.change(0, func(shoot *landscape.Shoot) { shoot.ClusterID = "" })
			}, "has no .* label"},
			{onShoot(func(shoot *landscape.Shoot) { shoot.ClusterID = "web" }), "no UUID"},
		}, remove},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			var first *fleetv1.DriftFinding
			oldest := func() *fleetv1.DriftFinding {
				s.round()
				all := s.findings()
				require.NotEmpty(t, all)
				if first == nil {
					first = all[0]
				}
				last := all[len(all)-1]
				require.Equal(t, first.GetId(), last.GetId())
				assert.Equal(t, first.GetFirstDetected().AsTime(), last.GetFirstDetected().AsTime())
				return last
			}
			for _, step := range c.steps {
				step.change(s)
				finding := oldest()
				assert.Regexp(t, step.detail, finding.GetDetail())
				assert.Nil(t, finding.GetResolved(), step.detail)
			}
			c.fix(s)
			assert.NotNil(t, oldest().GetResolved())
			assert.Zero(t, s.summary().GetOpenFindings())
		})
	}
}

func TestWhatCannotBeJudgedIsNoAllClear(t *testing.T) {
	for name, c := range map[string]step{
		"versions differ on a cluster in error": {func(s site) { set("shoot_status = 'error'")(s); runs("1.31.2")(s) }, "The Shoot is behind"},
		"a version that cannot be read":         {set("kubernetes_version = 'latest'"), "cannot be compared"},
		"no Shoot after a failed sync":          {func(s site) { syncOf("updated", "failed")(s); s.Landscape.Remove(s.Shoots[0]) }, "latest sync is failed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			own := "/platform/drift?organization_id=" + s.Organizations[0].ID.String()
			s.round()
			require.Contains(t, s.page(own), "No drift")

			c.change(s)
			s.round()
			assert.Contains(t, s.round(), "cannot be judged yet: 1.")
			assert.Equal(t, []int32{0, 1}, []int32{s.summary().GetOpenFindings(), s.summary().GetUnjudgedDifferences()})
			for _, page := range []string{s.page("/platform/drift"), s.page(own)} {
				assert.NotContains(t, page, "No drift")
				assert.Contains(t, page, c.detail)
			}
			assert.Contains(t, s.page("/platform"), "≥0")
			records, err := csv.NewReader(strings.NewReader(s.page("/platform/organizations.csv"))).ReadAll()
			require.NoError(t, err)
			assert.Equal(t, "1", records[1][slices.Index(records[0], "unjudged_differences")])
		})
	}
}

func TestAShootThatHasLeftItsClusterIsNoAllClearForThat(t *testing.T) {
	for name, label := range map[string]string{"no label": "", "no UUID": "web", "an unknown cluster": "019b4000-0000-7000-8000-00000000dead"} {
		for _, deletedFirst := range []bool{true, false} {
			t.Run(fmt.Sprint(name, deletedFirst), func(t *testing.T) {
				s := newSite(t, 1)
				own := "/platform/drift?cluster_id=" + s.Shoots[0].ClusterID
				steps := []func(site){set("deleted = now()"), func(s site) { s.change(0, func(shoot *landscape.Shoot) { shoot.ClusterID = label }) }}
				if !deletedFirst {
					slices.Reverse(steps)
				}
				s.round()
				for _, step := range steps {
					step(s)
					s.round()
				}
				assert.NotContains(t, s.page(own), "No drift")
				assert.Contains(t, s.page(own), s.Shoots[0].Name)
			})
		}
	}
}

func TestMostShootsAreLostOnlyWhenASecondPassAgrees(t *testing.T) {
	s := newSite(t, 5)
	s.round()
	for i := range s.Shoots {
		s.change(i, func(shoot *landscape.Shoot) { shoot.Hibernated = true })
	}
	s.round()
	require.Zero(t, s.summary().GetNodes())

	labelled := func(is bool) string { s.Landscape.SetProject("garden-org-0", is); return s.round() }
	for range 2 { // a list that has them again ends the doubt
		assert.Contains(t, labelled(false), "the list lacks 5 Shoots")
		assert.Empty(t, s.findings())
		assert.Zero(t, s.summary().GetNodes())
		assert.Contains(t, s.page("/platform/drift"), "Not judged: 5 differences")
		labelled(true)
		assert.Contains(t, s.page("/platform/drift"), "No drift")
	}

	labelled(false)
	assert.Contains(t, s.round(), "0 Shoots, 5 open drift findings")
	assert.Zero(t, s.summary().GetNodes(), "the nodes from before their sleep")
	assert.Nil(t, s.cluster(0).GetCluster().GetSnapshot().Nodes)
	assert.Contains(t, s.clusterPage(0), "Not collected since it was last hibernated")
}
