package inventory_test

import (
	"context"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestAFailureChangesNoNumberAndASuccessClearsIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault     landscape.Fault
		kubeState landscape.Job
		kind      fleet.FailureKind
	}{
		"a success with an empty result": {fault: landscape.EmptyResult, kind: "no_data"},
		"the target is down":             {kubeState: landscape.Down, kind: "no_data"},
		"one of two targets is down":     {kubeState: landscape.HalfDown, kind: "no_data"},
		"the target is absent":           {kubeState: landscape.Absent, kind: "no_data"},
		"the last scrape is too old":     {kubeState: landscape.Stale, kind: "no_data"},
		"the target exports nothing yet": {kubeState: landscape.Unsynced, kind: "no_data"},
		"NaN":                            {fault: landscape.NaN, kind: "bad_response"},
		"warnings":                       {fault: landscape.Warnings, kind: "bad_response"},
		"isPartial":                      {fault: landscape.IsPartial, kind: "bad_response"},
		"HTML with status 200":           {fault: landscape.HTML, kind: "bad_response"},
		"an endless body":                {fault: landscape.EndlessBody, kind: "bad_response"},
		"a compressed, huge body":        {fault: landscape.GzipBomb, kind: "bad_response"},
		"a hang":                         {fault: landscape.Hang, kind: "timeout"},
		"NUL bytes and invalid UTF-8":    {fault: landscape.BinaryError, kind: "unreachable"},
		"another shoot's CA":             {fault: landscape.ForeignCA, kind: "tls"},
		"a wrong password":               {fault: landscape.WrongPassword, kind: "unauthorized"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			cluster, shoot := webshop()
			w.add(cluster, shoot)
			w.collect(cluster)
			before := w.numbers(cluster)

			w.landscape.Update(shoot, func(s *landscape.Shoot) { s.Fault, s.KubeState = c.fault, c.kubeState })
			if c.fault == landscape.Hang {
				w.collector.Timeout = 2 * time.Second
			}
			assert.Equal(t, c.kind, w.collect(cluster).Kind)
			first := w.failure(cluster)
			w.collect(cluster)
			second := w.failure(cluster)
			assert.Equal(t, before, w.numbers(cluster))
			assert.Equal(t, string(c.kind), second.Kind, second.Message)
			assert.NotEmpty(t, second.Message)
			assert.LessOrEqual(t, utf8.RuneCountInString(second.Message), 500)
			assert.Equal(t, 2, second.Failures)
			assert.Equal(t, first.At, second.Since)
			assert.True(t, second.Attempted.After(first.Attempted))

			w.landscape.Update(shoot, func(s *landscape.Shoot) { s.Fault, s.KubeState = landscape.NoFault, landscape.Up })
			w.collector.Timeout = time.Minute
			w.collect(cluster)
			assert.Equal(t, failure{Attempted: *w.numbers(cluster).Observed}, w.failure(cluster))
		})
	}
}

func TestAClusterThatNeverAnsweredHasNoNumbers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cluster, shoot := webshop()
	shoot.NoSecret = true
	w.add(cluster, shoot)
	w.collect(cluster)
	assert.Equal(t, "no_monitoring", w.failure(cluster).Kind)
	assert.Equal(t, numbers{Pools: map[string]int{}, PoolsReady: map[string]int{}, Namespaces: map[string]int{}}, w.numbers(cluster))
}

func TestAShootThatIsNotAskedKeepsItsNumbersAndLosesItsError(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*landscape.Shoot)
		want   inventory.Outcome
	}{
		"hibernated":  {func(s *landscape.Shoot) { s.Hibernated = true }, inventory.Hibernated},
		"for testing": {func(s *landscape.Shoot) { s.Testing = true }, inventory.NotMonitored},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			cluster, shoot := webshop()
			w.add(cluster, shoot)
			w.collect(cluster)
			w.landscape.Update(shoot, func(s *landscape.Shoot) { s.Fault = landscape.Forbidden })
			w.collect(cluster)
			before, failed := w.numbers(cluster), w.failure(cluster)

			w.landscape.Update(shoot, func(s *landscape.Shoot) { c.change(s); s.Version = "1.34.0" })
			w.awaitShoot(cluster, func(target promresolver.Target) bool { return target.Shoot.KubernetesVersion == "1.34.0" })
			assert.Equal(t, c.want, w.collect(cluster).Outcome)
			assert.Equal(t, before, w.numbers(cluster))
			assert.Empty(t, w.failure(cluster).Kind)
			assert.True(t, w.failure(cluster).Attempted.After(failed.Attempted))
			assert.EqualValues(t, 2, shoot.Queries())
		})
	}
}

