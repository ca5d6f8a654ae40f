package shootmetrics

import (
	"context"
	"time"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// Past reads a shoot's past in requests that its Prometheus can bear, one at a time. It counts
// the series of a range first, and then asks for as much of that range as fits into requestBytes.
type Past struct {
	Target promresolver.Target
	// Timeout bounds each request, unless it is zero.
	Timeout time.Duration
	// Longest is the most time that one request may cover, unless it is zero. It is for a Prometheus that is slower than its size suggests.
	Longest time.Duration
	// Nodes is how many nodes the hour of the last census had, or zero. Each census sets it.
	Nodes int
	// FirstUp is a time by which the probe had succeeded. Without one, a reading also looks at the 30 days before it.
	FirstUp time.Time
	// Margins is the time within which a reading takes along the probes on both sides of its span. It is zero for none.
	Margins history.Span
	Effort
}

// Effort is what a Past has asked of a shoot so far.
type Effort struct {
	Requests int
	// Busy is the time that the requests took.
	Busy time.Duration
	// Last is how much of the past the last one was about.
	Last time.Duration
}

// request is some parts over a range. It is sent as several, if the query is too long for a store.
type request struct {
	parts []part
	over  Range
}

// requests cuts a reading into as few as the costs allow.
func (p *Past) requests(r Range, groups []group) (all []request) {
	for _, b := range bundle(groups, r.Points()) {
		points := pointsThatFit(b)
		if p.Longest > 0 {
			points = min(points, int(p.Longest/r.Step)+1)
		}
		for piece := range r.pieces(max(points, int(ShortestRequest/r.Step), 1)) {
			all = append(all, request{b.parts, piece})
		}
	}
	return all
}

// read sends the requests, and decodes each moment of a range from all their answers together.
func (p *Past) read(ctx context.Context, r Range, requests []request, within func(Range) limits, decode func(time.Time, *answer)) error {
	var matrix []*series
	for i, each := range requests {
		err := p.send(ctx, each, within(each.over), func(answered []*series) error {
			matrix = append(matrix, answered...)
			if i < len(requests)-1 {
				return nil
			}
			// A large answer is within the memory budget only until this returns.
			return r.eachMoment(matrix, decode)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Past) send(ctx context.Context, r request, within limits, use func([]*series) error) error {
	if p.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.Timeout)
		defer cancel()
	}
	var forms []string
	for _, query := range pack(r.parts) {
		forms = append(forms, r.over.form(query))
	}
	began := time.Now()
	err := ask(ctx, p.Target, model.ValMatrix, forms, within, use)
	p.Requests += len(forms)
	p.Busy += time.Since(began)
	p.Last = r.over.End.Sub(r.over.Start)
	return err
}

func (p *Past) scope() scope { return scope(p.Target.Matcher) }
