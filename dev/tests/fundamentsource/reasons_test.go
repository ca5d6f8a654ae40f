package fundamentsource_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

func TestStaffLearnWhyTheExtensionWasNotUsed(t *testing.T) {
	job := func(state landscape.Job) func(*landscape.Shoot) {
		return func(s *landscape.Shoot) { s.TenantMetrics = state }
	}
	cases := []struct {
		change         func(*landscape.Shoot)
		reason, advice string
	}{
		{job(landscape.Absent), "extension_absent", "Enable the tenant-metrics extension"},
		{job(landscape.Down), "extension_down", "tenant-metrics is down"},
		{job(landscape.Stale), "extension_not_scraped", "no sample from the last 3 minutes"},
		{job(landscape.Unsynced), "extension_empty", "exports no pod"},
		{func(s *landscape.Shoot) {
			for i := range s.Pods[1:] {
				s.Pods[i+1].Unheard = true
			}
		}, "extension_frozen", "tenant-metrics is frozen"},
		{func(s *landscape.Shoot) { s.TenantMetrics, s.Nodes[0].KubeletDown = landscape.Down, true }, "extension_down", "covers only 9 of 10 nodes"},
	}
	s := newSite(t, len(cases))
	for i, c := range cases {
		s.change(i, c.change)
	}
	s.round()
	assert.NotRegexp(t, "(?i)(enable|install) the", s.page("/platform")+s.page("/platform/clusters?query=cluster-1")+s.collector(nil, "doctor"))

	for i, c := range cases {
		snapshot := s.cluster(i).GetCluster().GetSnapshot()
		assert.Equal(t, []string{"kubelet", c.reason}, []string{snapshot.GetPodsSource(), snapshot.GetPodsSourceReason()})
		assert.Contains(t, s.page(fmt.Sprint("/platform/clusters.csv?query=cluster-", i)), fmt.Sprint(",", c.reason, ",", snapshot.GetPodsNodesCovered(), ","))
		for _, text := range []string{s.clusterPage(i), s.collector(nil, "probe", s.Clusters[i].ID.String())} {
			assert.Contains(t, text, c.advice)
			if i > 0 {
				assert.NotContains(t, text, "Enable the", c.reason)
			}
		}
	}
}

func TestNothingIsStoredWhileTheAPIServerIsAway(t *testing.T) {
	s := newSite(t, 1)
	s.change(0, func(shoot *landscape.Shoot) { shoot.APIServerDown = true })
	s.round()
	snapshot := s.cluster(0).GetCluster().GetSnapshot()
	assert.Nil(t, snapshot.Nodes)
	assert.Equal(t, "no_data", snapshot.GetLastErrorKind())
	assert.Contains(t, snapshot.GetLastError(), "the API server has not answered")
}

func TestACentralStoresOwnReasonComesWithAdviceForIt(t *testing.T) {
	s := newSite(t, 1)
	const reason = "the number of matching timeseries exceeds 30000"
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprintf(w, `{"status":"error","errorType":"422","error":%q}`, "error when executing query="+r.FormValue("query")+": "+reason)
	}))
	defer store.Close()
	env := process.Env{"PROMETHEUS_URL": store.URL}

	running := process.Serve(t, "collector", s.CollectorEnv(env), "run")
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Contains(c, running.Output(), "a collection failed") }, testfleet.WaitTimeout, testfleet.WaitTimeout/2000)
	for _, text := range []string{running.Output(), s.collector(env, "probe", "org-0/cluster-0"), s.collector(env, "once"), s.clusterPage(0), s.page("/platform")} {
		assert.Contains(t, text, reason)
		assert.Contains(t, text, "Check its query limits")
		assert.NotContains(t, text, "login page")
	}
}
