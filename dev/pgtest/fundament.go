package pgtest

import (
	"embed"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

//go:embed fundament/*.sql
var fundament embed.FS

// Release is what one of Fundament's releases changes in its database.
type Release string

// August is the first. The order of the others is not known, so each needs only that one.
const (
	August       Release = "august"
	Health       Release = "health"
	SyncState    Release = "sync_state"
	Lifecycle    Release = "lifecycle"
	PoolStatus   Release = "pool_status"
	OwnFleetView Release = "own_fleet_view"
	Announced    Release = "announced"
)

// LaterReleases returns all but August.
func LaterReleases() []Release {
	return []Release{Health, SyncState, Lifecycle, PoolStatus, OwnFleetView, Announced}
}

// SQL is the release's migration.
func (r Release) SQL() string {
	text, _ := fundament.ReadFile("fundament/" + string(r) + ".sql") // each constant has its file
	return string(text)
}

// Host returns August's database with the later releases applied, and nothing of ours.
func Host(t testing.TB, later ...Release) *DB {
	t.Helper()
	db := Empty(t)
	db.Upgrade(t, append([]Release{August}, later...)...)
	return db
}

// Upgrade runs Fundament's own migrations, which must succeed.
func (db *DB) Upgrade(t testing.TB, releases ...Release) {
	t.Helper()
	for _, release := range releases {
		require.NoError(t, db.Exec(t.Context(), release.SQL()), "Fundament's release %s", release)
	}
}

// MigratedHost returns a Host after `collector migrate`.
func MigratedHost(t testing.TB, later ...Release) *DB {
	t.Helper()
	db := Host(t, later...)
	require.NoError(t, db.Migrate(t.Context(), fleet.Fundament))
	return db
}
