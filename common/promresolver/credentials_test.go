package promresolver

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
)

// slowGarden takes a second for each read, and fails with the kind in failWith.
type slowGarden struct {
	reads    atomic.Int32
	failWith atomic.Value
}

func (g *slowGarden) credentials(t *testing.T) *credentials {
	t.Helper()
	m, err := newMetrics(nil, nil)
	require.NoError(t, err)
	return newCredentials(types.NamespacedName{}, func(ctx context.Context, _ types.NamespacedName) (*endpoint, error) {
		g.reads.Add(1)
		kind, _ := g.failWith.Load().(Kind)
		if kind == KindTimeout {
			<-ctx.Done()
			kind = KindGarden
		}
		time.Sleep(time.Second)
		if kind != "" {
			return nil, failure(kind, "failed")
		}
		return &endpoint{}, ctx.Err()
	}, func(*endpoint) {}, m)
}

func TestAReadOutlivesTheCallerThatStartedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g slowGarden
		c := g.credentials(t)
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := c.get(impatient)
		assert.Equal(t, KindGarden, KindOf(err))

		_, err = c.get(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, 1, g.reads.Load())
	})
}

func TestAReadHasItsOwnDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g slowGarden
		g.failWith.Store(KindTimeout)
		started := time.Now()
		_, err := g.credentials(t).get(t.Context())
		assert.Equal(t, KindGarden, KindOf(err))
		assert.Equal(t, readTimeout+time.Second, time.Since(started))
	})
}

func TestTheFirstRereadIsImmediateAndLaterOnesAreSpaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g slowGarden
		c := g.credentials(t)
		first, _ := c.get(t.Context())
		second, _ := c.renew(t.Context(), first)
		require.NotNil(t, second)
		shared, _ := c.renew(t.Context(), first)
		assert.Same(t, second, shared, "a caller that failed with the old one takes the new one")

		time.Sleep(8 * time.Second)
		tooSoon, err := c.renew(t.Context(), second)
		require.NoError(t, err)
		assert.Nil(t, tooSoon)
		time.Sleep(time.Second)
		third, _ := c.renew(t.Context(), second)
		assert.NotNil(t, third)
		assert.EqualValues(t, 3, g.reads.Load())
	})
}

func TestFailuresAreRememberedBriefly(t *testing.T) {
	for kind, memory := range map[Kind]time.Duration{KindNoMonitoring: 10 * time.Second, KindRefusedURL: 10 * time.Second, KindGarden: time.Second} {
		synctest.Test(t, func(t *testing.T) {
			var g slowGarden
			g.failWith.Store(kind)
			c := g.credentials(t)
			_, _ = c.get(t.Context())
			g.failWith.Store(Kind(""))

			time.Sleep(memory - time.Millisecond)
			_, err := c.get(t.Context())
			assert.Equal(t, kind, KindOf(err))
			time.Sleep(time.Millisecond)
			_, err = c.get(t.Context())
			require.NoError(t, err)
		})
	}
}

func TestCredentialsExpireAfterHoursButOutlastAnAbsentGarden(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g slowGarden
		c, other := g.credentials(t), g.credentials(t)
		first, _ := c.get(t.Context())
		_, _ = other.get(t.Context())
		assert.NotEqual(t, c.expires.Add(time.Second), other.expires, "jitter")
		after := func(wait time.Duration) *endpoint {
			time.Sleep(wait)
			_, _ = c.get(t.Context())
			time.Sleep(2 * time.Second) // the read in the background
			current, err := c.get(t.Context())
			require.NoError(t, err)
			return current
		}

		assert.Same(t, first, after(3*time.Hour))
		assert.EqualValues(t, 2, g.reads.Load())
		g.failWith.Store(KindGarden)
		assert.Same(t, first, after(6*time.Hour))
		assert.EqualValues(t, 3, g.reads.Load())
		g.failWith.Store(Kind(""))
		assert.NotSame(t, first, after(time.Minute))
	})
}

func TestTheFallbackIsTheLastLoginThatWorkedAtThatURL(t *testing.T) {
	for name, c := range map[string]struct {
		// Each reading is a host and a password.
		readings []string
		want     string
	}{
		"unchanged":                    {[]string{"a 1", "a 1"}, ""},
		"rotated":                      {[]string{"a 1", "a 2"}, "1"},
		"read again during a rotation": {[]string{"a 1", "a 2", "a 2"}, "1"},
		"rotated twice":                {[]string{"a 1", "a 2", "a 3"}, "1"},
		"rolled back":                  {[]string{"a 1", "a 2", "a 1"}, ""},
		"never sent to another host":   {[]string{"a 1", "a 2", "b 2"}, ""},
	} {
		kept := new(slowGarden).credentials(t)
		for _, reading := range c.readings {
			host, password, _ := strings.Cut(reading, " ")
			_, _ = kept.keep(&endpoint{url: &url.URL{Host: host}, login: login{password: password}}, nil)
		}
		assert.Equal(t, c.want, cmp.Or(kept.current.previous.Load(), &login{}).password, name)
	}
}
