package migrator

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/layout"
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
	objects                      []migrations.Object
	tables                       []table
	openFunctions                []function
	version                      int64
	hasInstallation, isolated    bool
	source                       fleet.Source // empty until a run has recorded one
	hostRoles                    bool         // as in layout.Layout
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

// released reports whether the database has the released layout, or a first part of it.
func (f facts) released() bool { return !f.isolated && f.version > migrations.HostTables }

func (f facts) lacks(object migrations.Object) bool { return !slices.Contains(f.objects, object) }

func (f facts) missingRoles(l layout.Layout) []string {
	return slices.DeleteFunc(append([]string{database.RoleOwner}, l.Roles()...),
		func(role string) bool { return slices.Contains(f.roles, role) })
}

func (f facts) cannotConnect(l layout.Layout) []string {
	return slices.DeleteFunc(l.Roles(), func(role string) bool { return !l.Owns(role) || !slices.Contains(f.shutOut, role) })
}

func (f facts) missingSchemas(l layout.Layout) []string {
	return slices.DeleteFunc([]string{"tenant", versionSchema, database.QueueSchema},
		func(schema string) bool {
			return slices.Contains(f.schemas, schema) || (schema == "tenant" && l.Gardener)
		})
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
       EXISTS (SELECT FROM pg_tables WHERE schemaname || '.' || tablename = '` + installationTable + `')
FROM (SELECT current_setting('server_version_num')::int / 10000 AS major) server`

	objectsQuery = `
WITH relations AS (
    SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = 'tenant')
SELECT CASE relkind WHEN 'i' THEN 'index' WHEN 'v' THEN 'view' WHEN 'm' THEN 'view' ELSE 'table' END, relname::text, '' FROM relations
UNION ALL
SELECT 'column', attname::text, relname::text FROM relations JOIN pg_attribute ON attrelid = oid WHERE NOT attisdropped
UNION ALL
SELECT 'policy', polname::text, '' FROM relations JOIN pg_policy ON polrelid = relations.oid
UNION ALL
SELECT 'function', proname::text, '' FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace WHERE n.nspname = 'tenant'`

	tablesQuery = `SELECT tablename::text, tableowner::text, rowsecurity FROM pg_tables WHERE schemaname = 'tenant'`

	// Before our first grant, whatever the two roles hold here is Fundament's. A run that was cut short may have let them use the schema.
	rolesInUseQuery = `
SELECT EXISTS (SELECT FROM pg_shdepend d JOIN pg_roles r ON r.oid = d.refobjid JOIN pg_database db ON db.oid = d.dbid
               WHERE r.rolname = ANY ($1::name[]) AND db.datname = current_database() AND d.classid <> 'pg_namespace'::regclass)`

	openFunctionsQuery = `
SELECT format('tenant.%I(%s)', proname, pg_get_function_identity_arguments(p.oid)),
       pg_get_userbyid(proowner)::text, prorettype = 'trigger'::regtype
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
WHERE n.nspname = 'tenant' AND prosecdef AND has_function_privilege('public', p.oid, 'EXECUTE')
ORDER BY 1`
)

func inspect(ctx context.Context, conn *pgx.Conn) (facts, error) {
	var f facts
	err := conn.QueryRow(ctx, generalQuery, layout.Layout{}.Roles(), database.RoleOwner).Scan(
		&f.serverMajor, &f.user, &f.database, &f.canCreateRole, &f.canCreateHere, &f.ownsDatabase,
		&f.roles, &f.schemas, &f.actsAs, &f.shutOut, &f.tenantOwner, &f.ownerCanCreate, &f.hasInstallation)
	if err != nil {
		return f, err
	}
	if f.objects, err = collect[migrations.Object](ctx, conn, objectsQuery); err != nil {
		return f, err
	}
	if f.tables, err = collect[table](ctx, conn, tablesQuery); err != nil {
		return f, err
	}
	if f.openFunctions, err = collect[function](ctx, conn, openFunctionsQuery); err != nil {
		return f, err
	}
	if slices.Contains(f.schemas, versionSchema) && slices.Contains(f.actsAs, database.RoleOwner) {
		if err := f.readProgress(ctx, conn); err != nil {
			return f, err
		}
	}
	if f.released() {
		f.hostRoles, err = layout.HostHasRoles(ctx, conn)
	} else {
		err = conn.QueryRow(ctx, rolesInUseQuery, layout.SharedNames()).Scan(&f.hostRoles)
	}
	return f, err
}

func (f *facts) readProgress(ctx context.Context, conn *pgx.Conn) error {
	err := actingAs(ctx, conn, database.RoleOwner, func(tx pgx.Tx) error {
		if f.hasInstallation {
			found, err := layout.Read(ctx, tx)
			if err != nil {
				return err
			}
			f.isolated, f.source = found.Isolated, found.Source()
		}
		return tx.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable).Scan(&f.version)
	})
	if noSuchTable := "42P01"; hasCode(err, noSuchTable) {
		return nil
	}
	return err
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
