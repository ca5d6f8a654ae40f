package migrator_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
)

func TestUninstallLeavesTheHostAsItWas(t *testing.T) {
	t.Parallel()
	const objects = `SELECT ARRAY(
		SELECT relname::text FROM pg_class WHERE relnamespace = 'tenant'::regnamespace
		UNION ALL SELECT concat(attrelid::regclass, '.', attname, nullif(attacl, '{}')) FROM pg_attribute JOIN pg_class ON oid = attrelid
			WHERE relnamespace = 'tenant'::regnamespace AND NOT attisdropped
		UNION ALL SELECT proname::text FROM pg_proc WHERE pronamespace = 'tenant'::regnamespace
		UNION ALL SELECT polname::text FROM pg_policy
		UNION ALL SELECT concat(nspname, nspacl) FROM pg_namespace
		UNION ALL SELECT name FROM tenant.clusters
		ORDER BY 1)`
	script, err := os.ReadFile("../../deploy/uninstall.sql")
	require.NoError(t, err)
	db := pgtest.OlderHost(t)
	require.NoError(t, db.Exec(t.Context(), oneCluster))
	before := scalar[[]string](t, db, objects)

	require.NoError(t, db.Migrate(t.Context()))
	require.NoError(t, db.Exec(t.Context(), string(script)))
	assert.Equal(t, before, scalar[[]string](t, db, objects))
	require.NoError(t, db.Migrate(t.Context()), "and it can be installed again")
}
