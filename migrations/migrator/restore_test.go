package migrator_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/releases"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

// state has all that a backup must keep: the objects with their rights and owners, the policies' rules, and the rows.
func state(t *testing.T, db *pgtest.DB) []string {
	t.Helper()
	return slices.Concat(everything(t, db), scalar[[]string](t, db, `
		WITH ours AS (SELECT oid FROM pg_namespace WHERE nspname IN ('tenant', 'fleetview', 'fleetview_river'))
		SELECT ARRAY(
			SELECT concat_ws(' ', relowner::regrole, 'owns', oid::regclass) FROM pg_class WHERE relnamespace IN (TABLE ours)
			UNION ALL SELECT concat_ws(' ', proowner::regrole, 'owns', oid::regprocedure) FROM pg_proc WHERE pronamespace IN (TABLE ours)
			UNION ALL SELECT concat_ws(' ', typowner::regrole, 'owns', oid::regtype) FROM pg_type WHERE typnamespace IN (TABLE ours)
			UNION ALL SELECT concat_ws(' ', nspowner::regrole, 'owns', nspname) FROM pg_namespace WHERE oid IN (TABLE ours)
			UNION ALL SELECT concat_ws(' ', policyname, permissive, cmd, qual) FROM pg_policies
			UNION ALL SELECT concat_ws(' ', oid::regclass, 'has', md5(query_to_xml('SELECT r::text FROM ' || oid::regclass || ' r ORDER BY 1', false, false, '')::text))
				FROM pg_class WHERE relkind = 'r' AND relnamespace IN (TABLE ours))`))
}

func filled(t *testing.T, source fleet.Source) *pgtest.DB {
	if source == fleet.Fundament {
		db := pgtest.New(t)
		require.NoError(t, sample.Showcase().Insert(t.Context(), db.Admin))
		return db
	}
	db := releases.Schema14Gardener.Load(t)
	_, err := migrate(t, db.AdminURL(), migrator.Options{Source: source})
	require.NoError(t, err)
	return db
}

func TestABackupIsWholeOnAServerWithoutOurRoles(t *testing.T) {
	t.Parallel()
	for _, source := range []fleet.Source{fleet.Gardener, fleet.Fundament} {
		// The manual creates the logins first. Without them, the restore complains and goes on.
		for _, byTheManual := range []bool{true, false} {
			t.Run(fmt.Sprint(source, byTheManual), func(t *testing.T) {
				t.Parallel()
				before := filled(t, source)
				server, err := postgres.Start(t.Context(), postgres.Options{})
				require.NoError(t, err)
				t.Cleanup(func() { require.NoError(t, server.Close()) })
				target, err := postgres.CreateDatabase(t.Context(), server.URL, "fleetview", "")
				require.NoError(t, err)
				require.NoError(t, target.Exec(t.Context(), "CREATE ROLE operator LOGIN CREATEROLE; ALTER DATABASE fleetview OWNER TO operator"))
				require.NoError(t, target.SetPasswords(t.Context(), "operator"))
				admin := target.URL("operator")
				run := func(program string, args ...string) (string, error) {
					output, err := exec.CommandContext(t.Context(), filepath.Join(server.Bin, program), args...).CombinedOutput()
					return string(output), err
				}

				file := filepath.Join(t.TempDir(), "fleetview.dump")
				output, err := run("pg_dump", "--format=custom", "--file="+file, before.AdminURL())
				require.NoError(t, err, output)
				restore := []string{"--no-owner", "--no-privileges", "--dbname=" + admin, file}
				if byTheManual {
					output, err = run("psql", admin, "--command", "CREATE USER fleetview_collector; CREATE USER fleetview_staff_api; CREATE USER fleetview_tenant_api")
					require.NoError(t, err, output)
					restore = append(restore, "--single-transaction")
				}
				output, err = run("pg_restore", restore...)
				require.Equal(t, byTheManual, err == nil, output)
				for _, dryRun := range []bool{true, false, false} {
					_, err = migrate(t, admin, migrator.Options{Source: source, DryRun: dryRun})
					require.NoError(t, err)
				}

				pool, err := pgxpool.New(t.Context(), target.AdminURL())
				require.NoError(t, err)
				t.Cleanup(pool.Close)
				was, is := state(t, before), state(t, &pgtest.DB{Database: target, Admin: pool})
				assert.Empty(t, slices.DeleteFunc(slices.Clone(was), func(line string) bool { return slices.Contains(is, line) }), "lost")
				assert.Empty(t, slices.DeleteFunc(is, func(line string) bool { return slices.Contains(was, line) }), "gained")

				require.NoError(t, target.SetPasswords(t.Context(), database.LoginStaffAPI))
				process.Serve(t, "platform-admin-api", process.Env{"DATABASE_URL": target.URL(database.LoginStaffAPI), "FLEET_SOURCE": string(source), "JWT_SECRET": "any"})
			})
		}
	}
}
