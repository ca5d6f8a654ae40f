package coalesce

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

const (
	window = 10 * time.Millisecond
	// Each of these spoils the batch that it is in.
	refused, locked = -1, -2
)

var errRefused = errors.New("refused")

// doubler records the size of each call.
type doubler struct {
	mutex sync.Mutex
	sizes []int
}

func (d *doubler) run(ctx context.Context, inputs []int) (outputs []int, _ error) {
	d.mutex.Lock()
	d.sizes = append(d.sizes, len(inputs))
	d.mutex.Unlock()
	if slices.Contains(inputs, refused) {
		return nil, errRefused
	}
	if slices.Contains(inputs, locked) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	for _, input := range inputs {
		outputs = append(outputs, 2*input)
	}
	return outputs, nil
}

func TestEachCallerGetsItsOwnResult(t *testing.T) {
	for name, c := range map[string]struct {
		odd     int
		wantErr error
		within  time.Duration
	}{
		"all is well":   {odd: 99, within: window},
		"one fails":     {odd: refused, wantErr: errRefused, within: window},
		"one is locked": {odd: locked, wantErr: context.DeadlineExceeded, within: window + batchTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				d, started := &doubler{}, time.Now()
				group := Group[int, int]{Run: d.run, Window: window}

				_, err := group.Do(ctx, 0)
				assert.NoError(t, err)
				assert.Zero(t, time.Since(started), "an idle group does not wait")

				var callers sync.WaitGroup
				for input := range fullBatch - 2 {
					callers.Go(func() {
						output, err := group.Do(ctx, input)
						assert.NoError(t, err)
						assert.Equal(t, 2*input, output)
						assert.Equal(t, c.within, time.Since(started))
					})
				}
				_, err = group.Do(ctx, c.odd)
				assert.ErrorIs(t, err, c.wantErr)
				callers.Wait()
				assert.Equal(t, []int{1, fullBatch - 1}, d.sizes[:2])
			})
		})
	}
}

func TestACallerWhoLeavesDoesNotEndTheBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &doubler{}
		group := Group[int, int]{Window: window, Run: func(ctx context.Context, inputs []int) ([]int, error) {
			assert.NoError(t, ctx.Err())
			return d.run(ctx, inputs)
		}}
		_, err := group.Do(t.Context(), 0)
		assert.NoError(t, err)

		ctx, cancel := context.WithTimeout(t.Context(), window/2)
		defer cancel()
		_, err = group.Do(ctx, 1)
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		output, err := group.Do(t.Context(), 2)
		assert.NoError(t, err)
		assert.Equal(t, 4, output)
		assert.Equal(t, []int{1, 2}, d.sizes)
	})
}

func TestAFullBatchDoesNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, started := &doubler{}, time.Now()
		group := Group[int, int]{Run: d.run, Window: window}
		var callers sync.WaitGroup
		for input := range 1 + fullBatch {
			callers.Go(func() {
				_, err := group.Do(t.Context(), input)
				assert.NoError(t, err)
			})
		}
		callers.Wait()
		assert.ElementsMatch(t, []int{1, fullBatch}, d.sizes)
		assert.Zero(t, time.Since(started))
	})
}
