package migrator

import (
	"fmt"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/rights"
)

// A restore without owners gives everything to the role that ran it. Without rights, it lets PUBLIC run
// every function. On a server that lacks our roles, it loses the policies that name them.

// restorerQuery finds that role by the one table that every release has.
const restorerQuery = `
SELECT coalesce(max(tableowner::text), '') FROM pg_tables WHERE schemaname || '.' || tablename = $1 AND tableowner <> $2`

// assumeOwnersMended makes the facts those that hold after returnToOwner.
func (f *facts) assumeOwnersMended() {
	mend := func(owner *string) {
		if *owner == f.restorer {
			*owner = database.RoleOwner
		}
	}
	mend(&f.tenantOwner)
	for i := range f.tables {
		mend(&f.tables[i].Owner)
	}
	for i := range f.openFunctions {
		mend(&f.openFunctions[i].Owner)
	}
}

// returnToOwner includes what the same restore has taken of Fundament's schema, which has the same owner.
// A sequence comes after its table, which takes it along.
func returnToOwner(restorer string) string {
	return `
SELECT set_config('fleetview.restorer', '` + strings.ReplaceAll(restorer, "'", "''") + `', true);
DO $$
DECLARE stray record;
BEGIN
    FOR stray IN
        SELECT object
        FROM (SELECT 1, 'SCHEMA ' || oid::regnamespace, oid, oid, nspowner FROM pg_namespace
              UNION ALL SELECT CASE relkind WHEN 'S' THEN 3 ELSE 2 END, 'TABLE ' || oid::regclass, oid, relnamespace, relowner
                        FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S')
              UNION ALL SELECT 2, 'ROUTINE ' || oid::regprocedure, oid, pronamespace, proowner FROM pg_proc
              UNION ALL SELECT 2, 'TYPE ' || oid::regtype, oid, typnamespace, typowner FROM pg_type
                        WHERE typtype IN ('e', 'd') OR typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c')
             ) AS found (turn, object, id, schema, owner)
        WHERE schema::regnamespace::text IN ('tenant', 'fleetview', '` + database.QueueSchema + `')
          AND pg_get_userbyid(owner) = current_setting('fleetview.restorer')
          AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = id AND deptype = 'e')
        ORDER BY turn
    LOOP
        EXECUTE 'ALTER ' || stray.object || ' OWNER TO ` + database.RoleOwner + `';
    END LOOP;
END $$`
}

const closeFunctions = "REVOKE ALL ON ALL ROUTINES IN SCHEMA fleetview FROM PUBLIC;"

// missingPolicies locks no table that has its policy.
func missingPolicies(source fleet.Source) string {
	var statements strings.Builder
	for _, policy := range rights.Policies(source) {
		fmt.Fprintf(&statements, `
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = '%[2]s'::regclass AND polname = '%[1]s') THEN
        CREATE POLICY %[1]s ON %[2]s %[3]s;
    END IF;
END $$;`, policy.Name, policy.Table, policy.Rule)
	}
	return statements.String()
}
