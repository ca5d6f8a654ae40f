package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/rights"
)

// heldQuery lists what a role can do in effect, through PUBLIC and memberships
// too. Functions that run with the caller's own rights count only if the role
// needs them, and nothing counts in a schema that the role cannot use.
const heldQuery = `
WITH schemas AS (
    SELECT oid, nspname FROM pg_namespace
    WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND (nspname IN ('tenant', 'fleetview') OR has_schema_privilege($1::name, oid, 'USAGE'))
), relations AS (
    SELECT c.oid, format('%I.%I', nspname, relname) AS name FROM pg_class c JOIN schemas s ON s.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
), rights (privilege, kind, object, "column", held, public) AS (
    SELECT p, 'SCHEMA', quote_ident(nspname), '', has_schema_privilege($1::name, oid, p), has_schema_privilege('public', oid, p)
    FROM schemas, unnest('{USAGE,CREATE}'::text[]) p WHERE (nspname, p) <> ('public', 'USAGE')
    UNION ALL
    SELECT p, 'TABLE', name, '', has_table_privilege($1::name, oid, p), has_table_privilege('public', oid, p)
    FROM relations, unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER}'::text[]) p
    UNION ALL
    SELECT p, 'TABLE', name, attname::text, has_column_privilege($1::name, oid, attnum, p), has_column_privilege('public', oid, attnum, p)
    FROM relations JOIN pg_attribute ON attrelid = oid AND attnum > 0 AND NOT attisdropped, unnest('{SELECT,INSERT,UPDATE,REFERENCES}'::text[]) p
    UNION ALL
    SELECT 'EXECUTE', 'FUNCTION', format('%I.%I(%s)', nspname, proname, oidvectortypes(proargtypes)), '',
           has_function_privilege($1::name, f.oid, 'EXECUTE'), has_function_privilege('public', f.oid, 'EXECUTE')
    FROM pg_proc f JOIN schemas s ON s.oid = pronamespace
    WHERE prosecdef OR format('%I.%I(%s)', nspname, proname, oidvectortypes(proargtypes)) = ANY ($2::text[])
)
SELECT * FROM rights ORDER BY object, "column", privilege`

const attributesQuery = `
SELECT rolcanlogin,
       concat_ws(' ', CASE WHEN rolsuper THEN 'NOSUPERUSER' END, CASE WHEN rolbypassrls THEN 'NOBYPASSRLS' END,
                 CASE WHEN rolcreaterole THEN 'NOCREATEROLE' END, CASE WHEN rolcreatedb THEN 'NOCREATEDB' END,
                 CASE WHEN rolreplication THEN 'NOREPLICATION' END),
       ARRAY(SELECT roleid::regrole::text FROM pg_auth_members WHERE member = r.oid)
FROM pg_roles r WHERE rolname = $1`

// grantState is whether a role holds a right on an object that exists.
type grantState struct {
	rights.Right
	Held, Public bool
}

func (d *Doctor) checkGrants(ctx context.Context) {
	for _, role := range database.Logins() {
		before := d.faults
		if err := d.checkRole(ctx, role, rights.Of(role, d.Setting.Source)); err != nil {
			d.fault(role, "could not be checked: "+err.Error(), "Run `collector migrate`, which creates a missing role.")
		}
		if d.faults == before {
			d.ok(role, "holds what it needs, and nothing more")
		}
	}
	if err := d.checkRowSecurity(ctx); err != nil {
		d.fault("Row security", "could not be checked: "+err.Error(), "Check the database's log.")
	}
}

func (d *Doctor) checkRole(ctx context.Context, role string, wanted []rights.Right) error {
	var canLogin bool
	var excess string
	var memberships []string
	err := d.Pool.QueryRow(ctx, attributesQuery, role).Scan(&canLogin, &excess, &memberships)
	if errors.Is(err, pgx.ErrNoRows) {
		return errors.New("it does not exist")
	}
	if err != nil {
		return err
	}
	if !canLogin {
		d.fault(role, "cannot log in", "ALTER ROLE "+role+" LOGIN;")
	}
	if excess != "" {
		d.fault(role, "has attributes that get around its grants", "ALTER ROLE "+role+" "+excess+";")
	}
	for _, other := range memberships {
		d.fault(role, "is a member of "+other, "REVOKE "+other+" FROM "+role+";")
	}
	if excess != "" || len(memberships) > 0 {
		return nil // these would show up again as a fault on every table
	}

	var functions []string
	for _, want := range wanted {
		if want.Kind == "FUNCTION" {
			functions = append(functions, want.Object)
		}
	}
	rows, _ := d.Pool.Query(ctx, heldQuery, role, functions) // CollectRows reports the error
	states, err := pgx.CollectRows(rows, pgx.RowToStructByPos[grantState])
	if err != nil {
		return err
	}
	d.compare(role, wanted, states)
	return nil
}

func (d *Doctor) compare(role string, wanted []rights.Right, states []grantState) {
	heldWhole := map[rights.Right]bool{}
	for _, s := range states {
		heldWhole[s.Right] = s.Held && s.Column == ""
	}
	for _, s := range states {
		whole := rights.Right{Privilege: s.Privilege, Kind: s.Kind, Object: s.Object}
		switch isWanted := slices.Contains(wanted, s.Right); {
		case isWanted && !s.Held:
			d.fault(role, "lacks "+s.String(), fmt.Sprintf("GRANT %s TO %s;", s.Right, role))
		case isWanted || !s.Held || tolerated(role, s.Right) || (s.Column != "" && heldWhole[whole]):
		case s.Public:
			d.fault(role, "holds "+s.String()+" through PUBLIC",
				fmt.Sprintf("REVOKE %s FROM PUBLIC; after granting it to those of the host's roles that need it.", s.Right))
		default:
			d.fault(role, "holds "+s.String()+", which it does not need", fmt.Sprintf("REVOKE %s FROM %s; and then run this again.", s.Right, role))
		}
	}
	// A schema that the role cannot use is missing from the states altogether.
	for _, want := range wanted {
		if _, listed := heldWhole[want]; want.Kind == "SCHEMA" && !listed {
			d.fault(role, "lacks "+want.String(), fmt.Sprintf("GRANT %s TO %s;", want, role))
		}
	}
}

// tolerated gives the collector all of River's schema, which is River's to shape.
func tolerated(role string, held rights.Right) bool {
	return role == database.LoginCollector && strings.HasPrefix(held.Object, database.QueueSchema+".")
}

// checkRowSecurity looks for the policies that the migrations made, on tables that still enforce them.
func (d *Doctor) checkRowSecurity(ctx context.Context) error {
	before := d.faults
	for _, policy := range rights.Policies(d.Setting.Source) {
		var table string
		var enforced bool
		err := d.Pool.QueryRow(ctx, `SELECT schemaname || '.' || tablename, rowsecurity FROM pg_policies JOIN pg_tables USING (schemaname, tablename)
			WHERE schemaname IN ('tenant', 'fleetview') AND policyname = $1`, policy.Name).Scan(&table, &enforced)
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			d.fault("Row security", "the policy "+policy.Name+" is missing", "Run `collector migrate`.")
		case err != nil:
			return err
		case !enforced && policy.Confines:
			d.fault("Row security", "it is off on "+table+", so "+policy.Name+" does not keep the tenant role from every organization's rows",
				"ALTER TABLE "+table+" ENABLE ROW LEVEL SECURITY;")
		}
	}
	if d.faults == before {
		d.ok("Row security", "all our policies are in place")
	}
	return nil
}
