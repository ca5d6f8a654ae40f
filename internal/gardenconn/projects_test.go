package gardenconn

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANamespaceIsOursWhileAProjectNamesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewRegistry()
		w, g := newWatcher(t, ProjectOptions{Registerer: registry})
		events := subscribe(w, "test", nil)
		run(t, w)

		g.put("acme", "")
		assert.Empty(t, w.Snapshot(), "a new Project has no namespace yet")
		g.put("acme", "garden-x1")
		g.put("acme", "garden-x1")
		g.put("twin", "garden-x1")
		g.put("beta", "garden-b")
		g.remove("acme")
		assert.Equal(t, []string{"garden-b", "garden-x1"}, w.Snapshot())
		g.remove("twin")

		assert.False(t, w.Contains("garden-x1"))
		assert.True(t, w.Contains("garden-b"))
		assert.Equal(t, []string{"added garden-x1", "added garden-b", "removed garden-x1"}, events.take())
		assert.NoError(t, testutil.GatherAndCompare(registry, strings.NewReader(`
# HELP fleetview_projectwatch_events_total Namespaces added, removed and resynced.
# TYPE fleetview_projectwatch_events_total counter
fleetview_projectwatch_events_total{type="added"} 2
fleetview_projectwatch_events_total{type="removed"} 1
fleetview_projectwatch_events_total{type="resync"} 0
# HELP fleetview_projectwatch_namespaces Garden namespaces that are ours.
# TYPE fleetview_projectwatch_namespaces gauge
fleetview_projectwatch_namespaces 1
`), "fleetview_projectwatch_events_total", "fleetview_projectwatch_namespaces"))
	})
}

func TestAStaticNamespaceIsNeverRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, g := newWatcher(t, ProjectOptions{Static: []string{"garden", "garden"}})
		events := subscribe(w, "test", nil)
		run(t, w)
		g.put("garden", "garden")
		g.remove("garden")
		assert.Equal(t, []string{"garden"}, w.Snapshot())
		assert.Equal(t, []string{"added garden"}, events.take())
	})
}

func TestAStaticNamespaceMustBeAName(t *testing.T) {
	for _, name := range []string{"", "Garden", "garden/acme", "a b"} {
		_, err := NewProjects(nil, ProjectOptions{Static: []string{name}})
		assert.ErrorContains(t, err, strconv.Quote(name))
	}
}

func TestChangesMissedWhileDisconnectedArrive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, g := newWatcher(t, ProjectOptions{})
		g.put("gone", "garden-gone")
		g.put("replaced", "garden-old")
		events := subscribe(w, "test", nil)
		run(t, w)
		events.take()

		g.setDown(true)
		g.remove("gone")
		g.remove("replaced")
		g.put("replaced", "garden-new")
		assert.Equal(t, []string{"garden-gone", "garden-old"}, w.Snapshot(), "an outage removes nothing")
		require.NoError(t, w.WaitForSync(t.Context()))

		g.setDown(false)
		assert.Equal(t, []string{"garden-new"}, w.Snapshot())
		assert.ElementsMatch(t, []string{"removed garden-gone", "removed garden-old", "added garden-new"}, events.take())
	})
}

func TestWaitForSyncGivesTheReasonAndThenTheWholeList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, g := newWatcher(t, ProjectOptions{})
		g.put("acme", "garden-acme")
		g.setDown(true)
		run(t, w)
		require.ErrorContains(t, w.WaitForSync(t.Context()), "the garden is away")

		g.setDown(false)
		require.NoError(t, w.WaitForSync(t.Context()))
		assert.Equal(t, []string{"garden-acme"}, w.Snapshot())
	})
}

func TestSnapshotIsASortedCopyDuringChanges(t *testing.T) {
	w, _ := newWatcher(t, ProjectOptions{Static: []string{"static"}})
	var both sync.WaitGroup
	both.Go(func() {
		for i := range 500 {
			w.move("", strconv.Itoa(i))
			if i%2 == 0 {
				w.move(strconv.Itoa(i), "")
			}
		}
	})
	both.Go(func() {
		for range 500 {
			snapshot := w.Snapshot()
			assert.True(t, slices.IsSorted(snapshot) && slices.Contains(snapshot, "static"))
			clear(snapshot)
		}
	})
	both.Wait()
	assert.Len(t, w.Snapshot(), 251)
}
