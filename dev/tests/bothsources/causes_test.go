package bothsources

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func fails(code gardener.ErrorCode, description string, age time.Duration) func(*gardener.Shoot) {
	at := metav1.NewTime(time.Now().Add(-age))
	return func(s *gardener.Shoot) {
		s.Status.LastOperation = &gardener.LastOperation{Type: "Reconcile", State: "Failed", Description: description, LastUpdateTime: at}
		s.Status.LastErrors = []gardener.LastError{{Codes: []gardener.ErrorCode{code}, Description: description}}
	}
}

func TestCausesComeFromTheWatch(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.run()
		s.await("seed:seed-1 kubelet:1", "abcde")
		hostile := "<script>\x00\n=1+1" + strings.Repeat("x", 100_000)
		s.edit("a", func(shoot *gardener.Shoot) {
			fails("ERR_INFRA_QUOTA_EXCEEDED", "no cores", 9*time.Hour)(shoot)
			shoot.Annotations["dashboard.gardener.cloud/ignore-issues"] = "true"
		})
		s.edit("b", func(shoot *gardener.Shoot) {
			fails("ERR_INFRA_QUOTA_EXCEEDED", hostile, time.Hour)(shoot)
			shoot.Status.Constraints = []gardener.Condition{
				{Type: "HibernationPossible", Status: "False", Reason: "Webhook", Message: hostile, Codes: []gardener.ErrorCode{"ERR_PROBLEMATIC_WEBHOOK"}, LastTransitionTime: metav1.Unix(1e9, 0)},
				{Type: "CACertificateValiditiesAcceptable", Status: "True"},
			}
		})
		s.edit("c", func(shoot *gardener.Shoot) {
			shoot.Status.LastOperation = &gardener.LastOperation{Type: "Reconcile", State: "Processing", LastUpdateTime: metav1.NewTime(time.Now().Add(-2 * time.Hour))}
		})
		s.change("e", func(shoot *landscape.Shoot) {
			shoot.Seed, shoot.Health, shoot.UnhealthySince = "far", "unhealthy", time.Now()
		})
		s.await("owner:*", "abce")

		b := s.cluster("b")
		assert.Equal(t, []string{"ERR_INFRA_QUOTA_EXCEEDED", "tenant", "Reconcile", "Failed"},
			[]string{b.GetCluster().GetCause(), b.GetCluster().GetOwner(), b.GetShoot().GetLastOperation().GetType(), b.GetShoot().GetLastOperation().GetState()})
		assert.Equal(t, s.fundament(), b.GetCluster().GetStatus() == fleetv1.ClusterStatus_CLUSTER_STATUS_RUNNING, "the status is as it was")
		require.Len(t, b.GetShoot().GetErrors(), 1)
		assert.True(t, b.GetShoot().GetErrors()[0].GetUserError())
		assert.Len(t, []rune(b.GetShoot().GetErrors()[0].GetDescription()), 1000)
		assert.Empty(t, b.GetShoot().GetConditions())
		require.Len(t, b.GetShoot().GetConstraints(), 1)
		assert.EqualValues(t, 1e9, b.GetShoot().GetConstraints()[0].GetSince().GetSeconds())
		assert.Equal(t, "https://dashboard.example.com/namespace/garden-acme/shoots/b", b.GetShoot().GetDashboardUrl())
		for _, path := range []string{"", "/clusters", "/events", "/clusters/" + s.id("b")} {
			assert.Equal(t, path != "", strings.Contains(s.page(path), ">&lt;script&gt;"), path)
			assert.NotContains(t, s.page(path), "<script>", path)
		}
		top, _, _ := strings.Cut(s.page("/clusters/"+s.id("b")), `<section id="size">`)
		assert.Equal(t, 1, strings.Count(top, "&lt;script&gt;"), "an error is said once")
		assert.Equal(t, 1, strings.Count(top, "Gardener has stopped trying"))
		assert.Contains(t, s.page("/clusters/"+s.id("b")), "gardener.cloud/operation=retry")
		assert.Contains(t, s.page("/clusters.csv?query=is:muted"), ",ERR_INFRA_QUOTA_EXCEEDED,tenant,no cores,true,ERR_INFRA_QUOTA_EXCEEDED,")

		s.finds(map[string]string{
			"owner:tenant": "ab", "owner:platform": "ce", "cause:err_infra_quota_exceeded": "ab", "cause:operation_stalled": "c", "cause:nodes": "e",
			"code:ERR_PROBLEMATIC_WEBHOOK": "b", "code:ERR_*": "ab", "condition:everynodeready": "e", "condition:HibernationPossible": "b",
			"condition:APIServerAvailable": "", "is:muted": "a", "-is:muted": "bcde",
		})
		for _, slip := range []string{"cause:node", "owner:me", "code:quota", "is:broken", "expires:30d", "kubelet:new"} {
			s.get(http.StatusBadRequest, "/clusters?query="+slip)
		}
		for order, want := range map[fleetv1.ClusterOrder]string{fleetv1.ClusterOrder_CLUSTER_ORDER_LONGEST_IN_TROUBLE: "cbea", fleetv1.ClusterOrder_CLUSTER_ORDER_ORGANIZATION: "bcea"} {
			names, _ := s.list(&fleetv1.ListClustersRequest{Filter: new(fleetv1.ClusterFilter_CLUSTER_FILTER_NEEDS_ATTENTION), OrderBy: &order})
			assert.Equal(t, want, names, "the muted one is last")
		}
		summary := s.summary()
		assert.Equal(t, []int32{4, 1}, []int32{summary.GetClustersNeedingAttention(), summary.GetClustersMuted()})
		require.Len(t, summary.GetCauses(), 3)
		assert.Equal(t, []int32{2, 1}, []int32{summary.GetCauses()[0].GetClusters(), summary.GetCauses()[0].GetClustersMuted()})

		s.edit("d", func(shoot *gardener.Shoot) {
			shoot.Status.LastOperation = &gardener.LastOperation{Type: "Reconcile", State: "Processing", Description: "Shoot cannot be synced with Seed: refused", LastUpdateTime: metav1.Now()}
		})
		s.await("cause:operation_failed", "d")
		s.edit("d", nil)
		s.PutSeed("seed-1", "eu-west", gardener.Condition{Type: "GardenletReady", Status: "Unknown", Message: "no heartbeat"})
		s.await("cause:seed_unhealthy owner:platform", "c")
		s.finds(map[string]string{"owner:tenant": "ab"})
		seeds, err := s.api.ListSeeds(t.Context(), connect.NewRequest(&fleetv1.ListSeedsRequest{}))
		require.NoError(t, err)
		require.Len(t, seeds.Msg.GetSeeds(), 2)
		sick := seeds.Msg.GetSeeds()[0]
		assert.Equal(t, []int32{4, 3, 8}, []int32{sick.GetClusters(), sick.GetClustersNeedingAttention(), sick.GetNodes()})
		assert.Equal(t, []bool{false, true}, []bool{sick.GetHealthy(), seeds.Msg.GetSeeds()[1].GetHealthy()})
		require.Len(t, sick.GetOrganizations(), 1)
		assert.Equal(t, "acme", sick.GetOrganizations()[0].GetName())
		assert.Contains(t, s.page("/seeds"), "no heartbeat")
	})
}

