package store

import (
	"context"
	"time"
)

// Now returns the database's clock, on which all replicas agree.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	now, err := s.queries.Now(ctx)
	return now, failed("read the database's clock", err)
}

// RewindFences brings back to the present what a clock that has stepped back left in the future, and would hold up work.
func (s *Store) RewindFences(ctx context.Context) error {
	return failed("rewind the times that lie in the future", s.queries.FenceRewind(ctx))
}
