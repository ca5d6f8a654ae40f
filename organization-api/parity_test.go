package main

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
)

// bothViews runs the real collector once, and then the real staff and tenant APIs, each under its own role.
func bothViews(t *testing.T, db *pgtest.DB, source process.Env) (tenantURL string, staffView func(*fundamentdb.Cluster) *fleetv1.GetClusterResponse) {
	t.Helper()
	as := func(role string) process.Env {
		env := process.Env{"DATABASE_URL": db.URL(role), "JWT_SECRET": secret}
		maps.Copy(env, source)
		return env
	}
	const someClustersFailed = 3
	round := process.Exec(t, "collector", as(database.LoginCollector), "once")
	require.Contains(t, []int{0, someClustersFailed}, round.ExitCode, round.Stderr)

	staff := fleetv1connect.NewFleetServiceClient(http.DefaultClient, process.Serve(t, "platform-admin-api", as(database.LoginStaffAPI)).URL)
	return process.Serve(t, name, as(database.LoginTenantAPI)).URL, func(cluster *fundamentdb.Cluster) *fleetv1.GetClusterResponse {
		request := connect.NewRequest(&fleetv1.GetClusterRequest{ClusterId: new(cluster.ID.String())})
		request.Header().Set("Authorization", "Bearer "+tokens.Staff(secret))
		response, err := staff.GetCluster(t.Context(), request)
		require.NoError(t, err, cluster.Name)
		return response.Msg
	}
}

func TestStaffAndTenantSeeTheSameStatusInEveryCase(t *testing.T) {
	t.Parallel()
	type (
		row    = fundamentdb.Cluster
		shoots = []*landscape.Shoot
	)
	syncs := func(statuses ...string) (rows []fundamentdb.Sync) {
		for _, status := range statuses {
			rows = append(rows, fundamentdb.Sync{Event: "updated", Status: status})
		}
		return append(rows, fundamentdb.Sync{Event: "ready", Status: "completed"}) // which is no sync
	}
	cases := []struct {
		want   fleet.Status
		row    row
		shoots shoots
	}{
		{fleet.Deleting, row{Name: "row deleted", Deleted: true}, shoots{{Hibernated: true}}},
		{fleet.Provisioning, row{Name: "never synced", Status: fundamentdb.NoStatus}, nil},
		{fleet.Error, row{Name: "first sync failed", Status: fundamentdb.NoStatus, Syncs: syncs("failed")}, nil},
		{fleet.Provisioning, row{Name: "later sync failed", Status: fundamentdb.NoStatus, Syncs: syncs("completed", "failed")}, nil},
		{fleet.Error, row{Name: "pending, sync failed", Status: "pending", Syncs: syncs("completed", "failed")}, nil},
		{fleet.Provisioning, row{Name: "pending, retrying", Status: "pending", Syncs: syncs("failed", "retrying")}, nil},
		{fleet.Provisioning, row{Name: "progressing", Status: "progressing", Syncs: syncs("failed")}, nil},
		{fleet.Hibernated, row{Name: "hibernated", Health: "unhealthy"}, shoots{{Hibernated: true}}},
		{fleet.Starting, row{Name: "starting", Health: "unhealthy", StatusMessage: fleet.WaitingForHealthChecks}, nil},
		{fleet.Unhealthy, row{Name: "unhealthy row", Health: "unhealthy", Updating: true}, shoots{{}}},
		{fleet.Unhealthy, row{Name: "unhealthy shoot"}, shoots{{Health: "unknown"}}},
		{fleet.Running, row{Name: "the row's health wins", Health: "healthy"}, shoots{{Health: "unhealthy"}}},
		{fleet.Running, row{Name: "contested"}, shoots{{Hibernated: true}, {Health: "unhealthy"}}},
		{fleet.Upgrading, row{Name: "upgrading", Updating: true}, shoots{{}}},
		{fleet.Running, row{Name: "running", Syncs: syncs("failed")}, shoots{{}}},
		{fleet.Error, row{Name: "error", Status: "error"}, shoots{{Hibernated: true}}},
		{fleet.Deleting, row{Name: "deleting", Status: "deleting"}, nil},
		{fleet.Stopped, row{Name: "deleted", Status: "deleted"}, nil},
		{fleet.Lost, row{Name: "lost", Status: "lost"}, nil},
		{fleet.Unspecified, row{Name: "from a newer host", Status: "migrating"}, nil},
	}
	db, garden := pgtest.New(t), landscape.New(t)
	var clusters []*fundamentdb.Cluster
	covered := map[fleet.Status]bool{}
	for i := range cases {
		c := &cases[i]
		c.row.ID, covered[c.want], clusters = uuid.New(), true, append(clusters, &c.row)
		for _, shoot := range c.shoots {
			shoot.ClusterID = c.row.ID.String()
			require.NoError(t, garden.Add(shoot))
		}
	}
	require.Len(t, covered, len(fleet.LiveStatuses()))
	acme := insertAcme(t, db, clusters...)
	tenantURL, staffView := bothViews(t, db, process.Env{"GARDENER_KUBECONFIG": garden.Kubeconfig})

	tenant := organizationv1connect.NewClusterServiceClient(http.DefaultClient, tenantURL)
	list, err := tenant.ListClusters(t.Context(), asAdmin(acme, &pb.ListClustersRequest{}))
	require.NoError(t, err)
	require.Len(t, list.Msg.GetClusters(), len(cases))
	listed := map[string]pb.ClusterStatus{}
	for _, cluster := range list.Msg.GetClusters() {
		listed[cluster.GetName()] = cluster.GetStatus()
	}
	for _, c := range cases {
		want := "CLUSTER_STATUS_" + strings.ToUpper(string(c.want))
		assert.Equal(t, want, staffView(&c.row).GetCluster().GetStatus().String(), c.row.Name)

		one, err := tenant.GetCluster(t.Context(), asAdmin(acme, &pb.GetClusterRequest{ClusterId: new(c.row.ID.String())}))
		require.NoError(t, err)
		assert.Equal(t, strings.Replace(want, "HIBERNATED", "STOPPED", 1), one.Msg.GetCluster().GetStatus().String(), c.row.Name)
		assert.Equal(t, one.Msg.GetCluster().GetStatus(), listed[c.row.Name], c.row.Name)
	}
}

