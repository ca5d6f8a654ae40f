package promresolver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"time"

	"github.com/fleetview-dev/fleetview/internal/budget"
)

// MaxResponseBytes is the size, after decompression, at which any answer is refused.
const MaxResponseBytes = 16 << 20

const (
	// Up to smallBytes an answer costs about as much as its connection, and never waits.
	smallBytes = 64 << 10
	// Only so many larger ones are in memory at once, in all and from one garden namespace.
	largeAnswers, largeAnswersPerProject = 6, 2
	// A garden namespace's large answers are read at this pace, which takes a quarter of a core. The burst fits a week of 300 shoots.
	largeBytesPerSecond, largeBytesBurst = 8 << 20, 512 << 20
	// usualLargeBytes is what one is taken to have until it has been read.
	usualLargeBytes = 512 << 10
	// largeBodyTimeout keeps a server that stops halfway from holding its place. Prometheus has the whole answer before it sends any.
	largeBodyTimeout = 5 * time.Second
)

// answerBudget bounds the answers in flight. Its owners are garden namespaces.
type answerBudget struct {
	places *budget.Budget[string]
	// decoders has one for each owner, so that a project's large answers keep one core busy and not all.
	decoders *budget.Budget[string]
	pace     *budget.Pace[string]
}

func newAnswerBudget() answerBudget {
	return answerBudget{
		places:   budget.New[string](largeAnswers, largeAnswersPerProject),
		decoders: budget.New[string](int64(max(2, runtime.GOMAXPROCS(0))), 1),
		pace:     budget.NewPace[string](largeBytesPerSecond, largeBytesBurst),
	}
}

// Read sends the requests through t.Client, one after the other, and calls decode with the bodies of their answers.
// It stops with KindBadResponse once those exceed limit together. Large answers count towards the
// Resolver's budget until decode returns, so decode must not keep the bodies.
func (t Target) Read(ctx context.Context, limit int, requests []*http.Request, decode func(bodies [][]byte) error) error {
	a := &allowance{budget: t.answers, owner: t.Shoot.Namespace, limit: min(limit, MaxResponseBytes)}
	defer a.close()
	bodies := make([][]byte, len(requests))
	for i, request := range requests {
		var err error
		if _, bodies[i], err = t.Client.Do(withAllowance(ctx, a), request); err != nil { //nolint:bodyclose // Do has read and closed it
			return err
		}
	}
	if a.release != nil {
		done, err := t.answers.decoders.Take(ctx, a.owner, 1)
		if err != nil {
			return failure(KindTimeout, "the answer waited too long for others of its project to be decoded: %w", err)
		}
		defer done()
	}
	return decode(bodies)
}

// allowance is what the answers of one reading may take.
type allowance struct {
	budget      answerBudget
	owner       string
	limit, used int
	// release is set once the reading has a place among the large ones.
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

func (a *allowance) takePlace(ctx context.Context) (err error) {
	if a.release == nil {
		if err = a.budget.pace.Wait(ctx, a.owner, usualLargeBytes); err == nil {
			a.release, err = a.budget.places.Take(ctx, a.owner, 1)
		}
	}
	return err
}

func (a *allowance) close() {
	if a.release != nil {
		a.budget.pace.Charge(a.owner, max(0, a.used-usualLargeBytes))
		a.release()
	}
}

var errStalled = fmt.Errorf("a large answer took over %s to arrive", largeBodyTimeout)

// read returns a whole body. abort ends the request that it belongs to.
func (a *allowance) read(ctx context.Context, host string, source io.Reader, abort context.CancelCauseFunc) ([]byte, error) {
	left := a.limit - a.used
	body, err := readUpTo(source, nil, min(left, max(0, smallBytes-a.used))+1)
	if err == nil && len(body) <= left {
		if err := a.takePlace(ctx); err != nil {
			return nil, failure(KindTimeout, "the answer of %s cannot be read in time, because of other large ones: %w", host, err)
		}
		defer time.AfterFunc(largeBodyTimeout, func() { abort(errStalled) }).Stop()
		body, err = readUpTo(source, body, left+1)
	}
	a.used += len(body)
	switch {
	case len(body) > left:
		return nil, failure(KindBadResponse, "%s sent more than %.3g MiB, which is all that this query can return", host, float64(a.limit)/(1<<20))
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return body, nil
}

// readUpTo appends until body has that size, or the source ends with an error or io.EOF. Unlike io.ReadAll, it allocates no more than that.
func readUpTo(source io.Reader, body []byte, size int) ([]byte, error) {
	for len(body) < size {
		if len(body) == cap(body) {
			body = append(make([]byte, 0, min(max(4*len(body), 8<<10), size)), body...)
		}
		n, err := source.Read(body[len(body):min(cap(body), size)])
		if body = body[:len(body)+n]; err != nil {
			return body, err
		}
	}
	return body, nil
}
