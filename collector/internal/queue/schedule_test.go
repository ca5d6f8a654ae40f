package queue

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
)

func TestFailingClustersQueueApartAndABlipGoesFirst(t *testing.T) {
	now := time.Now()
	timedOut := func(failures int32) store.ClusterListUnqueuedRow {
		long := now.Add(-time.Hour)
		return store.ClusterListUnqueuedRow{ID: uuid.New(), Attempted: &long, LastErrorKind: new("timeout"), LastErrorAt: &long, Failures: &failures}
	}
	jobs := dueJobs([]store.ClusterListUnqueuedRow{{ID: uuid.New()}, timedOut(1), timedOut(900)}, now, time.Minute)
	require.Len(t, jobs, 3)
	assert.Equal(t, healthyQueue, jobs[0].InsertOpts.Queue)
	assert.Equal(t, failingQueue, jobs[1].InsertOpts.Queue)
	assert.Equal(t, failingQueue, jobs[2].InsertOpts.Queue)
	assert.Equal(t, []int{1, 4}, []int{jobs[1].InsertOpts.Priority, jobs[2].InsertOpts.Priority})
}
