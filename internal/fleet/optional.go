package fleet

import "time"

// What is unknown is nil throughout this package.

// OrZero returns what the pointer points to, or the zero value.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// OrNil returns a pointer to the value, or nil if it is zero.
func OrNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// Earliest returns the earlier of two times, of which either may be unknown.
func Earliest(a, b *time.Time) *time.Time {
	if a == nil || (b != nil && b.Before(*a)) {
		return b
	}
	return a
}

// Latest returns the latest of some times, of which any may be unknown.
func Latest(times ...*time.Time) (latest *time.Time) {
	for _, t := range times {
		if latest == nil || (t != nil && t.After(*latest)) {
			latest = t
		}
	}
	return latest
}
