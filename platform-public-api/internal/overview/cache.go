// Package overview reads the public overview and keeps it for a minute.
package overview

import (
	"context"
	"log/slog"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/protobuf/types/known/timestamppb"

	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

const (
	// Lifetime is how long an answer may be shown, by us and every cache downstream together.
	Lifetime = time.Minute
	// QueryTimeout is the longest that a visitor waits for the database.
	QueryTimeout = 5 * time.Second
)

// Answer is the overview at one moment. Visitors share it, so it must not be changed.
type Answer struct {
	Message *platformv1.GetPlatformOverviewResponse
	expires time.Time
}

// CacheControl returns the header that lets others keep the answer for the rest of its life.
func (a *Answer) CacheControl() string {
	return "public, max-age=" + strconv.Itoa(int(max(time.Until(a.expires), 0)/time.Second))
}

// Cache holds the current answer. It never holds an error, and never serves an expired answer.
type Cache struct {
	query   Query
	logger  *slog.Logger
	flight  singleflight.Group
	current atomic.Pointer[Answer]
}

// NewCache returns an empty cache. It logs each failed query, once for all who waited on it.
func NewCache(query Query, logger *slog.Logger) *Cache {
	return &Cache{query: query, logger: logger}
}

// Get returns the current answer. If there is none, concurrent callers share one query.
func (c *Cache) Get(ctx context.Context) (*Answer, error) {
	if answer := c.fresh(); answer != nil {
		return answer, nil
	}
	select {
	case result := <-c.flight.DoChan("", func() (any, error) { return c.refresh(ctx) }):
		return result.Val.(*Answer), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Cache) fresh() *Answer {
	if answer := c.current.Load(); answer != nil && time.Now().Before(answer.expires) {
		return answer
	}
	return nil
}

func (c *Cache) refresh(ctx context.Context) (*Answer, error) {
	// Another flight may have landed since the caller looked.
	if answer := c.fresh(); answer != nil {
		return answer, nil
	}
	// Others are waiting too, so the query outlives the visitor who started it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), QueryTimeout)
	defer cancel()

	// The clock starts before the query: an opt-out made while it runs may be missing from its rows.
	asked := time.Now()
	listed, err := c.query(ctx)
	if err != nil {
		c.logger.ErrorContext(ctx, "the overview is unavailable", "error", err)
		return nil, err
	}
	answer := &Answer{expires: asked.Add(Lifetime), Message: &platformv1.GetPlatformOverviewResponse{
		Totals: totalsOf(listed), Organizations: listed, GeneratedAt: timestamppb.New(asked),
	}}
	c.current.Store(answer)
	return answer, nil
}
