package live

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

// scripted is a shoots.Reader whose clusters act as they are named. Any other answers after a second.
type scripted struct {
	shoots.Reader
	requests atomic.Int32
}

// names holds the clusters' names by id, which is all that a shoots.Reader is told.
var names sync.Map

func (s *scripted) answer(ctx context.Context, cluster shoots.Cluster) error {
	s.requests.Add(1)
	takes := time.Second
	name, _ := names.Load(cluster.ID)
	switch name {
	case "fails":
		return errors.New("failed")
	case "hangs":
		takes = time.Hour
	}
	select {
	case <-time.After(takes):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *scripted) Usage(ctx context.Context, cluster shoots.Cluster) (shootmetrics.Usage, error) {
	return shootmetrics.Usage{}, s.answer(ctx, cluster)
}

func (s *scripted) History(ctx context.Context, cluster shoots.Cluster, _ []string, r shootmetrics.Range) ([]shootmetrics.Moment, error) {
	return []shootmetrics.Moment{{At: r.End}}, s.answer(ctx, cluster)
}

func withReader(t *testing.T, test func(*testing.T, *Reader, *scripted)) {
	synctest.Test(t, func(t *testing.T) {
		source := &scripted{}
		test(t, NewReader(source, slog.New(slog.DiscardHandler)), source)
		time.Sleep(time.Minute) // for the requests that outlive their viewers
	})
}

func named(name string) Cluster {
	cluster := Cluster{Cluster: shoots.Cluster{ID: uuid.New()}, Name: name, Ready: true}
	names.Store(cluster.ID, name)
	return cluster
}

func scopeOf(copies int, names ...string) Scope {
	var scope Scope
	for range copies {
		for _, name := range names {
			scope.Clusters = append(scope.Clusters, named(name))
		}
	}
	return scope
}

func TestViewersShareOneRequestThatSurvivesTheFirst(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		scope := scopeOf(1, "fine")
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		assert.Equal(t, Unreachable, reader.Current(impatient, scope)[0].Obstacle)

		var viewers sync.WaitGroup
		for range 100 {
			viewers.Go(func() { assert.Equal(t, None, reader.Current(t.Context(), scope)[0].Obstacle) })
			time.Sleep(shareFor / 100)
		}
		viewers.Wait()
		assert.EqualValues(t, 1, source.requests.Load())

		time.Sleep(2 * time.Second)
		synctest.Wait()
		assert.Empty(t, reader.shared, "nothing is kept of a cluster that nobody views")
		assert.Equal(t, time.Now(), reader.Current(t.Context(), scope)[0].Observed)
	})
}

func TestAFailureIsNotRemembered(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		scope := scopeOf(1, "fails")
		assert.Equal(t, Unreachable, reader.Current(t.Context(), scope)[0].Obstacle)
		names.Store(scope.Clusters[0].ID, "mended")
		assert.Equal(t, None, reader.Current(t.Context(), scope)[0].Obstacle)
	})
}

func TestClustersAreAskedSideBySideWithinBounds(t *testing.T) {
	for name, c := range map[string]struct {
		scope            Scope
		current, history time.Duration
		answered         int
	}{
		"three turns":      {scopeOf(2*sideBySide+1, "fine"), 3 * time.Second, 3 * time.Second, 2*sideBySide + 1},
		"some misbehave":   {scopeOf(5, "hangs", "fails", "fine"), currentTimeout, historyTimeout, 5},
		"all of many hang": {scopeOf(10*sideBySide, "hangs"), ScopeTimeout, ScopeTimeout, 0},
	} {
		withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
			start := time.Now()
			currents := reader.Current(t.Context(), c.scope)
			assert.Equal(t, c.current, time.Since(start), name)
			histories := reader.History(t.Context(), c.scope, shootmetrics.Range{})
			assert.Equal(t, c.current+c.history, time.Since(start), name)

			answered := 0
			for i, cluster := range c.scope.Clusters {
				assert.Equal(t, cluster, currents[i].Cluster)
				assert.Equal(t, currents[i].Obstacle, histories[i].Obstacle)
				if currents[i].Obstacle == None {
					answered++
				}
			}
			assert.Equal(t, c.answered, answered, name)
		})
	}
}

