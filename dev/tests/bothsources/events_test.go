package bothsources

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// events reads all pages, two events to each.
func (s *site) events(request *fleetv1.ListEventsRequest) (lines []string) {
	s.t.Helper()
	request.PageSize = new(int32(2))
	for newer := time.Now().Add(time.Minute); ; {
		response, err := s.api.ListEvents(s.t.Context(), connect.NewRequest(request))
		require.NoError(s.t, err)
		for _, e := range response.Msg.GetEvents() {
			require.False(s.t, e.GetTime().AsTime().After(newer), "newest first")
			newer, lines = e.GetTime().AsTime(), append(lines, fmt.Sprintf("%s %s %s>%s", e.GetClusterName(), e.GetKind(), e.GetFrom(), e.GetTo()))
		}
		if request.PageToken = response.Msg.NextPageToken; request.PageToken == nil {
			return lines
		}
	}
}

func TestEachChangeIsOneEventWhoeverSeesIt(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.change("d", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
		s.once()
		replicas := []*process.Process{s.run(), s.run()}

		// The muting shows when a sync has seen the routine reconcile before it.
		for _, updating := range []bool{true, false} {
			if s.fundament() {
				s.exec(fmt.Sprintf("UPDATE tenant.clusters SET shoot_updating = %t WHERE id = $1", updating), "a")
			}
			s.change("a", func(shoot *landscape.Shoot) { shoot.Updating = updating })
			s.edit("b", muted(updating))
			s.await("is:muted", map[bool]string{true: "b"}[updating])
		}
		require.Empty(t, s.events(&fleetv1.ListEventsRequest{}))

		s.change("a", func(shoot *landscape.Shoot) { shoot.Version, shoot.Seed = "1.33.5", "seed-2" })
		s.change("d", func(shoot *landscape.Shoot) { shoot.Hibernated = false })
		s.edit("e", fails("ERR_INFRA_DEPENDENCIES", "in the way", 0))
		want := []string{
			"a version 1.33.4>1.33.5", "a seed seed-1>seed-2", "d hibernation hibernated>awake", "d status hibernated>running",
			"e operation_failed Reconcile Succeeded>Reconcile Failed", "e cause >ERR_INFRA_DEPENDENCIES", "f created >running",
		}
		if s.fundament() {
			s.exec("UPDATE tenant.node_pools SET autoscale_max = 9 WHERE cluster_id = $1", "b")
			s.exec("UPDATE tenant.clusters SET deleted = now() WHERE id = $1", "c")
			want = append(want, "b pool general: 1–3 × m5.xlarge>general: 1–9 × m5.xlarge", "c deleted running>deleting")
		} else {
			s.change("b", func(shoot *landscape.Shoot) { shoot.Workers[0].Maximum = 9 })
			s.Remove(s.shoots["c"])
			want = append(want, "b pool genee16d: 1–3 × m5.xlarge>genee16d: 1–9 × m5.xlarge", "c deleted running>deleted", "e status running>error")
		}
		s.add("zeta", "f")
		s.await("seed:seed-1", "bdef")
		for _, replica := range replicas {
			require.NoError(t, replica.Stop())
		}
		s.once()
		// A new cluster may be asked before its Shoot is there, and a reconcile finds the Shoot of the deleted one.
		assert.ElementsMatch(t, want, without(s.events(&fleetv1.ListEventsRequest{}), "f collection", "c finding"))
		assert.Contains(t, s.page("/clusters/"+s.id("a")), "another seed")
		assert.Contains(t, s.page("/organizations/"+s.owners["zeta"].String()), "in the way")
	})
}

