package api

import (
	"context"
	"fmt"

	"connectrpc.com/connect"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/budget"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
)

const (
	// rangesPerUser is far more than a console with many tabs opens.
	rangesPerUser = 32

	callsPerProcess      = 4096
	callsPerOrganization = 256
)

// quota limits the open calls for metrics. Each holds a list of its scope's clusters, also if it shares all else.
type quota struct{ calls, ranges *budget.Budget[uuid.UUID] }

func newQuota() quota {
	return quota{calls: budget.New[uuid.UUID](callsPerProcess, callsPerOrganization), ranges: budget.Each[uuid.UUID](rangesPerUser)}
}

// admit counts a call of the caller's until release is called.
func (q quota) admit(ctx context.Context) (release func(), err error) {
	release, admitted := q.calls.TryTake(caller.From(ctx).Organization, 1)
	if !admitted {
		return nil, connect.NewError(connect.CodeResourceExhausted,
			fmt.Errorf("too many calls for metrics are open, of which an organization may have %d: close a stream, or try again later", callsPerOrganization))
	}
	return release, nil
}

// admitRange is admit for a stream or a time series.
func (q quota) admitRange(ctx context.Context) (release func(), err error) {
	releaseRange, admitted := q.ranges.TryTake(caller.From(ctx).User, 1)
	if !admitted {
		return nil, connect.NewError(connect.CodeResourceExhausted,
			fmt.Errorf("you have %d streams and time series calls open: close one, or wait until one ends", rangesPerUser))
	}
	releaseCall, err := q.admit(ctx)
	if err != nil {
		releaseRange()
		return nil, err
	}
	return func() {
		releaseCall()
		releaseRange()
	}, nil
}
