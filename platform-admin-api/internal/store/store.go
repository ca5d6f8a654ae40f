// Package store reads the staff view from the catalog and the snapshots. The API and the pages both stand on it.
package store

import (
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// Reader sees the database at one instant, so all that it returns fits together.
type Reader struct {
	*fleetstore.Reader
	queries *db.Queries
	history historystore.Store
	turn    *turn
}

func newReader(r *fleetstore.Reader, own *turn) *Reader {
	return &Reader{Reader: r, queries: db.New(r.Tx), history: historystore.New(r.Tx), turn: own}
}

// InvalidError is a mistake in a request. Its text is meant for the caller.
type InvalidError struct {
	Field string
	Cause error
}

func (e *InvalidError) Error() string { return e.Field + ": " + e.Cause.Error() }

func (e *InvalidError) Unwrap() error { return e.Cause }

// Invalid returns the error for a field that the caller must mend.
func Invalid(field string, cause error) error { return &InvalidError{Field: field, Cause: cause} }

// NotFoundError says what does not exist. Its text is meant for the caller.
type NotFoundError string

func (e NotFoundError) Error() string { return string(e) }

func notFound(what string) error { return NotFoundError("there is no " + what + " with that id") }