func TestWithoutTheLegacyColumnsBothGoOnWithTheShoots(t *testing.T) {
	t.Parallel()
	db, cluster := pgtest.MigratedHost(t), &fundamentdb.Cluster{
		ID: uuid.New(), Name: "web", Region: "old", Version: "1.20", Pools: []*fundamentdb.Pool{{Name: "general", MachineType: "old"}},
		Syncs: []fundamentdb.Sync{{Event: "created", Status: "completed"}},
	}
	acme := insertAcme(t, db, cluster)
	garden := landscape.New(t, &landscape.Shoot{
		ClusterID: cluster.ID.String(), Region: "ap-south", Version: "1.34.2", Workers: []landscape.Worker{{Name: "genee16d", MachineType: "n2-standard-8"}},
	})
	source := process.Env{"GARDENER_KUBECONFIG": garden.Kubeconfig}
	_, staffView := bothViews(t, db, source)
	require.Equal(t, "old", staffView(cluster).GetNodePools()[0].GetMachineType())
	require.Len(t, staffView(cluster).GetFindings(), 1)

	db.Upgrade(t, pgtest.Announced)
	tenantURL, staffView := bothViews(t, db, source)
	staff := staffView(cluster)
	assert.Equal(t, []string{"ap-south", "1.34.2", "n2-standard-8"},
		[]string{staff.GetCluster().GetRegion(), staff.GetCluster().GetRequestedKubernetesVersion(), staff.GetNodePools()[0].GetMachineType()})
	assert.Empty(t, staff.GetFindings())
	tenant, err := organizationv1connect.NewClusterServiceClient(http.DefaultClient, tenantURL).GetCluster(t.Context(),
		asAdmin(acme, &pb.GetClusterRequest{ClusterId: new(cluster.ID.String())}))
	require.NoError(t, err)
	assert.Equal(t, []string{"ap-south", "1.34.2"}, []string{tenant.Msg.GetCluster().GetRegion(), tenant.Msg.GetCluster().GetKubernetesVersion()})
}

