package migrator

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/migrations"
)

// facts is all that the plan depends on.
type facts struct {
	serverMajor                  int
	user, database               string
	canCreateRole, canCreateHere bool
	ownsDatabase                 bool
	roles, schemas               []string
	actsAs                       []string // roles that the user may SET ROLE to
	shutOut                      []string // of the logins, those that may not connect, or may not once created
	tenantOwner                  string
	ownerCanCreate               bool // fun_owner, in the schema tenant
	tables                       []table
	policies                     []string // in the schema tenant
	openFunctions                []function
	version                      int64
	oldLayout                    bool
	restorer                     string       // who owns our objects after a restore without owners, or empty
	source                       fleet.Source // empty until a run has recorded one
}

type table struct {
	Name, Owner string
	RowSecurity bool
}

// function is a SECURITY DEFINER function in tenant that PUBLIC may execute.
type function struct {
	Signature, Owner string
	Trigger          bool
}

func (f facts) onHost() bool {
	return slices.ContainsFunc(f.tables, func(t table) bool { return t.Name == "organizations" })
}

func (f facts) missingRoles() []string {
	exists := func(role string) bool { return slices.Contains(f.roles, role) }
	return slices.DeleteFunc(append([]string{database.RoleOwner}, database.Logins()...), exists)
}

func (f facts) missingSchemas(source fleet.Source) []string {
	needed := []string{versionSchema, database.QueueSchema}
	if source == fleet.Fundament {
		needed = slices.Insert(needed, 0, "tenant")
	}
	return slices.DeleteFunc(needed, func(schema string) bool { return slices.Contains(f.schemas, schema) })
}

// These read only the catalog, which needs no privilege.
const (
	generalQuery = `
SELECT server.major, current_user::text, current_database()::text,
       (SELECT rolsuper OR rolcreaterole FROM pg_roles WHERE rolname = current_user),
       has_database_privilege(current_database(), 'CREATE'),
       (SELECT pg_has_role(datdba, 'USAGE') FROM pg_database WHERE datname = current_database()),
       ARRAY(SELECT rolname::text FROM pg_roles),
       ARRAY(SELECT nspname::text FROM pg_namespace),
       ARRAY(SELECT rolname::text FROM pg_roles
             WHERE pg_has_role(oid, CASE WHEN server.major >= 16 THEN 'SET' ELSE 'MEMBER' END)),
       ARRAY(SELECT ours FROM unnest($1::text[]) ours LEFT JOIN pg_roles ON rolname = ours
             WHERE NOT has_database_privilege(coalesce(rolname, 'public'), current_database(), 'CONNECT')),
       coalesce((SELECT pg_get_userbyid(nspowner)::text FROM pg_namespace WHERE nspname = 'tenant'), $2::text),
       coalesce((SELECT has_schema_privilege(r.oid, n.oid, 'CREATE') FROM pg_roles r, pg_namespace n
                 WHERE rolname = $2::text AND nspname = 'tenant'), false),
       ARRAY(SELECT policyname::text FROM pg_policies WHERE schemaname = 'tenant')
FROM (SELECT current_setting('server_version_num')::int / 10000 AS major) server`

	tablesQuery = `SELECT tablename::text, tableowner::text, rowsecurity FROM pg_tables WHERE schemaname = 'tenant'`

	openFunctionsQuery = `
SELECT format('tenant.%I(%s)', proname, pg_get_function_identity_arguments(p.oid)),
       pg_get_userbyid(proowner)::text, prorettype = 'trigger'::regtype
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
WHERE n.nspname = 'tenant' AND prosecdef AND has_function_privilege('public', p.oid, 'EXECUTE')
ORDER BY 1`
)

func inspect(ctx context.Context, conn *pgx.Conn) (facts, error) {
	var f facts
	err := conn.QueryRow(ctx, generalQuery, database.Logins(), database.RoleOwner).Scan(
		&f.serverMajor, &f.user, &f.database, &f.canCreateRole, &f.canCreateHere, &f.ownsDatabase,
		&f.roles, &f.schemas, &f.actsAs, &f.shutOut, &f.tenantOwner, &f.ownerCanCreate, &f.policies)
	if err != nil {
		return f, err
	}
	f.tables, err = collect[table](ctx, conn, tablesQuery)
	if err != nil {
		return f, err
	}
	f.openFunctions, err = collect[function](ctx, conn, openFunctionsQuery)
	if err != nil {
		return f, err
	}
	if err := conn.QueryRow(ctx, restorerQuery, versionTable, database.RoleOwner).Scan(&f.restorer); err != nil {
		return f, err
	}
	f.assumeOwnersMended()
	owner := cmp.Or(f.restorer, database.RoleOwner)
	if slices.Contains(f.schemas, versionSchema) && slices.Contains(f.actsAs, owner) {
		if err := f.readProgress(ctx, conn, owner); err != nil {
			return f, err
		}
	}
	// Such a name may be Fundament's own, until a migration of ours has run.
	if f.version > migrations.HostTables {
		err = conn.QueryRow(ctx, oldLayoutQuery).Scan(&f.oldLayout)
	}
	return f, err
}

func (f *facts) readProgress(ctx context.Context, conn *pgx.Conn, owner string) error {
	return actingAs(ctx, conn, owner, func(tx pgx.Tx) error {
		var hasSource, hasVersions bool
		err := tx.QueryRow(ctx, "SELECT to_regproc('fleetview.fleet_source') IS NOT NULL, to_regclass($1) IS NOT NULL", versionTable).Scan(&hasSource, &hasVersions)
		if err == nil && hasSource {
			f.source, err = fleetsource.Read(ctx, tx)
		}
		if err == nil && hasVersions {
			err = tx.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable).Scan(&f.version)
		}
		return err
	})
}

func collect[Row any](ctx context.Context, conn *pgx.Conn, query string) ([]Row, error) {
	rows, _ := conn.Query(ctx, query) // CollectRows reports the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
}

func actingAs(ctx context.Context, conn *pgx.Conn, role string, do func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL ROLE "+quote(role)); err != nil {
			return err
		}
		return do(tx)
	})
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }
