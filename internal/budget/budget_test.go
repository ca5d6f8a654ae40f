package budget

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOwnerIsHeldToItsShareAndAllToTheTotal(t *testing.T) {
	b := New[string](10, 6)
	_, taken := b.TryTake("a", 7)
	assert.False(t, taken)
	first, taken := b.TryTake("a", 5)
	require.True(t, taken)
	assert.Equal(t, []int64{1, 5}, []int64{b.Room("a"), b.Room("b")})
	_, taken = b.TryTake("b", 6)
	assert.False(t, taken)
	second, taken := b.TryTake("b", 5)
	require.True(t, taken)

	first()
	first()
	assert.EqualValues(t, 5, b.Room("a"), "a second release gives nothing back")
	second()
	assert.Empty(t, b.accounts)
}

func TestAnOwnersQueueHoldsNobodyElseUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, start := New[string](3, 2), time.Now()
		hold := func(ctx context.Context, owner string) {
			if release, err := b.Take(ctx, owner, 1); err == nil {
				time.Sleep(time.Second)
				release()
			}
		}
		impatient, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		for range 100 {
			go hold(impatient, "greedy")
		}
		synctest.Wait()
		hold(t.Context(), "modest")
		assert.Equal(t, time.Second, time.Since(start))

		time.Sleep(time.Minute)
		release, err := b.Take(t.Context(), "greedy", 100)
		require.NoError(t, err, "those who gave up left nothing behind")
		release()
		assert.Empty(t, b.accounts)
	})
}

func TestEachOwnerHasABurstAndThenItsOwnPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := NewRateLimiter[string](10, 100), time.Now()
		require.NoError(t, p.Wait(t.Context(), "busy", 60))
		p.Charge("busy", 90)
		soon, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, p.Wait(soon, "busy", 1), ErrRateLimited)
		require.NoError(t, p.Wait(soon, "other", 1000))
		assert.Zero(t, time.Since(start))
		require.NoError(t, p.Wait(t.Context(), "busy", 10))
		assert.Equal(t, 6*time.Second, time.Since(start))
	})
}
