package overview_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

// source is a database that sees its rows as they were when the query began.
type source struct {
	takes    time.Duration
	down     atomic.Bool
	optedOut atomic.Bool
	queries  atomic.Int32
}

func (s *source) cache() *overview.Cache {
	return overview.NewCache(func(ctx context.Context) ([]*platformv1.ListedOrganization, error) {
		s.queries.Add(1)
		if s.down.Load() {
			return nil, errors.New("down")
		}
		var listed []*platformv1.ListedOrganization
		if !s.optedOut.Load() {
			listed = append(listed, &platformv1.ListedOrganization{Name: new("acme")})
		}
		select {
		case <-time.After(s.takes):
			return listed, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}, slog.New(slog.DiscardHandler))
}

func get(t *testing.T, cache *overview.Cache) *overview.Answer {
	t.Helper()
	answer, err := cache.Get(t.Context())
	require.NoError(t, err)
	return answer
}

func TestTheQuerySurvivesTheVisitorWhoStartedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &source{takes: 3 * time.Second}
		cache, start := db.cache(), time.Now()
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := cache.Get(impatient)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Second, time.Since(start))

		get(t, cache)
		assert.Equal(t, db.takes, time.Since(start))
		assert.EqualValues(t, 1, db.queries.Load())
	})
}

func TestAStalledQueryHoldsNobodyPastItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &source{takes: time.Hour}
		cache, start := db.cache(), time.Now()
		var visitors sync.WaitGroup
		for range 4 {
			visitors.Go(func() {
				_, err := cache.Get(t.Context())
				assert.ErrorIs(t, err, context.DeadlineExceeded)
				assert.Equal(t, overview.QueryTimeout, time.Since(start))
			})
			time.Sleep(time.Second)
		}
		visitors.Wait()
		assert.EqualValues(t, 1, db.queries.Load())
	})
}

func TestAnOptOutIsGoneFromEveryCacheWithinTheMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &source{takes: 4 * time.Second}
		cache := db.cache()
		// The worst case: just after a slow query has taken its snapshot.
		time.AfterFunc(time.Nanosecond, func() { db.optedOut.Store(true) })

		assert.Equal(t, "public, max-age=56", get(t, cache).CacheControl())
		time.Sleep(25500 * time.Millisecond)
		assert.Equal(t, "public, max-age=30", get(t, cache).CacheControl())
		time.Sleep(30 * time.Second)
		last := get(t, cache)
		assert.Equal(t, "public, max-age=0", last.CacheControl())
		assert.Len(t, last.Message.GetOrganizations(), 1)
		assert.EqualValues(t, 1, db.queries.Load())

		time.Sleep(500 * time.Millisecond)
		assert.Empty(t, get(t, cache).Message.GetOrganizations())
		assert.Equal(t, "public, max-age=0", last.CacheControl(), "never negative")
	})
}

func TestAnErrorIsNeitherRememberedNorCoveredByAnExpiredAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &source{}
		cache := db.cache()
		get(t, cache)
		time.Sleep(overview.Lifetime)

		db.down.Store(true)
		_, err := cache.Get(t.Context())
		require.Error(t, err)
		db.down.Store(false)
		assert.Equal(t, "public, max-age=60", get(t, cache).CacheControl())
	})
}
