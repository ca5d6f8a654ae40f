package faults_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
)

func TestEverythingWorksHoweverItConnects(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ poolMode, execMode string }{
		"PgBouncer in transaction mode":     {"transaction", ""},
		"the same with the simple protocol": {"transaction", "simple_protocol"},
		"PgBouncer in session mode":         {"session", ""},
		"directly in the mode exec":         {"", "exec"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := *pgtest.New(t)
			if c.poolMode != "" {
				pooled, stop, err := db.BehindPgBouncer(t.Context(), c.poolMode)
				require.NoError(t, err)
				t.Cleanup(stop)
				db.Database = pooled
			}
			if c.execMode != "" {
				db.Database = db.With("default_query_exec_mode", c.execMode)
			}
			p := startPlatform(t, &db)
			p.awaitRecovery()
			p.useEverything()
			for _, service := range []*process.Process{p.collector, p.staff, p.public, p.tenants} {
				assert.NotRegexp(t, `"level":"(ERROR|WARN)".*(SQLSTATE|encode|scan)`, service.Output())
			}

			migration := process.Exec(t, "collector", process.Env{"DATABASE_URL": db.AdminURL()}, "migrate")
			if c.poolMode == "transaction" {
				assert.Equal(t, 1, migration.ExitCode)
				assert.Contains(t, migration.Stderr, "pool_mode=session")
			} else {
				assert.Zero(t, migration.ExitCode, migration.Stderr)
			}
		})
	}
}

// useEverything makes calls side by side, so that they change server connections.
func (p platform) useEverything() {
	organization, cluster := p.Organizations[0], p.Clusters[0]
	tenant := tokens.Tenant(secret, organization.Members[0].User, organization.ID)
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			for _, path := range []string{
				"", "/clusters", "/clusters?query=version:<1.34+namespace:namespace-1+status:running+org:" + organization.ID.String(), "/clusters.csv",
				"/clusters/" + cluster.ID.String(), "/organizations", "/organizations/" + organization.ID.String(), "/drift",
			} {
				status, body := p.send(p.t, http.MethodGet, p.staff.URL+"/platform"+path, tokens.Staff(secret), "")
				assert.Equal(p.t, http.StatusOK, status, "%s: %.200s", path, body)
			}
			for method, request := range map[string]string{
				"ClusterService/ListClusters": "{}", "ClusterService/GetCluster": `{"clusterId":"` + cluster.ID.String() + `"}`,
				"MetricsService/GetOrgWorkloadTimeSeries":     `{"stepSeconds":604800}`,
				"MetricsService/GetProjectWorkloadTimeSeries": `{"stepSeconds":604800,"projectId":"` + cluster.Projects[0].ID.String() + `"}`,
				"PublicListingService/SetPublicListing":       `{"listed":false}`,
			} {
				status, body := p.send(p.t, http.MethodPost, p.tenants.URL+"/organization.v1."+method, tenant, request)
				assert.Equal(p.t, http.StatusOK, status, "%s: %.200s", method, body)
			}
		})
	}
	users.Wait()
}
