package api

import (
	"context"
	"errors"
	"slices"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/budget"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/timerange"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

const (
	pushInterval = 15 * time.Second
	// The first push waits firstWait for its clusters, and a later one laterWait. Those that take longer are pending.
	firstWait = 3 * time.Second
	laterWait = 13 * time.Second
	// refreshWait is how long a push waits for a new range before it repeats the last one.
	refreshWait = 2 * time.Second
)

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
	// pending means that some cluster was not waited for.
	pending bool
}

// stream pushes until the client leaves, its token expires or the server shuts down.
// It authorizes each push anew, so a member who is removed meanwhile gets no more.
func (s metricsService) stream(ctx context.Context, authorize authorize, request streamRequest, send func(push) error) error {
	window, err := timerange.Parse(request, request.GetWindowSeconds(), time.Now())
	if err != nil {
		return connect.NewError(connect.CodeInvalidArgument, err)
	}
	release, err := s.quota.admitRange(ctx)
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := s.streamContext(ctx)
	defer cancel()
	view := s.reader.View(window)
	defer view.Close()
	ticker := time.NewTicker(pushInterval)
	defer ticker.Stop()

	refusedBefore := false
	for wait := firstWait; ; wait = laterWait {
		next, err := s.prepare(ctx, authorize, view, wait)
		// Once ctx has ended, a push would only say that every cluster is unreachable.
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err == nil {
			err = send(next)
		}
		// A stream that is open leaves a push out, rather than end because its organization is busy.
		// When a scope changes, its old range takes room until the other viewers' next push.
		_, refused := errors.AsType[*live.OverBudgetError](err)
		if passing := errors.Is(err, budget.ErrRateLimited) || (refused && !refusedBefore); err != nil && (wait == firstWait || !passing) {
			return err
		}
		refusedBefore = refused
		deliveryOf(ctx).end()
		if wait == firstWait && next.pending {
			continue // the rest follows as soon as it is there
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

func (s metricsService) prepare(ctx context.Context, authorize authorize, view *live.View, wait time.Duration) (push, error) {
	scope, err := authorize(ctx)
	if err == nil {
		err = view.Refresh(ctx, scope)
	}
	if err != nil {
		return push{}, err
	}
	rangeWait := wait
	if view.Whole() {
		rangeWait = refreshWait
	}
	awaited, cancel := context.WithTimeout(ctx, rangeWait)
	defer cancel()

	next := push{scope: scope, currents: s.reader.CurrentWithin(ctx, scope, wait)}
	next.series, err = s.report(ctx, scope, view.Await(awaited), rowsIn(next.currents))
	next.refreshed = timestamppb.Now()
	next.pending = slices.ContainsFunc(next.currents, func(c live.Current) bool { return c.Reason == live.Pending }) ||
		slices.ContainsFunc(next.series.GetUnavailable(), func(u *pb.Unavailable) bool { return u.GetReason() == live.Pending })
	return next, err
}
