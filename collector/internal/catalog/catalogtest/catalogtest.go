// Package catalogtest builds a real Syncer for the tests of the packages that read the catalog.
package catalogtest

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// Database hands out a pool for a role.
type Database interface {
	Pool(t testing.TB, role string) *pgxpool.Pool
}

// Syncer reads Fundament's tables in db, under the collector's role.
func Syncer(t testing.TB, db Database) *catalog.Syncer {
	t.Helper()
	pool := db.Pool(t, database.LoginCollector)
	source, err := fundament.Open(t.Context(), pool)
	require.NoError(t, err)
	t.Cleanup(source.Close)
	return &catalog.Syncer{Store: store.New(pool), Source: source, Labelled: true, Interval: time.Hour}
}
