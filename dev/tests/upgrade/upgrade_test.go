package upgrade_test

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/releases"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func eachDump(t *testing.T, test func(*testing.T, releases.Dump, *pgtest.DB)) {
	t.Parallel()
	for _, dump := range releases.All() {
		t.Run(dump.Name, func(t *testing.T) {
			t.Parallel()
			test(t, dump, dump.Load(t))
		})
	}
}

func texts(t *testing.T, db *pgtest.DB, query string, args ...any) (values []string) {
	t.Helper()
	require.NoError(t, db.Admin.QueryRow(t.Context(), "SELECT ARRAY(SELECT value::text FROM ("+query+") AS rows (value) ORDER BY 1)", args...).Scan(&values))
	return values
}

// gone has the columns that held nothing of the fleet, only a copy, or when to read next.
var gone = map[string][]string{
	"gardener_shoots": {"digest", "searched_images"},
	"history_turns":   {"stride", "failures", "due", "settled", "unread_hours"},
	"history_status":  {"retention_hours"},
	"forced_upgrades": {"minor_due", "obstacle_due"},
}

// shootAsColumns writes a Shoot's facts under the names of the columns that they had.
const shootAsColumns = `to_jsonb(r) || r.facts || r.memory || jsonb_build_object(
	'testing', r.facts -> 'unmonitored', 'deleting', r.facts ? 'deletion_mark',
	'machine_types', (SELECT coalesce(jsonb_object_agg(w ->> 'name', w -> 'machine_type'), '{}') FROM jsonb_array_elements(r.facts -> 'workers') w),
	'report', r.facts -> 'report' || jsonb_build_object('pools', (
		SELECT jsonb_agg(jsonb_build_object('worker', w -> 'name', 'kubernetes', w -> 'kubernetes', 'image', (w ->> 'image') || ':' || (w ->> 'image_version')))
		FROM jsonb_array_elements(r.facts -> 'workers') w)))`

// upgradeWithLater gives a forced upgrade the list of its later steps, which now have rows.
const upgradeWithLater = `to_jsonb(r) || jsonb_build_object('later', (
	SELECT jsonb_agg(to_jsonb(l) || jsonb_build_object('from', l.from_version, 'to', l.to_version, 'expires', to_char(l.expires, ` + goTime + `),
		'window_start', to_char(l.window_start, ` + goTime + `), 'window_end', to_char(l.window_end, ` + goTime + `)))
	FROM fleetview.forced_upgrades l WHERE (l.cluster_id, l.component, l.worker) = (r.cluster_id, r.component, r.worker) AND l.step > r.step))`

const goTime = `'YYYY-MM-DD"T"HH24:MI:SS"Z"'`

func TestEveryRowSurvives(t *testing.T) {
	eachDump(t, func(t *testing.T, dump releases.Dump, db *pgtest.DB) {
		before := map[string][]string{}
		for _, table := range texts(t, db, `SELECT schemaname || '.' || tablename FROM pg_tables
			WHERE schemaname IN ('tenant', 'fleetview') AND tablename <> 'installation'`) {
			_, name, _ := strings.Cut(table, ".")
			before[table] = texts(t, db, "SELECT jsonb_strip_nulls(to_jsonb(r)) - coalesce($1::text[], '{}') FROM "+table+" r", gone[name])
		}
		if dump.OldLayout {
			delete(before, "fleetview.listings") // the choices were in Fundament's table
		}
		filled := []string{"cluster_snapshots", "node_pool_snapshots", "namespace_snapshots", "gardener_shoots"}
		if dump != releases.Schema14Gardener {
			filled = append(filled, "drift_findings")
		}
		if dump != releases.Schema7 {
			filled = append(filled, "events", "periods", "forced_upgrades")
		}
		for _, name := range filled {
			require.NotEmpty(t, slices.Concat(before["tenant."+name], before["fleetview."+name]), "the dump has no %s", name)
		}

		require.NoError(t, migrator.Run(t.Context(), db.Admin, migrator.Options{Source: dump.Source, Isolated: dump.OldLayout, Output: io.Discard}))

		for table, rows := range before {
			_, name, _ := strings.Cut(table, ".")
			if slices.Contains(texts(t, db, "SELECT to_regclass($1) IS NULL", table), "true") {
				table = "fleetview." + name
			}
			now := "to_jsonb(r)"
			switch table {
			case "fleetview.gardener_shoots":
				now = shootAsColumns
			case "fleetview.forced_upgrades":
				now = upgradeWithLater
			case "tenant.organizations":
				now += " || jsonb_build_object('listed_publicly', r.id IN (SELECT organization_id FROM fleetview.listings WHERE listed))"
			}
			lost := texts(t, db, `WITH now (fields) AS MATERIALIZED (SELECT jsonb_strip_nulls(`+now+`) FROM `+table+` r)
				SELECT old FROM (SELECT unnest($1::text[])::jsonb EXCEPT TABLE now) AS changed (old) WHERE NOT EXISTS (SELECT FROM now WHERE fields @> old)`, rows)
			assert.Empty(t, lost, table)
		}
	})
}

// moving has the fields whose values change with every second.
var moving = []string{"ageSeconds", "generatedAt"}

// differences lists what an old answer has and a new one lacks.
func differences(path string, old, now any) (found []string) {
	switch typed := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range typed {
			if !slices.Contains(moving, name) {
				found = append(found, differences(path+"."+name, value, fields[name])...)
			}
		}
		return found
	case []any:
		if items, _ := now.([]any); len(items) == len(typed) {
			for i, item := range typed {
				found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), item, items[i])...)
			}
			return found
		}
	default:
		if old == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v, and is %v", path, old, now)}
}

func TestTheStaffAPIAnswersAsTheReleaseDid(t *testing.T) {
	eachDump(t, func(t *testing.T, dump releases.Dump, db *pgtest.DB) {
		env := process.Env{"DATABASE_URL": db.AdminURL(), "FLEET_SOURCE": string(dump.Source), "JWT_SECRET": releases.Secret}
		result := process.Exec(t, "collector", env, "migrate", "--isolated")
		require.Zero(t, result.ExitCode, result.Stderr)

		env["DATABASE_URL"] = db.URL(database.LoginStaffAPI)
		api := process.Serve(t, "platform-admin-api", env)
		for _, call := range dump.Calls(t) {
			answer, err := call.Send(t.Context(), api.URL)
			require.NoError(t, err)
			var old, now any
			require.NoError(t, json.Unmarshal(call.Answer, &old))
			require.NoError(t, json.Unmarshal(answer, &now))
			assert.Empty(t, differences(call.Method, old, now), "%s", call.Request)
		}

		// Only a running collector can vouch for a plain Gardener's Projects.
		require.NoError(t, db.Exec(t.Context(), "UPDATE fleetview.worker_heartbeats SET beat = now()"))
		var listed []string
		require.NoError(t, db.Pool(t, database.LoginPublicAPI).QueryRow(t.Context(), "SELECT ARRAY(SELECT name FROM fleetview.public_overview())").Scan(&listed))
		assert.Equal(t, []string{"acme"}, listed)
	})
}

func TestAMonthThatWasFinalStaysFinal(t *testing.T) {
	t.Parallel()
	db := releases.Schema14Gardener.Load(t)
	require.NoError(t, db.Migrate(t.Context(), releases.Schema14Gardener.Source))
	assert.Equal(t, []string{"zeta 10:00:00"}, texts(t, db, "SELECT organization_name || ' ' || (ended - began) FROM fleetview.final_lives"))
}