func TestAStreamReadsItsRangeAtMostOncePerStep(t *testing.T) {
	sliding := func(now time.Time) shootmetrics.Range {
		return shootmetrics.Range{Start: now.Add(-time.Hour), End: now, Step: 5 * time.Minute}
	}
	past := func(time.Time) shootmetrics.Range { return sliding(time.Unix(1e6, 0)) }
	for name, c := range map[string]struct {
		cluster  string
		rangeAt  func(time.Time) shootmetrics.Range
		requests int32
	}{
		"sliding":             {"fine", sliding, 3},
		"in the past":         {"fine", past, 1},
		"failing":             {"fails", sliding, 3},
		"failing in the past": {"fails", past, 3},
		"hanging":             {"hangs", sliding, 3},
	} {
		withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
			follower, scope := reader.Follow(c.rangeAt), scopeOf(1, c.cluster)
			beat := time.Tick(15 * time.Second)
			for end := time.Now().Add(15 * time.Minute); time.Now().Before(end); {
				assert.Equal(t, c.cluster == "fine", len(follower.History(t.Context(), scope)[0].Moments) == 1, name)
				<-beat
			}
			assert.Equal(t, c.requests, source.requests.Load(), name)
		})
	}
}

func TestAClusterThatJoinsAStreamLinesUpWithTheOthers(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		follower := reader.Follow(func(now time.Time) shootmetrics.Range { return shootmetrics.Range{End: now, Step: time.Hour} })
		scope := scopeOf(2, "fine")
		follower.History(t.Context(), Scope{Clusters: scope.Clusters[:1]})
		time.Sleep(time.Minute)
		histories := follower.History(t.Context(), scope)
		assert.Equal(t, histories[0].Moments, histories[1].Moments)
		assert.EqualValues(t, 2, source.requests.Load())
	})
}

func TestAClusterThatTurnsReadyJoinsAStreamAtOnce(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		follower := reader.Follow(func(now time.Time) shootmetrics.Range { return shootmetrics.Range{End: now, Step: time.Hour} })
		cluster := Cluster{Cluster: shoots.Cluster{ID: uuid.New()}}
		assert.Equal(t, NotReady, follower.History(t.Context(), Scope{Clusters: []Cluster{cluster}})[0].Obstacle)
		cluster.Ready = true
		assert.Equal(t, None, follower.History(t.Context(), Scope{Clusters: []Cluster{cluster}})[0].Obstacle)
	})
}

func TestARangeThatHangsHoldsUpNoLaterPush(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		follower := reader.Follow(func(now time.Time) shootmetrics.Range { return shootmetrics.Range{End: now, Step: time.Minute} })
		scope := scopeOf(1, "fine", "hangs")
		follower.History(t.Context(), scope)
		beat := time.Tick(15 * time.Second)
		for range 40 {
			start := <-beat
			histories := follower.History(t.Context(), scope)
			assert.LessOrEqual(t, time.Since(start), refreshWait)
			assert.WithinDuration(t, start, histories[0].Moments[0].At, 90*time.Second, "the range still moves")
			assert.Equal(t, Unreachable, histories[1].Obstacle)
		}
	})
}

func TestAClusterRunsFewRangesAtOnce(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		busy, start := scopeOf(1, "fine"), time.Now()
		var viewers sync.WaitGroup
		for range 3 * rangesPerCluster {
			viewers.Go(func() { assert.Equal(t, None, reader.History(t.Context(), busy, shootmetrics.Range{})[0].Obstacle) })
		}
		synctest.Wait()
		assert.EqualValues(t, rangesPerCluster, source.requests.Load())

		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		assert.Equal(t, Unreachable, reader.History(impatient, busy, shootmetrics.Range{})[0].Obstacle)
		reader.History(t.Context(), scopeOf(1, "fine"), shootmetrics.Range{})
		assert.Equal(t, time.Second+time.Millisecond, time.Since(start), "another cluster does not wait")

		viewers.Wait()
		assert.Equal(t, 3*time.Second, time.Since(start))
		assert.Empty(t, reader.ranges.queues)
	})
}
