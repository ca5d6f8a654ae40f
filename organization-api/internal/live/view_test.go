package live

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/timerange"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

const week = 7 * 24 * 3600

// window slides, unless it has an end. Its lengths are in seconds.
func window(length, step int32, end *timestamppb.Timestamp) timerange.Window {
	if end != nil {
		length = 0
	}
	w, err := timerange.Parse(&pb.GetOrgWorkloadTimeSeriesRequest{StepSeconds: &step, End: end}, length, time.Now())
	if err != nil {
		panic(err)
	}
	return w
}

var lastHour = window(3600, 300, nil)

func push(t *testing.T, view *View, scope Scope) Series {
	require.NoError(t, view.Refresh(t.Context(), scope))
	return view.Await(t.Context()).Series()
}

func read(t *testing.T, reader *Reader, scope Scope, over timerange.Window) Series {
	view := reader.View(over)
	defer view.Close()
	return push(t, view, scope)
}

// pods counts the clusters in a series, since each has one pod at one moment.
func pods(series Series) (total int) {
	for _, point := range series.Points[Pods] {
		total += int(point.Value)
	}
	return total
}

func TestViewersShareARangeThatSurvivesTheFirstAndEndsWithTheLast(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		scope, first := scopeOf(10, "fine"), reader.View(window(week, 55, nil))
		leaving, leave := context.WithCancel(t.Context())
		require.NoError(t, first.Refresh(leaving, scope))
		var viewers sync.WaitGroup
		for range 100 {
			viewers.Go(func() { assert.Equal(t, 10, pods(read(t, reader, scope, window(week, 55, nil)))) })
		}
		synctest.Wait()
		leave()
		first.Close()
		viewers.Wait()
		assert.EqualValues(t, 10, source.requests.Load())
		assert.Empty(t, reader.ranges)
		assert.Equal(t, rangeCost.organization, reader.cost.Room(scope.Organization))
	})
}

func TestViewersOfDifferentThingsShareNothing(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		one := scopeOf(1, "fine")
		project := func(names ...string) Scope {
			return Scope{Organization: one.Organization, Clusters: one.Clusters, Project: &Project{Names: names}}
		}
		scopes := []Scope{one, project("a"), project("b"), project("a", "b"), project("a b"), {Organization: uuid.New(), Clusters: one.Clusters}}
		for _, scope := range scopes {
			view := reader.View(lastHour)
			defer view.Close()
			push(t, view, scope)
		}
		assert.EqualValues(t, len(scopes), source.requests.Load())
	})
}

func TestARangeIsReadAtMostOncePerStep(t *testing.T) {
	past := window(0, 300, timestamppb.New(time.Unix(1e6, 0)))
	for name, c := range map[string]struct {
		cluster  string
		window   timerange.Window
		requests int32
	}{
		"sliding":             {"fine", lastHour, 3},
		"in the past":         {"fine", past, 1},
		"failing":             {"fails", lastHour, 3},
		"failing in the past": {"fails", past, 3},
		"hanging":             {"hangs", lastHour, 3},
	} {
		withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
			view, scope := reader.View(c.window), scopeOf(1, c.cluster)
			defer view.Close()
			beat := time.Tick(15 * time.Second)
			for end := time.Now().Add(15 * time.Minute); time.Now().Before(end); <-beat {
				assert.Equal(t, c.cluster == "fine", pods(push(t, view, scope)) == 1, name)
			}
			assert.Equal(t, c.requests, source.requests.Load(), name)
		})
	}
}

func TestANewViewerGetsNoRangeThatIsOverAMinuteOld(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		daily, scope := window(week, 86400, nil), scopeOf(1, "fine")
		stream := reader.View(daily)
		defer stream.Close()
		push(t, stream, scope)
		time.Sleep(time.Hour)
		now := time.Now()
		assert.Equal(t, now.UnixMilli(), read(t, reader, scope, daily).Points[Pods][0].UnixMilli)
	})
}

func TestAStreamFollowsItsScopeAtOnce(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		view, scope := reader.View(lastHour), scopeOf(2, "fine")
		defer view.Close()
		scope.Clusters[1].Ready = false
		assert.Equal(t, NotReady, push(t, view, scope).Contributions[1].Reason)
		scope.Clusters[1].Ready = true
		assert.Equal(t, 2, pods(push(t, view, scope)))
		scope.Clusters = scope.Clusters[:1]
		assert.Equal(t, 1, pods(push(t, view, scope)))
		assert.Len(t, reader.ranges, 1)
	})
}

