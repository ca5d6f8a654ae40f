package migrator

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/rights"
	"github.com/fleetview-dev/fleetview/migrations"
)

// step commits whole or not at all, so a run that was cut short can be repeated.
type step struct {
	what string
	do   func(context.Context) error
}

type planner struct {
	facts
	wanted fleet.Source
	admin  *pgx.Conn
	owner  *pgxpool.Pool
	steps  []step
}

// plan orders the steps. PUBLIC loses the trigger functions before our roles gain the
// schema, and the version is published when all that the services need is in place.
func plan(f facts, source fleet.Source, admin *pgx.Conn, owner *pgxpool.Pool) []step {
	p := planner{facts: f, wanted: source, admin: admin, owner: owner}
	p.prepareServer()
	if f.oldLayout {
		p.add("convert the old layout: carry over who is listed publicly, remove our names from the schema tenant, and shut out the fun_* logins",
			database.RoleOwner, convertOldLayout)
	}
	p.applyMigrations()
	p.steps = append(p.steps, step{"bring the job queue in " + database.QueueSchema + " up to date", func(ctx context.Context) error {
		return migrateQueue(ctx, owner)
	}})
	publish := publishVersion() + closeFunctions + missingPolicies(source) + grants(source)
	if source == fleet.Fundament {
		publish += forgetListings
	}
	p.add(fmt.Sprintf("grant each login what its service needs, and publish schema version %d", migrations.Version()), database.RoleOwner, publish)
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

func (p *planner) prepareServer() {
	for _, role := range p.missingRoles() {
		what := "create the role " + role + " (LOGIN, no password: the chart sets one, or you do with \\password in psql)"
		if role == database.RoleOwner {
			what = "create the role " + role + " (NOLOGIN)"
		}
		p.add(what, p.user, createRole(role))
	}
	if p.restorer != "" {
		p.add("give what was restored as "+p.restorer+" back to "+database.RoleOwner, p.user, returnToOwner(p.restorer))
	}
	for _, schema := range p.missingSchemas(p.wanted) {
		p.add("create the schema "+schema, p.user, "CREATE SCHEMA "+schema+" AUTHORIZATION "+database.RoleOwner)
	}
	for _, open := range p.openFunctions {
		if open.Trigger {
			p.add("revoke EXECUTE on "+open.Signature+" from PUBLIC, with which any role could write the host's rows; its triggers still fire",
				open.Owner, "REVOKE EXECUTE ON FUNCTION "+open.Signature+" FROM PUBLIC")
		}
	}
	if len(p.shutOut) > 0 {
		p.add("let our roles connect to the database", p.user, "GRANT CONNECT ON DATABASE "+quote(p.database)+" TO "+strings.Join(p.shutOut, ", "))
	}
	if p.wanted == fleet.Fundament {
		p.add("let "+database.LoginTenantAPI+" use the schema tenant", p.tenantOwner, "GRANT "+rights.UseTenant.String()+" TO "+database.LoginTenantAPI)
	}
	if p.source == "" {
		p.add("record the source "+string(p.wanted), database.RoleOwner, recordSource(p.wanted))
	}
}

func (p *planner) applyMigrations() {
	for _, migration := range migrations.All() {
		if migration.Version <= p.version {
			continue
		}
		what := "apply " + migration.Name
		if reason := p.whyNotRun(migration.Version); reason != "" {
			what = "record " + migration.Name + " without running it: " + reason
			migration.SQL = ""
		}
		p.steps = append(p.steps, step{what, func(ctx context.Context) error { return apply(ctx, p.owner, migration) }})
	}
}

func (p *planner) whyNotRun(version int64) string {
	onlyFor := map[int64]fleet.Source{
		migrations.HostTables:      fleet.Fundament,
		migrations.FundamentSource: fleet.Fundament,
		migrations.FundamentPools:  fleet.Fundament,
		migrations.GardenerSource:  fleet.Gardener,
	}
	switch source, particular := onlyFor[version]; {
	case particular && source != p.wanted:
		return "it is for the other source"
	case version == migrations.HostTables && p.onHost():
		return "Fundament's tables are there"
	}
	return ""
}
