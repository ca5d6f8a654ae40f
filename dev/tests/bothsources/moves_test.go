package bothsources

import (
	"testing"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/history"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func (p past) minutesBySeed(query string) map[string]string {
	request := &fleetv1.GetAvailabilityReportRequest{Start: timestamppb.New(p.start), End: timestamppb.New(p.end), Query: &query}
	response, err := p.api.GetAvailabilityReport(p.t.Context(), connect.NewRequest(request))
	require.NoError(p.t, err)
	rows := map[string]string{}
	for _, row := range response.Msg.GetSeeds() {
		rows[row.GetSeed()] = kinds(row)
	}
	return rows
}

// move takes a Shoot to seed-2, with an operation that ended some minutes after the start.
func (p past) move(name string, minutes int) {
	p.change(name, func(shoot *landscape.Shoot) { shoot.Seed = "seed-2" })
	p.edit(name, func(shoot *gardener.Shoot) {
		shoot.Status.LastOperation = &gardener.LastOperation{Type: "Restore", State: "Succeeded", LastUpdateTime: metav1.NewTime(p.at(minutes))}
	})
}

func TestAMoveThatNobodySawSplitsTheMinutesAndAnOutage(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		p.fail("a", 40, 50, 125, 135)
		s.once()
		p.move("a", 128)
		s.history(0, nil)
		s.history(0, nil, "--again")

		assert.Equal(t, []string{"a 128-135 7 seed-2", "a 125-128 3 seed-1", "a 40-50 10 seed-1"}, p.outages(&fleetv1.ListOutagesRequest{}))
		left := "1075/13/0/0 4 met, 1 missed, 0 undecided"
		assert.Equal(t, map[string]string{"seed-1": left, "seed-2": "105/7/0/0 0 met, 1 missed, 0 undecided"}, p.minutesBySeed(""))
		assert.Equal(t, left, p.minutesBySeed("seed:seed-1")["seed-1"], "the search finds those that have left")

		_, err := s.db.Admin.Exec(t.Context(), "UPDATE fleetview.placements SET since = $1 WHERE seed = 'seed-2'", p.at(120))
		require.NoError(t, err)
		later := past{s, p.at(120), p.end}
		assert.NotContains(t, later.minutesBySeed("seed:seed-1"), "seed-2", "but not one that left as the range began")
	})
}

func TestASleepThatAnEarlierReleaseStoredIsSplitAtAMove(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	p.seeAsleep(60, 150, "a")
	s.change("a", func(shoot *landscape.Shoot) {
		shoot.Hibernated = false
		shoot.Seed = "seed-2"
		shoot.Gap = landscape.Span{Start: p.at(59), End: p.at(150)}
	})
	s.history(0, nil)
	_, err := s.db.Admin.Exec(t.Context(), "UPDATE fleetview.events SET happened = $1 WHERE kind = 'seed'", p.at(128))
	require.NoError(t, err)
	s.asBeforeProbes()
	s.history(0, nil)
	assert.Equal(t, map[string]string{
		"seed-1": "1019/0/68/1 4 met, 0 missed, 1 undecided", "seed-2": "90/0/22/0 1 met, 0 missed, 0 undecided",
	}, p.minutesBySeed(""))

	_, err = s.db.Admin.Exec(t.Context(), "DELETE FROM fleetview.hours")
	require.NoError(t, err)
	s.asBeforeProbes()
	var hibernated float64
	for _, row := range s.availability(history.Day.Floor(p.start), history.Day.Ceil(p.end)).GetSeeds() {
		hibernated += row.GetHibernatedMinutes()
	}
	assert.InDelta(t, 90, hibernated, 0, "a day without its hours stays whole")
}

func TestAMoveThatIsSeenLateChangesNothingThatIsStored(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	p.fail("a", 150, 180)
	s.history(0, nil)
	before := p.minutesBySeed("")
	p.move("a", 70)
	s.history(0, nil)

	assert.Equal(t, before, p.minutesBySeed(""))
	assert.Equal(t, []string{"a 150-180 30 seed-1"}, p.outages(&fleetv1.ListOutagesRequest{}))
	s.finds(map[string]string{"seed:seed-2": "a"})
}

// Gardener deletes the old seed's Prometheus, so each probe that is still to be read was made on the new seed.
func TestAMoveWithoutADateCountsFromWhenTheOldSeedWasLastSeen(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		s.once()
		_, err := s.db.Admin.Exec(t.Context(), "UPDATE fleetview.gardener_shoots SET last_seen = $1", p.at(50))
		require.NoError(t, err)
		for name, last := range map[string]gardener.LastOperation{"a": {Type: "Reconcile", State: "Succeeded"}, "b": {Type: "Restore", State: "Error"}} {
			last.LastUpdateTime = metav1.NewTime(p.at(235))
			p.gap(name, -60, 70)
			p.fail(name, 150, 180)
			s.change(name, func(shoot *landscape.Shoot) { shoot.Seed = "seed-2" })
			s.edit(name, func(shoot *gardener.Shoot) { shoot.Status.LastOperation = &last })
		}
		s.history(0, nil)

		assert.Equal(t, map[string]string{
			"seed-1": "720/0/0/100 3 met, 0 missed, 2 undecided", "seed-2": "280/60/0/40 0 met, 2 missed, 0 undecided",
		}, p.minutesBySeed(""))
		assert.ElementsMatch(t, []string{"a 150-180 30 seed-2", "b 150-180 30 seed-2"}, p.outages(&fleetv1.ListOutagesRequest{}))
	})
}
