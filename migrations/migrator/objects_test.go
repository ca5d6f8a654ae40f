package migrator_test

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/migrations"
)

func TestEachMigrationListsWhatPostgreSQLSaysItCreated(t *testing.T) {
	t.Parallel()
	db := pgtest.Empty(t)
	require.NoError(t, db.Exec(t.Context(), `CREATE SCHEMA tenant; CREATE SCHEMA fleetview;
		CREATE FUNCTION fleetview.fleet_source() RETURNS text RETURN 'fundament'`))
	inTenant := func() []migrations.Object {
		rows, _ := db.Admin.Query(t.Context(), `
			WITH relations AS (SELECT * FROM pg_class WHERE relnamespace = 'tenant'::regnamespace)
			SELECT CASE relkind WHEN 'r' THEN 'table' WHEN 'i' THEN 'index' ELSE 'view' END, relname::text, '' FROM relations r
				WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = r.oid AND contype = 'p')
			UNION ALL SELECT 'column', attname::text, relname::text FROM relations JOIN pg_attribute ON attrelid = oid WHERE relkind = 'r'
			UNION ALL SELECT 'policy', policyname::text, '' FROM pg_policies WHERE schemaname = 'tenant'
			UNION ALL SELECT 'function', proname::text, '' FROM pg_proc WHERE pronamespace = 'tenant'::regnamespace`)
		objects, err := pgx.CollectRows(rows, pgx.RowToStructByPos[migrations.Object])
		require.NoError(t, err)
		return objects
	}
	for _, migration := range migrations.All() {
		before := inTenant()
		require.NoError(t, db.Exec(t.Context(), migration.SQL), migration.Name)
		created := slices.DeleteFunc(inTenant(), func(o migrations.Object) bool {
			ofANewTable := o.Kind == "column" && !slices.Contains(before, migrations.Object{Kind: "table", Name: o.Table})
			return ofANewTable || slices.Contains(before, o)
		})
		assert.ElementsMatch(t, created, migration.Objects(), migration.Name)
	}
}