func TestTheTimelineHasWhatAPostMortemNeeds(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.once()
		unhealthy := func(conditions ...gardener.ConditionType) func(*gardener.Shoot) {
			return func(shoot *gardener.Shoot) {
				shoot.Labels["shoot.gardener.cloud/status"], shoot.Status.Conditions = "unhealthy", nil
				for i, kind := range conditions {
					since := metav1.NewTime(time.Now().Add(time.Duration(i-1) * 50 * time.Minute))
					shoot.Status.Conditions = append(shoot.Status.Conditions, gardener.Condition{Type: kind, Status: "False", Message: "=1+1", LastTransitionTime: since})
				}
			}
		}
		s.edit("a", unhealthy("EveryNodeReady"))
		s.edit("b", fails("ERR_INFRA_QUOTA_EXCEEDED", "no cores", 0))
		s.once()
		s.edit("a", unhealthy("EveryNodeReady", "APIServerAvailable"))
		s.edit("b", nil)
		s.edit("c", func(shoot *gardener.Shoot) {
			shoot.Status.LastOperation = &gardener.LastOperation{Type: "Reconcile", State: "Processing", LastUpdateTime: metav1.NewTime(time.Now().Add(-time.Hour))}
		})
		s.once()
		a := s.cluster("a").GetCluster()
		assert.InDelta(t, 50, a.GetCauseSince().AsTime().Sub(a.GetNeedsAttentionSince().AsTime()).Minutes(), 5)
		assert.WithinDuration(t, a.GetCauseSince().AsTime(), s.summary().GetCauses()[0].GetSince().AsTime(), 0)
		s.change("a", func(shoot *landscape.Shoot) { shoot.Edit, shoot.Seed = nil, "seed-2" })
		s.once()

		assert.ElementsMatch(t, []string{
			"a cause >nodes", "a cause nodes>api_server", "b cause >ERR_INFRA_QUOTA_EXCEEDED", "b cause ERR_INFRA_QUOTA_EXCEEDED>", "c cause >operation_stalled",
		}, s.events(&fleetv1.ListEventsRequest{Kind: new("cause"), Seed: new("seed-1")}))
		assert.Equal(t, []string{"a cause api_server>"}, s.events(&fleetv1.ListEventsRequest{Kind: new("cause"), Seed: new("seed-2")}))
		for _, seed := range []string{"seed-1", "seed-2"} {
			assert.Equal(t, []string{"a seed seed-1>seed-2"}, s.events(&fleetv1.ListEventsRequest{Kind: new("seed"), Seed: &seed}))
		}

		file, err := csv.NewReader(strings.NewReader(s.page("/events.csv?kind=condition&reverse=true&cluster_id=" + s.id("a")))).ReadAll()
		require.NoError(t, err)
		var lines []string
		for _, row := range file {
			lines = append(lines, strings.Join(row[5:], ","))
		}
		assert.ElementsMatch(t, []string{
			"organization_name,seed,from,to,message",
			"acme,seed-1,EveryNodeReady True,EveryNodeReady False,'=1+1",
			"acme,seed-1,APIServerAvailable True,APIServerAvailable False,'=1+1",
			"acme,seed-2,APIServerAvailable False,APIServerAvailable True,The condition is good again.",
			"acme,seed-2,EveryNodeReady False,EveryNodeReady True,The condition is good again.",
		}, lines)
		for _, slip := range []string{"kind=colour", "seed=", "seed=%00", "cluster=a"} {
			s.get(http.StatusBadRequest, "/events.csv?"+slip)
		}
	})
}

func TestCollectionFindingsAndFundamentHaveEventsThatLastTheirTime(t *testing.T) {
	s := newSite(t, "fundament")
	const insert = "INSERT INTO tenant.cluster_events (cluster_id, event_type, message, created) VALUES ($1, '%s', 'its message', now() - interval '%s')"
	s.exec(fmt.Sprintf(insert, "forgotten", "91 days"), "e")
	s.exec(fmt.Sprintf(insert, "status_ready", "1 day"), "e")
	s.change("a", func(shoot *landscape.Shoot) { shoot.Fault = landscape.Unavailable })
	s.exec("UPDATE tenant.clusters SET kubernetes_version = '1.34' WHERE id = $1", "b")
	s.exec("INSERT INTO tenant.cluster_outbox (cluster_id, event, status) VALUES ($1, 'updated', 'completed')", "b")
	s.once()
	s.once()
	mended := timestamppb.Now()
	s.exec(fmt.Sprintf(insert, "committed_late", "89 days"), "e")
	s.change("a", func(shoot *landscape.Shoot) { shoot.Fault = landscape.NoFault })
	s.exec("UPDATE tenant.clusters SET kubernetes_version = '1.33' WHERE id = $1", "b")
	s.once()

	ofFundament := []string{"e fundament >status_ready", "e fundament >committed_late"}
	ends := []string{"a collection_recovered unreachable>", "b finding_resolved kubernetes_version_mismatch>"}
	starts := []string{"a collection_failing >unreachable", "b finding_opened >kubernetes_version_mismatch"}
	assert.Equal(t, ends, s.events(&fleetv1.ListEventsRequest{Start: mended}))
	assert.Equal(t, append(starts, ofFundament...), s.events(&fleetv1.ListEventsRequest{End: mended}))
	assert.Equal(t, ofFundament, s.events(&fleetv1.ListEventsRequest{OrganizationId: s.owners["zeta"].String()}))
	assert.Equal(t, starts[:1], s.events(&fleetv1.ListEventsRequest{ClusterId: s.id("a"), Kind: new("collection_failing")}))
	assert.Contains(t, s.page("/events?kind=fundament&start=2020-01-01T00:00"), "its message")
	for _, slip := range []string{"kind=colour", "start=yesterday", "cluster_id=a", "start=2030-01-02T00:00&end=2030-01-01T00:00"} {
		s.get(http.StatusBadRequest, "/events?"+slip)
	}

	s.run(process.Env{"EVENT_RETENTION": "48h"})
	s.awaitRows("SELECT to_value FROM fleetview.events WHERE kind = 'fundament'", "status_ready")
}

func muted(on bool) func(*gardener.Shoot) {
	return func(shoot *gardener.Shoot) {
		shoot.Annotations["dashboard.gardener.cloud/ignore-issues"] = fmt.Sprint(on)
	}
}

func without(lines []string, prefixes ...string) []string {
	return slices.DeleteFunc(lines, func(line string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	})
}
