package gardenconn

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
)

var errRefused = errors.New("refused")

func TestALateSubscriberFirstGetsWhatExists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, g := newWatcher(t, ProjectOptions{Static: []string{"static"}})
		run(t, w)
		g.put("a", "a")
		g.put("b", "b")
		g.remove("b")

		late := subscribe(w, "late", nil)
		assert.ElementsMatch(t, []string{"added a", "added static"}, late.take())
		pass(resyncInterval)
		assert.Equal(t, []string{"resync a", "resync static"}, late.take())
	})
}

func TestASlowSubscriberBlocksNoOtherAndMissesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, g := newWatcher(t, ProjectOptions{})
		resume := make(chan struct{})
		slow := subscribe(w, "slow", func(context.Context, Event) error { <-resume; return nil })
		quick := subscribe(w, "quick", nil)
		run(t, w)
		g.put("a", "a")
		g.remove("a")
		g.put("a", "a")

		want := []string{"added a", "removed a", "added a"}
		assert.Equal(t, want, quick.take())
		assert.InDelta(t, 3, testutil.ToFloat64(w.metrics.backlog.WithLabelValues("slow")), 0)
		close(resume)
		synctest.Wait()
		assert.Equal(t, want, slow.take())
	})
}

func TestAFailedEventIsRetriedAndKeepsItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, g := newWatcher(t, ProjectOptions{})
		var healed atomic.Bool
		failing := subscribe(w, "failing", func(_ context.Context, event Event) error {
			if event.Type == Removed && !healed.Load() {
				return errRefused
			}
			return nil
		})
		other := subscribe(w, "other", nil)
		run(t, w)
		g.put("a", "a")
		g.remove("a")
		g.put("a", "a")
		g.put("b", "b")
		assert.Equal(t, []string{"added a", "removed a", "added a", "added b"}, other.take())
		assert.Equal(t, []string{"added a", "added b"}, failing.take(), "other namespaces go on")

		pass(3 * resyncInterval)
		assert.Equal(t, []string{"resync b", "resync b", "resync b"}, failing.take())
		assert.Positive(t, testutil.ToFloat64(w.metrics.failures.WithLabelValues("failing")))
		healed.Store(true)
		pass(slowestRetry)
		assert.Equal(t, []string{"removed a", "added a"}, failing.take())
	})
}

func TestARemovalGetsPastAnAddThatAlwaysFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, g := newWatcher(t, ProjectOptions{})
		events := subscribe(w, "test", func(_ context.Context, event Event) error {
			if event.Type == Added {
				return errRefused
			}
			return nil
		})
		run(t, w)
		g.put("a", "a")
		g.remove("a")
		pass(slowestRetry)

		assert.Equal(t, []string{"removed a"}, events.take())
		assert.Empty(t, w.subscribers[0].pending, "nothing is kept for a removed namespace")
		assert.Zero(t, testutil.ToFloat64(w.metrics.backlog.WithLabelValues("test")))
	})
}