func TestASeedInTroubleIsAProblemByItself(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.change("e", func(shoot *landscape.Shoot) { shoot.Seed = "seed-2" })
		s.edit("d", func(shoot *gardener.Shoot) {
			shoot.Labels["shoot.gardener.cloud/status"] = "unhealthy"
			shoot.Status.Conditions = []gardener.Condition{{Type: "SeedSystemComponentsHealthy", Status: "False", Message: "Istio is down."}}
		})
		s.once()
		since := time.Now().Add(-time.Hour).Truncate(time.Second)
		s.PutSeed("seed-1", "eu-west", gardener.Condition{Type: "GardenletReady", Status: "Unknown", LastTransitionTime: metav1.NewTime(since)})
		s.once()

		summary := s.summary()
		assert.EqualValues(t, 1, summary.GetClustersNeedingAttention())
		require.Len(t, summary.GetCauses(), 2)
		assert.Equal(t, "SeedSystemComponentsHealthy", summary.GetCauses()[0].GetCause())
		s.finds(map[string]string{"cause:SeedSystemComponentsHealthy": "d"})
		problem := summary.GetCauses()[1]
		assert.Equal(t, "seed_unhealthy seed-1 0 4", fmt.Sprintf("%s %s %d %d", problem.GetCause(), problem.GetSeed(), problem.GetClusters(), problem.GetClustersOnSeed()))
		assert.True(t, since.Equal(problem.GetSince().AsTime()))
		const said = "On seed seed-1, GardenletReady is Unknown."
		assert.Equal(t, []string{said, ""}, []string{s.cluster("a").GetCluster().GetSeedTrouble(), s.cluster("e").GetCluster().GetSeedTrouble()})
		for _, path := range []string{"", "/clusters", "/clusters.csv", "/clusters/" + s.id("a"), "/events?seed=seed-1"} {
			assert.Contains(t, s.page(path), said, path)
		}

		s.PutSeed("seed-1", "eu-west")
		s.once()
		assert.Len(t, s.summary().GetCauses(), 1)
		assert.Equal(t, []string{" seed_health unhealthy>healthy", " seed_health healthy>unhealthy"}, s.events(&fleetv1.ListEventsRequest{Seed: new("seed-1")}))
	})
}

