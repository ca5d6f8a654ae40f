package queue

import (
	"context"
	"flag"
	"log/slog"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var jobs = flag.Int("jobs", 30_000, "how many jobs TestTheQueueKeepsItsSize runs")

// The jobs are the scheduler's, and go through River under the collector's role. Only their work is left out.
func TestTheQueueKeepsItsSize(t *testing.T) {
	const roundSize, warmUp = 1000, 10
	db := pgtest.New(t)
	pool, workers := db.Pool(t, database.LoginCollector), river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[collectArgs]) error { return nil }))
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Schema: database.QueueSchema, Workers: workers, Queues: map[string]river.QueueConfig{healthyQueue: {MaxWorkers: roundSize}},
		FetchCooldown: fetchCooldown, ReindexerSchedule: river.NeverSchedule(), Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	require.NoError(t, client.Start(t.Context()))
	t.Cleanup(func() { <-client.Stopped() })

	clusters := make([]store.Waiting, roundSize)
	for i := range clusters {
		clusters[i] = store.Waiting{ID: uuid.New(), Seed: "seed"}
	}
	number := func(query string) (n int64) {
		require.NoError(t, db.Admin.QueryRow(t.Context(), query).Scan(&n))
		return n
	}
	var early, late int64
	for round := range *jobs / roundSize {
		for i := range clusters {
			clusters[i].Attempts = fleet.Attempts{Attempted: new(time.Now().Add(-time.Hour))}
		}
		_, err := client.InsertMany(t.Context(), dueJobs(clusters, time.Now(), time.Minute))
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			return number("SELECT count(*) FROM fleetview_river.river_job WHERE state = 'completed'") == roundSize
		}, time.Minute, 20*time.Millisecond)
		size := number("SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relnamespace = 'fleetview_river'::regnamespace AND relkind = 'r'")
		if round < warmUp {
			early = max(early, size)
		} else {
			late = max(late, size)
		}
		require.NoError(t, store.New(pool).DeleteSpentJobs(t.Context()))
		require.NoError(t, db.Exec(t.Context(), "VACUUM fleetview_river.river_job"))
	}
	t.Logf("at most %d kB in the first %d jobs, and %d kB up to job %d", early>>10, warmUp*roundSize, late>>10, *jobs)
	assert.InEpsilon(t, early, late, 0.4)
}
