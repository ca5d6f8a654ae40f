// Package layout describes the two ways in which Fleetview sits in its
// database. `collector migrate` builds what it describes, and `collector doctor` checks it.
//
// In both, everything of ours is in the schemas fleetview and fleetview_river. The
// released layout also has the first release's names in the schema tenant, and its
// logins. The isolated layout has only grants and policies there, and with the source
// gardener there is no such schema.
package layout

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/migrations"
)

// Layout is that of one database.
type Layout struct {
	Isolated bool
	// Gardener means that the source is gardener. Such a database is isolated.
	Gardener bool
	// HostRoles means that Fundament has roles with the names of two of the released logins.
	HostRoles bool
}

var (
	// RebuildReleasedView adapts tenant.fleet_clusters to Fundament's current columns.
	//go:embed released_clusters.sql
	RebuildReleasedView string
	// RemoveReleased is also part of deploy/uninstall.sql.
	//go:embed remove_released.sql
	RemoveReleased string
)

// SharedNames are the released logins whose names a Fundament with its own FUN-23 has too.
func SharedNames() []string { return []string{database.RoleStaffAPI, database.RolePublicAPI} }

// Read returns the layout of a migrated database.
func Read(ctx context.Context, db database.Querier) (l Layout, err error) {
	if err := db.QueryRow(ctx, "SELECT EXISTS (SELECT FROM fleetview.installation WHERE isolated)").Scan(&l.Isolated); err != nil {
		return l, err
	}
	source, err := fleetsource.Read(ctx, db)
	if err != nil {
		return l, err
	}
	l.Gardener = source == fleet.Gardener
	l.HostRoles, err = HostHasRoles(ctx, db)
	return l, err
}

// Source returns that of the database.
func (l Layout) Source() fleet.Source {
	if l.Gardener {
		return fleet.Gardener
	}
	return fleet.Fundament
}

// HostHasRoles tells Fundament's roles from ours by a policy that we did not make.
// That the roles exist says nothing: they belong to the server, and an operator may create ours beforehand.
// Nor does a grant, which may be the very excess that the doctor must find.
func HostHasRoles(ctx context.Context, db database.Querier) (has bool, err error) {
	var ours []string
	for _, policy := range (Layout{}).Policies() {
		ours = append(ours, policy.Name)
	}
	err = db.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_policies WHERE roles && $1::name[] AND policyname <> ALL ($2::name[]))",
		SharedNames(), ours).Scan(&has)
	return has, err
}

// Roles returns the logins that work in this layout.
func (l Layout) Roles() []string {
	if l.Isolated {
		return database.Logins()
	}
	return append(database.Logins(), database.ServiceRoles()...)
}

// Owns reports whether one of Roles is ours alone, and so ours to audit.
func (l Layout) Owns(role string) bool { return !l.HostRoles || !slices.Contains(SharedNames(), role) }

// Runs reports whether a migration is part of this layout.
func (l Layout) Runs(migration migrations.Migration) bool {
	switch migration.Version {
	case migrations.HostTables, migrations.FundamentSource:
		return !l.Gardener
	case migrations.GardenerSource:
		return l.Gardener
	}
	return !l.Isolated || migration.Version > migrations.MoveTables
}

// Policy is a row security policy of ours.
type Policy struct {
	Name string
	// Migration is the name of the one that creates it.
	Migration string
}

// Policies returns those that this layout has.
func (l Layout) Policies() []Policy {
	var policies []Policy
	for table := range strings.FieldsSeq(observationTables) {
		policies = append(policies, Policy{table + "_fleetview", "00009_observations"})
	}
	if !l.Isolated {
		policies = append(policies, Policy{"periods_fleet", "00014_history"}, Policy{"periods_fleet_tenant", "00014_history"})
	}
	for _, migration := range migrations.All() {
		for _, object := range migration.Objects() {
			if object.Kind == "policy" && l.Runs(migration) {
				policies = append(policies, Policy{object.Name, migration.Name})
			}
		}
	}
	return policies
}

// Warning says what may go wrong with this layout, and what to do. Both are empty for the isolated one.
func (l Layout) Warning() (risk, advice string) {
	if l.Isolated {
		return "", ""
	}
	risk = "the released layout has our tables, platform_overview() and listed_publicly in the schema tenant, and the fun_* logins. " +
		"These names will collide with a Fundament that brings its own FUN-23, whose migration then fails."
	if l.HostRoles {
		risk += " " + strings.Join(SharedNames(), " and ") + " are Fundament's roles already, so we do not audit them."
	}
	return risk, "Before you upgrade Fundament, move each service to its login (" + strings.Join(database.Logins(), ", ") +
		"), and then run `collector migrate --isolated`, or set migration.isolated in the chart."
}