func TestARefusedResultIsStoredInNoPart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cluster, shoot := webshop()
	w.add(cluster, shoot)
	require.NoError(t, w.db.Exec(t.Context(), "ALTER TABLE fleetview.namespace_snapshots ADD CHECK (pods <> 2)"))
	w.collect(cluster)
	assert.Equal(t, "store", w.failure(cluster).Kind)
	assert.Nil(t, w.numbers(cluster).Nodes)
	assert.Zero(t, w.countRows("node_pool_snapshots"))
}

func (w world) countRows(table string) (count int) {
	require.NoError(w, w.db.Admin.QueryRow(w.Context(), "SELECT count(*) FROM fleetview."+table).Scan(&count))
	return count
}

func TestAClusterDeletedDuringItsCollectionGetsNoRow(t *testing.T) {
	t.Parallel()
	for _, fault := range []landscape.Fault{landscape.NoFault, landscape.Unavailable} {
		w := newWorld(t)
		cluster, shoot := webshop()
		shoot.Fault = fault
		shoot.OnQuery = func() {
			assert.NoError(t, w.db.Exec(t.Context(), "UPDATE tenant.clusters SET deleted = now()"))
			w.sync()
		}
		w.add(cluster, shoot)
		assert.Equal(t, inventory.Skipped, w.collect(cluster).Outcome)
		assert.Zero(t, w.countRows("cluster_snapshots")+w.countRows("node_pool_snapshots")+w.countRows("namespace_snapshots"))
	}
}

func TestShuttingDownIsNoFailureOfTheShoot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cluster, shoot := webshop()
	ctx, shutDown := context.WithCancel(t.Context())
	shoot.Fault, shoot.OnQuery = landscape.Hang, shutDown
	w.add(cluster, shoot)
	assert.Equal(t, inventory.Interrupted, w.collector.Collect(ctx, cluster.ID, nil).Outcome)
	assert.Zero(t, w.countRows("cluster_snapshots"))
}

func TestAPausedAttemptNeverReplacesANewerOne(t *testing.T) {
	t.Parallel()
	for _, pausedEndsIn := range []landscape.Fault{landscape.NoFault, landscape.Unavailable} {
		w := newWorld(t)
		cluster, shoot := webshop()
		paused, resume := make(chan struct{}), make(chan struct{})
		shoot.Fault, shoot.OnQuery = pausedEndsIn, func() { close(paused); <-resume }
		w.add(cluster, shoot)
		var older sync.WaitGroup
		older.Go(func() { assert.Equal(t, inventory.Skipped, w.collect(cluster).Outcome) })

		<-paused
		w.landscape.Update(shoot, func(s *landscape.Shoot) { s.Fault, s.OnQuery = landscape.NoFault, nil })
		w.collect(cluster)
		newer := w.numbers(cluster)
		w.landscape.Update(shoot, func(s *landscape.Shoot) { s.Nodes, s.Pods = s.Nodes[:1], s.Pods[:1] })
		close(resume)
		older.Wait()
		assert.Equal(t, newer, w.numbers(cluster))
		assert.Empty(t, w.failure(cluster).Kind)
	}
}

func TestAJobIsVoidOnceAnotherAttemptHasRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cluster, shoot := webshop()
	w.add(cluster, shoot)
	var never time.Time
	assert.Equal(t, inventory.Collected, w.collector.Collect(t.Context(), cluster.ID, &never).Outcome)
	assert.Equal(t, inventory.Skipped, w.collector.Collect(t.Context(), cluster.ID, &never).Outcome)
	assert.EqualValues(t, 1, shoot.Queries())
}
