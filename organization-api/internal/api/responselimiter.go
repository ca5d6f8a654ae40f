package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/budget"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
)

const (
	sendingPerProcess      = 96 << 20
	sendingPerOrganization = 24 << 20
	// rowBytes is what a namespace, a node, a cluster or a step takes as a message and as JSON together.
	rowBytes = 1500
	// An answer of up to smallRows needs no turn. Any call takes about as long as that many rows do.
	smallRows = 50
	// An organization's answers are built at this pace, which takes a quarter of a core.
	rowsPerSecond = 15_000
	rowsBurst     = 100_000
	// paceWait is the longest that an answer waits for that pace.
	paceWait = 4 * time.Second
)

// responseLimiter makes large answers take turns, from before they are built until their client has read them.
type responseLimiter struct {
	memory *budget.Budget[uuid.UUID]
	// encoders has one for each organization, so that its answers keep one core busy and not all.
	encoders *budget.Budget[uuid.UUID]
	rate     *budget.RateLimiter[uuid.UUID]
}

func newResponseLimiter() responseLimiter {
	return responseLimiter{
		memory:   budget.New[uuid.UUID](sendingPerProcess, sendingPerOrganization),
		encoders: budget.Each[uuid.UUID](1), rate: budget.NewRateLimiter[uuid.UUID](rowsPerSecond, rowsBurst),
	}
}

// reserve waits for the turn of an answer with that many rows, or returns budget.ErrRateLimited.
// The request must have come through trackDelivery.
func (l responseLimiter) reserve(ctx context.Context, organization uuid.UUID, rows int) error {
	paced, cancel := context.WithTimeout(ctx, paceWait)
	defer cancel()
	if err := l.rate.Wait(paced, organization, smallRows+rows); err != nil || rows <= smallRows {
		return err
	}
	d := deliveryOf(ctx)
	sent, err := l.memory.Take(ctx, organization, int64(rows)*rowBytes)
	if err != nil {
		return err
	}
	d.sent = sent
	encoded, err := l.encoders.Take(ctx, organization, 1)
	if err == nil {
		d.encoded = encoded
	}
	return err
}

func rowsIn(currents []live.Current) int {
	rows := len(currents)
	for _, current := range currents {
		rows += current.Namespaces + len(current.Usage.Nodes)
	}
	return rows
}

// delivery is the way of one request's answers to its client. Connect encodes an answer
// after the handler has returned, so only the first Write shows that this is done.
type delivery struct {
	http.ResponseWriter
	encoded, sent func()
}

type deliveryKey struct{}

func deliveryOf(ctx context.Context) *delivery { return ctx.Value(deliveryKey{}).(*delivery) }

func trackDelivery(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d := &delivery{ResponseWriter: w, encoded: func() {}, sent: func() {}}
		defer d.end()
		next.ServeHTTP(d, r.WithContext(context.WithValue(r.Context(), deliveryKey{}, d)))
	})
}

func (d *delivery) Write(data []byte) (int, error) {
	d.encoded()
	return d.ResponseWriter.Write(data)
}

func (d *delivery) Flush() {
	_ = http.NewResponseController(d.ResponseWriter).Flush() // the next Write reports it
}

// end gives back what the last answer has reserved.
func (d *delivery) end() {
	d.encoded()
	d.sent()
}
