package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
)

// slowClient takes a minute to read anything.
type slowClient struct{ *httptest.ResponseRecorder }

func (slowClient) Write(data []byte) (int, error) {
	time.Sleep(time.Minute)
	return len(data), nil
}

func TestLargeAnswersAreEncodedOneByOneAndHeldWithinABudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, start := newResponseLimiter(), time.Now()
		var encoded atomic.Int32
		answer := func(rows int) {
			trackDelivery(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.NoError(t, o.reserve(r.Context(), uuid.Nil, rows))
				time.Sleep(time.Second)
				encoded.Add(1)
				_, _ = w.Write(nil)
			})).ServeHTTP(slowClient{httptest.NewRecorder()}, httptest.NewRequestWithContext(context.Background(), http.MethodGet, "/", nil))
		}
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() { answer(4000) }) // 6 MB each, so four fit
		}
		for _, want := range []int32{1, 2, 3, 4, 4} {
			time.Sleep(time.Second)
			synctest.Wait()
			assert.Equal(t, want, encoded.Load())
		}
		answer(smallRows)
		assert.Equal(t, 66*time.Second, time.Since(start), "a small one did not wait")
		calls.Wait()
		assert.EqualValues(t, sendingPerOrganization, o.memory.Room(uuid.Nil))
	})
}
