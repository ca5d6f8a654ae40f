package api

import (
	"context"
	"fmt"
	"sync"

	"connectrpc.com/connect"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
)

// rangesPerUser is far more than a console with many tabs opens.
const rangesPerUser = 32

// quota limits each user's open streams and time series calls, as each holds its range in memory.
type quota struct {
	mutex sync.Mutex
	open  map[uuid.UUID]int
}

func newQuota() *quota { return &quota{open: map[uuid.UUID]int{}} }

// admit counts a call of the caller's until release is called.
func (q *quota) admit(ctx context.Context) (release func(), err error) {
	user := caller.From(ctx).User
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.open[user] == rangesPerUser {
		return nil, connect.NewError(connect.CodeResourceExhausted,
			fmt.Errorf("you have %d streams and time series calls open: close one, or wait until one ends", rangesPerUser))
	}
	q.open[user]++
	return func() {
		q.mutex.Lock()
		defer q.mutex.Unlock()
		if q.open[user]--; q.open[user] == 0 {
			delete(q.open, user)
		}
	}, nil
}