func TestASeedsProgressingNeitherBeginsNorEndsItsFault(t *testing.T) {
	s := newSite(t, "gardener")
	causeAfter := func(status gardener.ConditionStatus, age time.Duration) string {
		s.PutSeed("seed-1", "eu-west", gardener.Condition{Type: "SeedSystemComponentsHealthy", Status: status, LastTransitionTime: metav1.NewTime(time.Now().Add(-age))})
		s.once()
		problem := s.summary().GetCauses()[0]
		return fmt.Sprintf("%s for %.0f hours", problem.GetCause(), time.Since(problem.GetSince().AsTime()).Hours())
	}
	s.change("a", func(shoot *landscape.Shoot) {
		shoot.Failure, shoot.UnhealthySince = "istio timed out", time.Now().Add(-3*time.Hour)
	})
	assert.Equal(t, "operation_failed for 3 hours", causeAfter("Progressing", 700*time.Hour))
	assert.Equal(t, "seed_unhealthy for 5 hours", causeAfter("False", 5*time.Hour))
	assert.Equal(t, "seed_unhealthy for 5 hours", causeAfter("Progressing", time.Minute))
	assert.Equal(t, "seed_unhealthy for 5 hours", causeAfter("False", 0))
	assert.Equal(t, "operation_failed for 3 hours", causeAfter("True", 0))
}

func TestAnyConditionIsNamedAndFoundAndAnUnreadableShootIsNoRecovery(t *testing.T) {
	s := newSite(t, "gardener")
	s.once()
	for name, condition := range map[string]gardener.Condition{
		"a": {Type: "EmergencyStopShootReconciliations", Status: "True"}, "b": {Type: "example.com/check", Status: "False"},
		"c": {Type: "EmergencyStopShootReconciliations", Status: "False"},
	} {
		s.edit(name, func(shoot *gardener.Shoot) { shoot.Status.Conditions = []gardener.Condition{condition} })
	}
	s.once()
	s.finds(map[string]string{"cause:EmergencyStopShootReconciliations": "a", "cause:example.com/check": "b", "is:needs_attention": "ab"})
	assert.NotNil(t, s.cluster("a").GetCluster().GetCauseSince(), "it has no time of its own, but we saw it come")

	s.change("b", func(shoot *landscape.Shoot) { shoot.Garbled = "minimum" })
	s.once()
	assert.NotContains(t, s.page("/events"), "no longer needs attention")
	assert.Contains(t, s.page("/events"), "unknown whether the trouble has ended")
}