func TestATenantsPodCountEqualsTheStaffsInEveryMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"per-shoot", "central", "mock"} {
		t.Run(mode, func(t *testing.T) {
			db, garden := pgtest.New(t), landscape.New(t)
			acme := insertAcme(t, db)
			for clusterName, change := range map[string]func(*landscape.Shoot){
				"stock":        func(*landscape.Shoot) {},
				"dead kubelet": func(s *landscape.Shoot) { s.Nodes[0].KubeletDown = true },
				"unrestricted": func(s *landscape.Shoot) { s.Unrestricted, s.TwoReplicas = true, true },
				"extension":    func(s *landscape.Shoot) { s.TenantMetrics = landscape.Up },
				"half down":    func(s *landscape.Shoot) { s.TenantMetrics = landscape.HalfDown },
				"workerless":   func(s *landscape.Shoot) { s.Workerless = true },
			} {
				cluster := &fundamentdb.Cluster{
					ID: uuid.NewSHA1(uuid.Nil, []byte(clusterName)), Name: clusterName, // the id seeds the shoot
					Pools: []*fundamentdb.Pool{{Name: "general", Min: 2, Max: 4}},
					Projects: []*fundamentdb.Project{
						{Name: "shop", Namespaces: []*fundamentdb.Namespace{{Name: "web"}, {Name: "db"}, {Name: "jobs"}}},
						{Name: "blog", Namespaces: []*fundamentdb.Namespace{{Name: "web"}}},
					},
				}
				require.NoError(t, fundamentdb.InsertClusters(t.Context(), db.Admin, acme.ID, cluster))
				shoot := landscape.ShootFor(acme, cluster, 30)
				change(shoot)
				require.NoError(t, garden.Add(shoot))
				acme.Clusters = append(acme.Clusters, cluster)
			}
			tenantURL, staffView := bothViews(t, db, process.Env{
				"GARDENER_KUBECONFIG": garden.Kubeconfig, "PROMETHEUS_URL": strings.Replace(mode, "central", garden.CentralURL, 1),
			})
			tenant := organizationv1connect.NewMetricsServiceClient(http.DefaultClient, tenantURL)
			for _, cluster := range acme.Clusters {
				comparePods(t, tenant, acme, staffView(cluster))
			}
		})
	}
}

func comparePods(t *testing.T, tenant organizationv1connect.MetricsServiceClient, acme *fundamentdb.Organization, staff *fleetv1.GetClusterResponse) {
	cluster := staff.GetCluster()
	require.NotEmpty(t, cluster.GetSnapshot().GetPodsSource(), cluster.GetName())
	now, err := tenant.GetClusterWorkloadMetrics(t.Context(), asAdmin(acme, &pb.GetClusterWorkloadMetricsRequest{ClusterId: cluster.Id}))
	require.NoError(t, err)
	assert.Equal(t, cluster.GetSnapshot().GetPodsSource(), now.Msg.GetPodsSource(), cluster.GetName())
	assert.EqualValues(t, cluster.GetSnapshot().GetPods(), now.Msg.GetTotals().GetPods().GetUsed(), cluster.GetName())

	require.Len(t, staff.GetProjects(), 2)
	for _, project := range staff.GetProjects() {
		pods, known := int32(0), true
		for _, namespace := range project.GetNamespaces() {
			pods, known = pods+namespace.GetPods(), known && namespace.Pods != nil
		}
		now, err := tenant.GetProjectWorkloadMetrics(t.Context(), asAdmin(acme, &pb.GetProjectWorkloadMetricsRequest{ProjectId: project.Id}))
		require.NoError(t, err)
		assert.Equal(t, !known || now.Msg.GetTotals().GetCpu() == nil, now.Msg.GetMetricsUnavailable(), cluster.GetName())
		assert.EqualValues(t, pods, now.Msg.GetTotals().GetPods().GetUsed(), cluster.GetName())
	}
}
