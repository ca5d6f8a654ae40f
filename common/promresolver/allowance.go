package promresolver

import (
	"bytes"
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
	// release gives back the place of a large reading, and is nil for a small one.
	release func()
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

// takePlace makes the reading one of the few large ones.
func (a *allowance) takePlace(ctx context.Context) error {
	if a.release != nil {
		return nil
	}
	if err := a.budget.rate.Wait(ctx, a.owner, usualLargeBytes); err != nil {
		return err
	}
	release, err := a.budget.places.Take(ctx, a.owner, 1)
	if err == nil {
		a.release = release
	}
	return err
}

func (a *allowance) close() {
	if a.release != nil {
		a.budget.rate.Charge(a.owner, max(0, a.used-usualLargeBytes))
		a.release()
	}
}

var errStalled = errors.New("a large answer stopped halfway")

// read returns a whole body. abort ends the request that it belongs to.
func (a *allowance) read(ctx context.Context, host string, source io.Reader, abort context.CancelCauseFunc) ([]byte, error) {
	left := a.limit - a.used
	small := min(left, max(0, smallBytes-a.used))
	body, err := io.ReadAll(io.LimitReader(source, int64(small)+1))
	if err == nil && small < len(body) && len(body) <= left {
		if err := a.takePlace(ctx); err != nil {
			return nil, failure(KindTimeout, "the answer of %s cannot be read in time, because of other large ones: %w", host, err)
		}
		deadline := time.AfterFunc(bodyTimeout+time.Duration(left/slowestBytes)*time.Second, func() { abort(errStalled) })
		defer deadline.Stop()
		body, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(body), source), int64(left)+1))
	}
	a.used += len(body)
	if len(body) > left {
		return nil, failure(KindBadResponse, "%s sent more than %.3g MiB, which is all that this query can return", host, float64(a.limit)/(1<<20))
	}
	return body, err
}
