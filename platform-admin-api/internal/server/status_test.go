package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestEveryStatusHasItsOwnValueInTheAPI(t *testing.T) {
	t.Parallel()
	showcase := sample.Showcase()
	showcase.Cluster(showcase.Organizations[0], &fundamentdb.Cluster{Name: "upgrading", Updating: true}, nil, nil)
	s := serve(t, showcase)
	for _, status := range fleet.LiveStatuses() {
		found := s.clusters(&fleetv1.ListClustersRequest{Query: new("status:" + string(status))})
		require.NotEmpty(t, found, status)
		for _, cluster := range found {
			assert.Equal(t, "CLUSTER_STATUS_"+strings.ToUpper(string(status)), cluster.GetStatus().String())
		}
	}
}

func TestSinceWhenAClusterNeedsAttention(t *testing.T) {
	t.Parallel()
	now := time.Now().Truncate(time.Second)
	at := func(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }
	failed := func(hours int) fundamentdb.Event { return fundamentdb.Event{Type: "status_error", At: at(hours)} }
	ready := fundamentdb.Event{Type: "status_ready", At: at(5)}
	cases := map[string]struct {
		status string
		events []fundamentdb.Event
		shoot  *sample.Shoot
		want   time.Time
	}{
		"failing conditions":        {"ready", []fundamentdb.Event{failed(9)}, &sample.Shoot{Healthy: new(false), UnhealthySince: at(2)}, at(2)},
		"unhealthy, start unknown":  {"ready", []fundamentdb.Event{failed(9)}, &sample.Shoot{Healthy: new(false)}, time.Time{}},
		"the first of this run":     {"error", []fundamentdb.Event{failed(9), ready, failed(4), failed(1)}, nil, at(4)},
		"an error that was mended":  {"lost", []fundamentdb.Event{failed(9), ready}, nil, time.Time{}},
		"no event, but conditions":  {"error", nil, &sample.Shoot{Healthy: new(false), UnhealthySince: at(3)}, at(3)},
		"in trouble once, fine now": {"ready", []fundamentdb.Event{failed(1)}, nil, time.Time{}},
	}
	fleet := &sample.Fleet{}
	organization := fleet.Organization("acme", "")
	for name, c := range cases {
		fleet.Cluster(organization, &fundamentdb.Cluster{Name: name, Status: c.status, Events: c.events}, c.shoot, nil)
	}
	found := serve(t, fleet).clusters(&fleetv1.ListClustersRequest{OrderBy: fleetv1.ClusterOrder_CLUSTER_ORDER_LONGEST_IN_TROUBLE.Enum()})
	assert.Equal(t, []string{
		"the first of this run", "no event, but conditions", "failing conditions",
		"an error that was mended", "unhealthy, start unknown", "in trouble once, fine now",
	}, names(found))
	for _, cluster := range found {
		if want := cases[cluster.GetName()].want; want.IsZero() {
			assert.Nil(t, cluster.GetNeedsAttentionSince(), cluster.GetName())
		} else {
			assert.WithinDuration(t, want, cluster.GetNeedsAttentionSince().AsTime(), 0, cluster.GetName())
		}
	}
}
