package api

import (
	"context"
	"errors"
	"sync"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/timerange"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

const pushInterval = 15 * time.Second

type streamRequest interface {
	timerange.Request
	GetWindowSeconds() int32
}

// push is what a stream has to say at one moment.
type push struct {
	scope     live.Scope
	currents  []live.Current
	series    *pb.WorkloadTimeSeries
	refreshed *timestamppb.Timestamp
}

// stream pushes until the client leaves, its token expires or the server shuts down.
// It authorizes each push anew, so a member who is removed meanwhile gets no more.
func (s metricsService) stream(ctx context.Context, authorize authorize, request streamRequest, send func(push) error) error {
	window, err := timerange.Parse(request, request.GetWindowSeconds(), time.Now())
	if err != nil {
		return connect.NewError(connect.CodeInvalidArgument, err)
	}
	release, err := s.quota.admit(ctx)
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := s.streamContext(ctx)
	defer cancel()
	follower := s.reader.Follow(window.At)
	ticker := time.NewTicker(pushInterval)
	defer ticker.Stop()

	for {
		next, err := s.prepare(ctx, authorize, follower)
		// Once ctx has ended, a push would only say that every cluster is unreachable.
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return err
		}
		if err := send(next); err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// streamContext ends with a cause that tells the client what to do next.
func (s metricsService) streamContext(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-time.After(time.Until(caller.From(ctx).Expires)):
			cancel(connect.NewError(connect.CodeUnauthenticated, errors.New("the token has expired: reconnect with a new one")))
		case <-s.shutdown:
			cancel(connect.NewError(connect.CodeUnavailable, errors.New("the server is shutting down: reconnect")))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (s metricsService) prepare(ctx context.Context, authorize authorize, follower *live.Follower) (push, error) {
	scope, err := authorize(ctx)
	if err != nil {
		return push{}, err
	}
	next := push{scope: scope}
	var both sync.WaitGroup
	both.Go(func() { next.currents = s.reader.Current(ctx, scope) })
	next.series, err = sumUp(ctx, scope, follower.History(ctx, scope))
	both.Wait()
	next.refreshed = timestamppb.Now()
	return next, err
}
