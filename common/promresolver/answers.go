package promresolver

import (
	"context"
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
	largeAnswers           = 6
	largeAnswersPerProject = 2
	// A garden namespace's large answers are read at this pace, which takes a quarter of a core. The burst fits a week of 300 shoots.
	largeBytesPerSecond = 8 << 20
	largeBytesBurst     = 512 << 20
	// usualLargeBytes is what one is taken to have until it has been read.
	usualLargeBytes = 512 << 10
	// Prometheus has the whole answer before it sends any. So a large one gets bodyTimeout to arrive, and a second more for each slowestBytes that it may have.
	bodyTimeout  = 5 * time.Second
	slowestBytes = 1 << 20
)

// answerBudget bounds the answers in flight. Its owners are garden namespaces.
type answerBudget struct {
	places *budget.Budget[string]
	// decoders has one for each owner, so that a project's large answers keep one core busy and not all.
	decoders *budget.Budget[string]
	rate     *budget.RateLimiter[string]
}

// newAnswerBudget returns one with that fraction of the memory.
func newAnswerBudget(divisor int64) answerBudget {
	return answerBudget{
		places:   budget.New[string](largeAnswers/divisor, max(1, largeAnswersPerProject/divisor)),
		decoders: budget.New[string](int64(max(2, runtime.GOMAXPROCS(0))), 1),
		rate:     budget.NewRateLimiter[string](largeBytesPerSecond, largeBytesBurst),
	}
}

// InBackground returns the Target for a Read that must hold up no other. Its answers have a smaller budget of their own.
func (t Target) InBackground() Target {
	t.answers = t.background
	return t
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
		_, bodies[i], err = t.Client.Do(withAllowance(ctx, a), request) //nolint:bodyclose // Do has read and closed it
		if err != nil {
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
