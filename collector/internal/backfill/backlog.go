package backfill

import (
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/schedule"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// longestStep is the most time that one step asks for. The shoot's size may make it read less.
const longestStep = 24 * time.Hour

// backlog is the hours that are left to read of one kind: node time, probes or details.
type backlog store.Backlog

func (b *backlog) ready(now time.Time) bool { return len(b.Unread) > 0 && !b.NotBefore.After(now) }

// reach is how far one step goes back.
func (b *backlog) reach() time.Duration {
	if b.Longest == 0 {
		return longestStep
	}
	return max(time.Hour, b.Longest.Truncate(time.Hour))
}

// next returns the first hour, with the unbroken run of older ones that follows it.
func (b *backlog) next() history.Span {
	span := history.Hour.Around(b.Unread[0])
	for span.End.Sub(span.Start) < b.reach() && b.has(span.Start.Add(-time.Hour)) {
		span.Start = span.Start.Add(-time.Hour)
	}
	return span
}

func (b *backlog) has(hour time.Time) bool { return slices.ContainsFunc(b.Unread, hour.Equal) }

// add puts an hour first if it is the newest, and otherwise last.
func (b *backlog) add(hour time.Time) {
	switch {
	case b.has(hour):
	case slices.ContainsFunc(b.Unread, hour.Before):
		b.Unread = append(b.Unread, hour)
	default:
		b.Unread = slices.Insert(b.Unread, 0, hour)
	}
}

// succeeded takes some hours out, and lets the requests grow again.
func (b *backlog) succeeded(read history.Span) {
	b.Unread = slices.DeleteFunc(b.Unread, read.Contains)
	b.Obstacle = ""
	b.Longest += b.Longest / 4
	if b.Longest >= longestStep {
		b.Longest = 0
	}
	// An hour that always fails must not start its retries afresh with each good one.
	if len(b.Unread) == 0 {
		b.Failures = 0
	}
}

// failed asks for less, if the size of the last request may be the cause. It returns how long to wait before the next try.
func (b *backlog) failed(kind fleet.FailureKind, effort shootmetrics.Effort) time.Duration {
	b.Failures++
	// Prometheus's own "query timed out" is a 503. That an earlier request was answered tells it from an outage.
	answered := effort.Requests > 1
	least := shootmetrics.ShortestRequest
	if kind == fleet.FailureBadResponse {
		least = time.Hour
	}
	switch {
	case kind != fleet.FailureBadResponse && kind != fleet.FailureTimeout && (kind != fleet.FailureUnreachable || !answered):
	case answered && effort.Last/2 >= least:
		b.Longest = effort.Last / 2
		return 0
	default:
		b.Unread = append(b.Unread[1:], b.Unread[0]) // one bad hour must not keep the older ones from being read
	}
	return schedule.RetryDelay(b.Failures+2, time.Hour)
}
