// Package coalesce joins calls that are made at about the same time into one.
// PostgreSQL spends more on starting and committing a small statement than on its rows.
package coalesce

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// fullBatch starts without further waiting: it has gained most of what there is to gain, and its callers are idle.
	fullBatch = 10
	// idleAfter is longer than the pauses of a busy queue, which hands out its jobs in bursts.
	idleAfter = 100 * time.Millisecond
	// batchTimeout is how long one input, such as a locked row, can hold up the others.
	batchTimeout = time.Second
)

// Group makes the joined calls. It is safe for concurrent use.
type Group[In, Out any] struct {
	// Run returns one result for each input, in their order. It must be safe to repeat.
	Run func(context.Context, []In) ([]Out, error)
	// Window is how long a batch gathers inputs. A call that follows no other within idleAfter does not wait.
	Window time.Duration

	mutex    sync.Mutex
	open     *batch[In, Out]
	lastCall time.Time
}

type batch[In, Out any] struct {
	inputs     []In
	outputs    []Out
	err        error
	full, done chan struct{}
}

// Do returns the result for one input. If its batch fails, it runs that input
// alone, so that an error reaches only the caller whose input caused it.
func (g *Group[In, Out]) Do(ctx context.Context, input In) (output Out, err error) {
	if b, index := g.join(ctx, input); b != nil {
		select {
		case <-ctx.Done():
			return output, ctx.Err()
		case <-b.done:
		}
		if b.err == nil {
			return b.outputs[index], nil
		}
	}
	outputs, err := g.Run(ctx, []In{input})
	if err != nil {
		return output, err
	}
	return outputs[0], nil
}

// join returns no batch if the caller may start at once.
func (g *Group[In, Out]) join(ctx context.Context, input In) (_ *batch[In, Out], index int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	idle := time.Since(g.lastCall) > idleAfter
	g.lastCall = time.Now()
	if g.open == nil {
		if idle {
			return nil, 0
		}
		g.open = &batch[In, Out]{full: make(chan struct{}), done: make(chan struct{})}
		go g.flush(context.WithoutCancel(ctx), g.open)
	}
	if g.open.inputs = append(g.open.inputs, input); len(g.open.inputs) == fullBatch {
		close(g.open.full)
	}
	return g.open, len(g.open.inputs) - 1
}

func (g *Group[In, Out]) flush(ctx context.Context, b *batch[In, Out]) {
	select {
	case <-b.full:
	case <-time.After(g.Window):
	}
	g.mutex.Lock()
	g.open = nil
	g.mutex.Unlock()

	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	defer close(b.done)
	defer func() {
		if cause := recover(); cause != nil { // it comes again in the goroutine of the caller who caused it
			b.err = fmt.Errorf("panic: %v", cause)
		}
	}()
	b.outputs, b.err = g.Run(ctx, b.inputs)
}
