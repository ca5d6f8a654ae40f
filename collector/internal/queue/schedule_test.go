package queue

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestFailingClustersQueueApartAndABlipGoesFirst(t *testing.T) {
	now := time.Now()
	timedOut := func(failures int32) store.Waiting {
		long := now.Add(-time.Hour)
		return store.Waiting{ID: uuid.New(), Attempts: fleet.Attempts{Attempted: &long, LastErrorKind: "timeout", LastErrorAt: &long, Failures: failures}}
	}
	jobs := dueJobs([]store.Waiting{{ID: uuid.New()}, timedOut(1), timedOut(900)}, now, time.Minute)
	require.Len(t, jobs, 3)
	assert.Equal(t, healthyQueue, jobs[0].InsertOpts.Queue)
	assert.Equal(t, slowQueue, jobs[1].InsertOpts.Queue)
	assert.Equal(t, slowQueue, jobs[2].InsertOpts.Queue)
	assert.Equal(t, []int{2, 4}, []int{jobs[1].InsertOpts.Priority, jobs[2].InsertOpts.Priority})
}
