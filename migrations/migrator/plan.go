package migrator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/layout"
	"github.com/fleetview-dev/fleetview/migrations"
)

// step commits whole or not at all, so a run that was cut short can be repeated.
type step struct {
	what string
	do   func(context.Context) error
}

type planner struct {
	facts
	admin *pgx.Conn
	owner *pgxpool.Pool
	steps []step
}

// plan orders the steps. PUBLIC loses the trigger functions before our roles gain the
// schema, and the version is published when all that the services need is in place.
func plan(f facts, chosen layout.Layout, admin *pgx.Conn, owner *pgxpool.Pool) []step {
	p := planner{facts: f, admin: admin, owner: owner}
	building := built(f, chosen)
	p.prepareServer(building)
	p.applyMigrations(building)
	p.steps = append(p.steps, step{"bring the job queue in " + database.QueueSchema + " up to date", func(ctx context.Context) error {
		return migrateQueue(ctx, owner, chosen)
	}})

	publish := publishVersion(versionSchema) + grants(chosen)
	if !chosen.Gardener {
		publish += forgetListings
	}
	if !chosen.Isolated {
		p.add("adapt tenant.fleet_clusters to Fundament's columns", database.RoleOwner, layout.RebuildReleasedView)
		publish += publishVersion("tenant") + grantReleasedVersion
	}
	p.add(fmt.Sprintf("grant each login what its service needs, and publish schema version %d", migrations.Version()), database.RoleOwner, publish)
	if chosen.Isolated && !building.Isolated {
		p.add("isolate: carry over who is listed publicly, remove our names from the schema tenant, and shut out the fun_* logins",
			database.RoleOwner, carryListings+layout.RemoveReleased+forgetListings+markIsolated)
	}
	return p.steps
}

func (p *planner) add(what, role, statements string) {
	p.steps = append(p.steps, step{what, func(ctx context.Context) error {
		return actingAs(ctx, p.admin, role, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, withoutDefaultGrants(statements))
			return err
		})
	}})
}

func (p *planner) prepareServer(l layout.Layout) {
	for _, role := range p.missingRoles(l) {
		what := "create the role " + role + " (LOGIN, no password: set one with \\password in psql)"
		if role == database.RoleOwner {
			what = "create the role " + role + " (NOLOGIN)"
		}
		p.add(what, p.user, createRole(role))
	}
	for _, schema := range p.missingSchemas(l) {
		p.add("create the schema "+schema, p.user, "CREATE SCHEMA "+schema+" AUTHORIZATION "+database.RoleOwner)
	}
	for _, open := range p.openFunctions {
		if open.Trigger {
			p.add("revoke EXECUTE on "+open.Signature+" from PUBLIC, with which any role could write the host's rows; its triggers still fire",
				open.Owner, "REVOKE EXECUTE ON FUNCTION "+open.Signature+" FROM PUBLIC")
		}
	}
	if shutOut := p.cannotConnect(l); len(shutOut) > 0 {
		p.add("let our roles connect to the database", p.user, "GRANT CONNECT ON DATABASE "+quote(p.database)+" TO "+strings.Join(shutOut, ", "))
	}
	users := slices.DeleteFunc(l.Roles(), func(role string) bool { return !l.Owns(role) || !slices.Contains(l.Holds(role), useTenant) })
	if len(users) > 0 {
		p.add("let "+strings.Join(users, ", ")+" use the schema tenant", p.tenantOwner, "GRANT "+useTenant.String()+" TO "+strings.Join(users, ", "))
	}
	if !p.hasInstallation {
		p.add("create "+installationTable+", which remembers the layout, and record the source "+string(l.Source()), database.RoleOwner, createInstallation(l))
	}
}

func (p *planner) applyMigrations(l layout.Layout) {
	for _, migration := range migrations.All() {
		what := "apply " + migration.Name
		switch {
		case migration.Version <= p.version, migration.Version <= migrations.MoveTables && l.Gardener:
			continue
		case migration.Version == migrations.MoveTables && l.Isolated:
			p.add("record the isolated layout, and without running them the migrations of the released one",
				database.RoleOwner, markIsolated+recordReleased)
			continue
		case !l.Runs(migration) && migration.Version > migrations.MoveTables:
			what, migration.SQL = "record "+migration.Name+" without running it: it is for the other source", ""
		case !l.Runs(migration):
			continue
		case migration.Version == migrations.HostTables && p.onHost():
			what, migration.SQL = "record "+migration.Name+" without running it: Fundament's tables are there", ""
		}
		p.steps = append(p.steps, step{what, func(ctx context.Context) error { return apply(ctx, p.owner, migration) }})
	}
}