func TestAShootCountsFromTheStartOfItsWakingUntilItSleepsAgain(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		nodesAfter := func(change func(*landscape.Shoot)) []string {
			s.change("e", change)
			s.once()
			return s.cells("/organizations.csv", "zeta", "nodes")
		}
		assert.Equal(t, []string{"2"}, nodesAfter(func(shoot *landscape.Shoot) { shoot.Waking, shoot.Updating = true, true }))
		asked := s.shoots["e"].Queries()
		assert.Equal(t, []string{"2"}, nodesAfter(func(shoot *landscape.Shoot) {
			shoot.Waking, shoot.Updating, shoot.Hibernated, shoot.Failure = false, false, true, "a drain hangs"
		}))
		assert.Greater(t, s.shoots["e"].Queries(), asked)
		assert.Equal(t, []string{"0"}, nodesAfter(func(shoot *landscape.Shoot) { shoot.Failure = "" }))

		s.change("a", func(shoot *landscape.Shoot) {
			shoot.Hibernating, shoot.Updating, shoot.Health, shoot.UnhealthySince = true, true, "unhealthy", time.Now()
		})
		s.once()
		s.finds(map[string]string{"is:needs_attention": ""})
	})
}

func TestAWishIsNotAState(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		hoursAgo := func(hours int) metav1.Time { return metav1.NewTime(time.Now().Add(-time.Duration(hours) * time.Hour)) }
		s.PutSeed("dead", "eu-west", gardener.Condition{Type: "GardenletReady", Status: "Unknown", LastTransitionTime: hoursAgo(3)})
		s.change("a", func(shoot *landscape.Shoot) { shoot.Hibernating, shoot.Failure = true, "a drain hangs" })
		s.change("b", func(shoot *landscape.Shoot) { shoot.Waking, shoot.Failure = true, "one pool does not come up" })
		s.change("c", func(shoot *landscape.Shoot) { shoot.Waking, shoot.Seed = true, "dead" })
		s.change("d", func(shoot *landscape.Shoot) {
			shoot.Hibernating, shoot.Updating, shoot.Fault = true, true, landscape.Unavailable
		})
		s.edit("e", func(shoot *gardener.Shoot) {
			shoot.Spec.Provider.Workers[0].ControlPlane = &gardener.WorkerControlPlane{}
		})
		s.once()

		s.finds(map[string]string{
			"kubelet:1.33": "ab", "is:needs_attention": "abc", "cause:seed_unhealthy": "c", "is:collection_failing": "", "source:not-monitored": "e",
		})
		summary := s.summary()
		assert.Equal(t, []int32{4, 2}, []int32{summary.GetNodes(), summary.GetClustersUnmeasured()})
		assert.Equal(t, []int64{0, 0}, []int64{s.shoots["c"].Queries(), s.shoots["e"].Queries()})
	})
}

func TestAFailedSyncNeedsAttentionAndTenantsReadNothingOfGardeners(t *testing.T) {
	s := newSite(t, "fundament")
	s.exec("INSERT INTO tenant.cluster_outbox (cluster_id, event, status, status_info) VALUES ($1, 'updated', 'failed', 'its own')", "a")
	s.exec("INSERT INTO tenant.cluster_outbox (node_pool_id, event, status, status_info) SELECT id, 'updated', 'failed', 'of a pool' FROM tenant.node_pools WHERE cluster_id = $1", "b")
	s.once()
	for name, want := range map[string]string{"a": "its own", "b": "of a pool"} {
		c := s.cluster(name).GetCluster()
		assert.Equal(t, []string{"sync_failed", want, "CLUSTER_STATUS_RUNNING"}, []string{c.GetCause(), c.GetSyncError(), c.GetStatus().String()})
		assert.WithinDuration(t, time.Now(), c.GetCauseSince().AsTime(), 10*time.Minute)
		assert.Contains(t, s.page("/clusters/"+s.id(name)), want)
	}
	assert.Equal(t, "Pool general: of a pool", s.cluster("b").GetCluster().GetCauseDetail())

	s.db.Upgrade(t, pgtest.PoolStatus)
	s.exec("UPDATE tenant.node_pools SET status = 'error', status_message = 'no such machine' WHERE cluster_id = $1", "c")
	s.exec("UPDATE tenant.node_pools SET status = 'waiting' WHERE cluster_id = $1", "d")
	s.once()
	s.finds(map[string]string{"cause:pool_failed": "c", "is:needs_attention": "abc"})
	assert.Equal(t, "Pool general: no such machine", s.cluster("c").GetCluster().GetCauseDetail())
	assert.Equal(t, "waiting", s.cluster("d").GetNodePools()[0].GetStatus())

	for _, role := range []string{database.LoginTenantAPI, database.LoginPublicAPI} {
		for _, query := range []string{"facts FROM fleetview.gardener_shoots", "cause_detail FROM fleetview.clusters", "message FROM fleetview.events", "conditions FROM fleetview.seeds"} {
			_, err := s.db.Pool(t, role).Exec(t.Context(), "SELECT "+query)
			assert.ErrorContains(t, err, "permission denied", role)
		}
	}
}

