package pgtest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

var clockFunctions = []string{"now", "statement_timestamp", "clock_timestamp"}

// WithClock is New for a test that calls SetClock.
func WithClock(t testing.TB) *DB {
	t.Helper()
	db := EmptyWithClock(t)
	require.NoError(t, db.Migrate(t.Context(), fleet.Fundament))
	return db
}

// EmptyWithClock is Empty for a test that calls SetClock. In this one database, PostgreSQL's clock
// functions are wrapped before anything is created, so that views and defaults follow them too.
func EmptyWithClock(t testing.TB) *DB {
	t.Helper()
	db := Empty(t)
	for _, name := range clockFunctions {
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("ALTER FUNCTION pg_catalog.%s() RENAME TO true_%[1]s", name)))
	}
	db.SetClock(t, 0)
	return db
}

// SetClock puts the clock of such a database so far ahead of the machine's, in all its sessions.
func (db *DB) SetClock(t testing.TB, offset time.Duration) {
	t.Helper()
	var statements string
	for _, name := range clockFunctions {
		volatility := "STABLE"
		if name == "clock_timestamp" {
			volatility = "VOLATILE"
		}
		statements += fmt.Sprintf("CREATE OR REPLACE FUNCTION pg_catalog.%s() RETURNS timestamptz %s RETURN true_%[1]s() + interval '%[3]f seconds';",
			name, volatility, offset.Seconds())
	}
	require.NoError(t, db.Exec(t.Context(), statements))
}