func TestAPushThatCannotWaitGetsWhatHasArrivedOrTheLastWholeRange(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		view, scope := reader.View(window(3600, 60, nil)), scopeOf(1, "hangs", "fine")
		defer view.Close()
		for _, want := range []Reason{Pending, Unreachable, Unreachable} {
			require.NoError(t, view.Refresh(t.Context(), scope))
			impatient, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			series := view.Await(impatient).Series()
			cancel()
			assert.Equal(t, want, series.Contributions[0].Reason)
			require.Len(t, series.Points[Pods], 1)
			assert.True(t, series.Points[Pods][0].Partial)
			assert.WithinDuration(t, time.Now(), time.UnixMilli(series.Points[Pods][0].UnixMilli), 70*time.Second, "the range still moves")
			time.Sleep(time.Minute)
		}
	})
}

func TestAClusterRunsFewRangesAtOnce(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		busy, start := scopeOf(1, "fine"), time.Now()
		var viewers sync.WaitGroup
		for i := range int32(3 * rangesPerCluster) {
			viewers.Go(func() { assert.Equal(t, 1, pods(read(t, reader, busy, window(3600, 60+i, nil)))) })
		}
		synctest.Wait()
		assert.EqualValues(t, rangesPerCluster, source.requests.Load())
		viewers.Wait()
		assert.Equal(t, 3*time.Second, time.Since(start))
	})
}

func TestPastABudgetTheRefusalNamesTheSmallestStepThatFits(t *testing.T) {
	for name, c := range map[string]struct {
		clusters, held int
		step           int32
		own            bool
	}{
		"an organization's clusters times points": {300, 2, 300, true},
		"an organization's points":                {1, 13, 55, true},
		"the process's clusters times points":     {300, 8, 300, false},
		"the process's points":                    {1, 90, 55, false},
	} {
		withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
			organization := uuid.New()
			open := func(step int32) error {
				view, scope := reader.View(window(week, step, nil)), scopeOf(c.clusters, "fails")
				if c.own {
					scope.Organization = organization
				}
				t.Cleanup(view.Close)
				return view.Refresh(t.Context(), scope)
			}
			for range c.held {
				require.NoError(t, open(c.step), name)
			}
			synctest.Wait()
			asked := source.requests.Load()
			var refusal *OverBudgetError
			require.ErrorAs(t, open(c.step), &refusal, name)
			step := int32(refusal.Step.Seconds())
			require.Error(t, open(step-1), name)
			synctest.Wait()
			assert.Equal(t, asked, source.requests.Load(), "a refusal asks no cluster")
			assert.NoError(t, open(step), name)
		})
	}
}

func TestRangesThatFollowEachOtherTooFastAreRefusedUntilThereIsRoom(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		scope := scopeOf(300, "fails")
		open := func(scope Scope) error {
			view := reader.View(window(week, 300, nil))
			defer view.Close()
			return view.Refresh(t.Context(), scope)
		}
		for range 3 {
			require.NoError(t, open(scope))
		}
		var refusal *OverBudgetError
		require.ErrorAs(t, open(scope), &refusal)
		assert.Positive(t, refusal.Step)
		require.NoError(t, open(scopeOf(300, "fails")), "another organization")
		time.Sleep(25 * time.Second)
		assert.NoError(t, open(scope))
	})
}

func TestARangeThatHasOutgrownItsRoomIsKeptAndCountedForAMinute(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		growing, err := timerange.Parse(&pb.GetOrgWorkloadTimeSeriesRequest{StepSeconds: new(int32(60)), Start: timestamppb.New(time.Now().Add(-time.Hour))}, 0, time.Now())
		require.NoError(t, err)
		view, scope := reader.View(growing), scopeOf(1, "fine")
		defer view.Close()
		push(t, view, scope)
		release, _ := reader.points.TryTake(scope.Organization, reader.points.Room(scope.Organization))
		defer release()

		time.Sleep(90 * time.Second)
		assert.Equal(t, 1, pods(push(t, view, scope)))
		assert.Zero(t, reader.points.Room(scope.Organization))
		time.Sleep(time.Minute)
		var refusal *OverBudgetError
		require.ErrorAs(t, view.Refresh(t.Context(), scope), &refusal)
		assert.EqualValues(t, 1, source.requests.Load())
	})
}

func TestNoAnswerCanAddStepsToASum(t *testing.T) {
	start := time.Unix(1e6, 0)
	sum := NewSum(shootmetrics.Range{Start: start, End: start.Add(10 * time.Minute), Step: time.Minute}, make([]Cluster, 20))
	for cluster := range 20 {
		var moments []shootmetrics.Moment
		for at := -time.Hour + time.Duration(cluster)*time.Millisecond; at < time.Hour; at += time.Second {
			moments = append(moments, shootmetrics.Moment{At: start.Add(at), Resources: shootmetrics.Resources{Pods: new(1.0)}})
		}
		sum.Add(cluster, moments)
	}
	points := sum.Series().Points[Pods]
	assert.Len(t, points, 13)
	for _, point := range points {
		assert.EqualValues(t, 20, point.Value)
	}
}
