// Package timerange checks the range that a request asks for, and fills in its defaults.
package timerange

import (
	"errors"
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

const (
	defaultLength = 7 * 24 * time.Hour
	defaultStep   = 300 * time.Second
	// Prometheus counts a range in nanoseconds, which overflow after 292 years.
	maxLength = 100 * 365 * 24 * time.Hour
)

// Request is any request for a time series or a stream. Its numbers are not negative.
type Request interface {
	GetStart() *timestamppb.Timestamp
	GetEnd() *timestamppb.Timestamp
	GetStepSeconds() int32
}

// Window is a range whose ends may move with the time. Equal requests give equal Windows.
type Window struct {
	start, end   bound
	length, step time.Duration // the length applies without a start
}

// bound is a time, if the request sets one.
type bound struct {
	at  time.Time
	set bool
}

// Parse returns the window that a request asks for, or an error to show the
// caller. A windowSeconds other than 0 replaces the start and the end.
func Parse(request Request, windowSeconds int32, now time.Time) (Window, error) {
	w := Window{length: time.Duration(windowSeconds) * time.Second, step: time.Duration(request.GetStepSeconds()) * time.Second}
	if w.step == 0 {
		w.step = defaultStep
	}
	if w.length == 0 {
		var startErr, endErr error
		w.length = defaultLength
		w.start, startErr = optional("start", request.GetStart())
		w.end, endErr = optional("end", request.GetEnd())
		if err := errors.Join(startErr, endErr); err != nil {
			return Window{}, err
		}
	}

	r := w.asked(now)
	length := r.End.Sub(r.Start)
	switch smallest := math.Ceil(length.Seconds() / shootmetrics.MaxSteps); {
	case length < 0:
		return Window{}, fmt.Errorf("the range ends (%s) before it starts (%s)", r.End.UTC().Format(time.RFC3339), r.Start.UTC().Format(time.RFC3339))
	case length > maxLength:
		return Window{}, errors.New("the range is longer than 100 years")
	case w.step.Seconds() < smallest:
		return Window{}, fmt.Errorf("the range needs more than Prometheus's 11,000 points: shorten it, or set step_seconds to at least %.0f", smallest)
	}
	return w, nil
}

func optional(name string, timestamp *timestamppb.Timestamp) (bound, error) {
	if timestamp == nil {
		return bound{}, nil
	}
	if !timestamp.IsValid() {
		return bound{}, fmt.Errorf("%s is not a valid timestamp", name)
	}
	return bound{timestamp.AsTime(), true}, nil
}

// At returns the range at a moment. One with a start and no end grows, and so
// drops its oldest steps once it has more than Prometheus allows.
func (w Window) At(now time.Time) shootmetrics.Range {
	r := w.asked(now)
	if excess := r.End.Sub(r.Start).Truncate(r.Step).Seconds() - shootmetrics.MaxSteps*r.Step.Seconds(); excess > 0 {
		r.Start = r.Start.Add(time.Duration(excess) * time.Second)
	}
	return r
}

func (w Window) asked(now time.Time) shootmetrics.Range {
	r := shootmetrics.Range{End: now.Truncate(time.Millisecond), Step: w.step}
	if w.end.set {
		r.End = w.end.at
	}
	r.Start = r.End.Add(-w.length)
	if w.start.set {
		r.Start = w.start.at
	}
	return r
}
