// Package releases holds what each release stored: a dump of a small database that it
// filled, and what its staff API answered then. The command record adds a release.
package releases

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

//go:embed stored
var stored embed.FS

// Dump is a database of one release. It has the organization acme, which is listed publicly, and zeta.
type Dump struct {
	Name      string
	Source    fleet.Source
	OldLayout bool
}

// Schema 7 is from the commit 24c99fb, and schema 14 from 8fe9206.
var (
	Schema7           = Dump{Name: "schema7", Source: fleet.Fundament, OldLayout: true}
	Schema14OldLayout = Dump{Name: "schema14-old-layout", Source: fleet.Fundament, OldLayout: true}
	Schema14Fundament = Dump{Name: "schema14-fundament", Source: fleet.Fundament}
	Schema14Gardener  = Dump{Name: "schema14-gardener", Source: fleet.Gardener}
)

// All returns every dump.
func All() []Dump { return []Dump{Schema7, Schema14OldLayout, Schema14Fundament, Schema14Gardener} }

// OldLogins returns those of the old layout.
func OldLogins() []string {
	return []string{"fun_fleet_collector", "fun_platform_admin_api", "fun_platform_public_api", "fun_fleet_tenant_api"}
}

// Load returns a new database with the dump in it. Its clock starts at the time of the dump, so that nothing has aged.
func (d Dump) Load(t testing.TB) *pgtest.DB {
	t.Helper()
	db := pgtest.EmptyWithClock(t)
	// Roles belong to the server, so no dump has them.
	for _, role := range append(OldLogins(), "fun_fundament_api") {
		create := "DO $$ BEGIN CREATE ROLE " + role + " LOGIN; EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END $$"
		require.NoError(t, db.Exec(t.Context(), create))
	}
	require.NoError(t, db.Exec(t.Context(), string(d.read(t, ".sql.gz"))))

	schema := "fleetview"
	if d == Schema7 {
		schema = "tenant"
	}
	var dumped time.Time
	require.NoError(t, db.Admin.QueryRow(t.Context(), "SELECT max(beat) FROM "+schema+".worker_heartbeats").Scan(&dumped))
	db.SetClock(t, time.Until(dumped))
	return db
}

// Calls returns what the release's staff API answered.
func (d Dump) Calls(t testing.TB) (calls []Call) {
	t.Helper()
	require.NoError(t, json.Unmarshal(d.read(t, ".json.gz"), &calls))
	return calls
}

func (d Dump) read(t testing.TB, ending string) []byte {
	t.Helper()
	file, err := stored.Open("stored/" + d.Name + ending)
	require.NoError(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	content, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	return content
}
