// Package schedule decides when a cluster is due. It goes by what the database
// has recorded, so a restart or a new leader changes nothing.
package schedule

import (
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// FirstRetry is the delay after one failure. It doubles with each further one.
const FirstRetry = 5 * time.Second

// History is what is known of a cluster's attempts.
type History struct {
	// Attempted is the start of the last one, or zero.
	Attempted time.Time
	// Failures counts the attempts in a row that failed in a way that may pass; the last ended at Failed.
	Failures int
	Failed   time.Time
}

// Due returns when the cluster's next attempt should start. A time in the past means at once.
//
// Each cluster has a slot in the interval, fixed by a hash of its id. It is due
// at the first slot after its last attempt, so no gap exceeds the interval.
func Due(id uuid.UUID, history History, interval time.Duration) time.Time {
	if history.Attempted.IsZero() {
		return time.Time{}
	}
	sinceSlot := (time.Duration(history.Attempted.UnixNano()) - Slot(id, interval)) % interval
	due := history.Attempted.Add(interval - sinceSlot)

	if history.Failures > 0 {
		delay := RetryDelay(history.Failures, interval)
		if retry := history.Failed.Add(delay); delay < interval && retry.Before(due) {
			return retry
		}
	}
	return due
}

// Slot returns a cluster's own moment within an interval.
func Slot(id uuid.UUID, interval time.Duration) time.Duration {
	digest := sha256.Sum256(id[:]) // the ids are time-ordered, so their own bits do not spread
	return time.Duration(binary.BigEndian.Uint64(digest[:]) % uint64(interval))
}

// RetryDelay returns the pause after that many failures in a row, up to a limit.
func RetryDelay(failures int, limit time.Duration) time.Duration {
	delay := FirstRetry
	for i := 1; i < failures && delay < limit; i++ {
		delay *= 2
	}
	return min(delay, limit)
}
