package promresolver

import (
	"context"
	"errors"
	"io"
	"time"
)

// allowance is what the answers of one reading may take.
type allowance struct {
	budget      answerBudget
	owner       string
	limit, used int
	// held is the memory of the bodies that are whole.
	held int
	// A large reading has either a place or room among the idle ones, which release gives back.
	large, placed bool
	release       func()
}

// The allowance travels in the context, because api.Client has no other room for it.
type allowanceKey struct{}

func withAllowance(ctx context.Context, a *allowance) context.Context {
	return context.WithValue(ctx, allowanceKey{}, a)
}

func allowanceIn(ctx context.Context) *allowance {
	a, _ := ctx.Value(allowanceKey{}).(*allowance)
	return a
}

func (a *allowance) acquireSlot(ctx context.Context) error {
	if a.placed {
		return nil
	}
	if !a.large {
		if err := a.budget.rate.Wait(ctx, a.owner, usualLargeBytes); err != nil {
			return err
		}
	}
	release, err := a.budget.places.Take(ctx, a.owner, 1)
	if err != nil {
		return err
	}
	if a.large {
		a.release()
	}
	a.large, a.placed, a.release = true, true, release
	return nil
}

// releaseSlotWhileIdle frees the reading's place, if there is room for what it holds and for the buffer that it is filling.
func (a *allowance) releaseSlotWhileIdle(buffer int) {
	if a.placed {
		if release, taken := a.budget.idle.TryTake(a.owner, int64(a.held+buffer)); taken {
			a.release()
			a.placed, a.release = false, release
		}
	}
}

func (a *allowance) close() {
	if a.large {
		a.budget.rate.Charge(a.owner, max(0, a.used-usualLargeBytes))
		a.release()
	}
}

var errStalled = errors.New("a large answer stopped halfway")

// read returns a whole body. abort ends the request that it belongs to.
func (a *allowance) read(ctx context.Context, host string, source io.Reader, abort context.CancelCauseFunc) ([]byte, error) {
	var body []byte
	var err error
	left := a.limit - a.used
	for small := min(left, max(0, smallBytes-a.used)); err == nil && len(body) <= small; {
		body, err = readMore(source, growBuffer(body, small+1))
	}
	for waited := time.Duration(0); err == nil && len(body) <= left; {
		if err := a.acquireSlot(ctx); err != nil {
			return nil, failure(KindTimeout, "the answer of %s cannot be read in time, because of other large ones: %w", host, err)
		}
		began := time.Now()
		deadline := time.AfterFunc(bodyTimeout+time.Duration(len(body)/slowestBytes)*time.Second-waited, func() { abort(errStalled) })
		body, err = a.readWatched(source, growBuffer(body, left+1))
		deadline.Stop()
		waited += time.Since(began)
	}
	a.used, a.held = a.used+len(body), a.held+cap(body)
	switch {
	case len(body) > left:
		return nil, failure(KindBadResponse, "%s sent more than %.3g MiB, which is all that this query can return", host, float64(a.limit)/(1<<20))
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return body, nil
}

// readWatched is readMore for one who has a place. If the source stalls, that place goes to the next reading.
func (a *allowance) readWatched(source io.Reader, body []byte) ([]byte, error) {
	handled := make(chan struct{})
	stall := time.AfterFunc(stallAfter, func() {
		defer close(handled)
		a.releaseSlotWhileIdle(cap(body))
	})
	longer, err := readMore(source, body)
	if !stall.Stop() {
		<-handled
	}
	return longer, err
}

// growBuffer makes room in a full buffer. Unlike append, it allocates no more than limit.
func growBuffer(body []byte, limit int) []byte {
	if len(body) < cap(body) {
		return body
	}
	return append(make([]byte, 0, min(max(4*len(body), 8<<10), limit)), body...)
}

func readMore(source io.Reader, body []byte) ([]byte, error) {
	n, err := source.Read(body[len(body):cap(body)])
	return body[:len(body)+n], err
}