func TestTheNodesOwnFacts(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.change("a", func(shoot *landscape.Shoot) {
			shoot.Nodes[0].Kubelet, shoot.Nodes[0].System, shoot.Nodes[0].MachineType = "1.32.7", "Flatcar 4152", "c5.large"
			shoot.Nodes[0].Cordoned, shoot.Nodes[1].Pressure, shoot.Nodes[1].Relabelled = true, "DiskPressure", true
			shoot.TwoReplicas, shoot.Alerts = true, map[string]string{"ApiServerNotReachable": "blocker"}
		})
		s.change("b", func(shoot *landscape.Shoot) { shoot.Fault = landscape.Unavailable })
		s.change("d", func(shoot *landscape.Shoot) { // more kinds of nodes than are kept
			for i := range 25 {
				node := landscape.NewNode(fmt.Sprint("node-", i), "genee16d")
				node.System = node.Name
				shoot.Nodes = append(shoot.Nodes, node)
			}
		})
		s.edit("c", func(shoot *gardener.Shoot) { landscape.UseProfile(shoot, "timeless", "1592.9.0") })
		s.once()
		assert.EqualValues(t, 1, s.shoots["a"].Queries())

		a := s.cluster("a").GetCluster()
		facts := a.GetSnapshot().GetNodeFacts()
		var tallies []string
		for _, list := range [][]*fleetv1.NodeTally{facts.GetKubeletVersions(), facts.GetOperatingSystems(), facts.GetMachineTypes(), facts.GetPressures()} {
			for _, tally := range list {
				assert.EqualValues(t, 1, tally.GetNodes(), tally)
				tallies = append(tallies, tally.GetValue())
			}
		}
		assert.Equal(t, []string{"1.32.7", "1.33.4", "Flatcar 4152", "Garden Linux 1877.2", "c5.large", "m5.xlarge", "DiskPressure"}, tallies)
		assert.Equal(t, []int32{1, 1}, []int32{facts.GetNodesUnderPressure(), facts.GetNodesCordoned()})
		require.Len(t, facts.GetAlerts(), 1)
		assert.Equal(t, []string{"1.32.7"}, a.GetOtherKubeletVersions())

		s.finds(map[string]string{
			"version:1.32": "a", "version:<1.33": "a", "version:1.33": "abcde", "-version:1.33": "ad", "version:=1.32.7": "",
			"kubelet:<=1.32": "a", "kubelet:=1.33.4": "acde", "-kubelet:1.33": "abd", "kubelet:unknown": "bd",
			"alert:apiserver*": "a", "alert:blocker": "a", "alert:NotYetFiring": "", "image:flatcar": "a", "image:gardenlinux:1592": "c",
		})
		for query, want := range map[string]int32{"alert:any": 1, "kubelet:1.30": 2, "kubelet:1.30 org:zeta": 0, "kubelet:unknown": 0, "version:<1.30": 2, "version:=1.30.0": 0, "image:any": 2} {
			_, unsearched := s.list(&fleetv1.ListClustersRequest{Query: &query})
			assert.Equal(t, want, unsearched, query)
		}
		assert.Contains(t, s.page("/clusters?query=version:1.32"), "1 node on 1.32.7")
		assert.Contains(t, s.page("/clusters?query=org:acme+image:flatcar"), `query=org%3Aacme&#43;kubelet%3Aunknown">Show the `)
	})
}
