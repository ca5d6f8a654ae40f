package migrator

import (
	"slices"

	"github.com/fleetview-dev/fleetview/internal/layout"
	"github.com/fleetview-dev/fleetview/migrations"
)

// legacyColumns are read by the released migrations, and Fundament has announced their end.
var legacyColumns = []migrations.Object{
	{Kind: "column", Table: "clusters", Name: "region"},
	{Kind: "column", Table: "clusters", Name: "kubernetes_version"},
	{Kind: "column", Table: "node_pools", Name: "machine_type"},
}

// choose returns the layout that the run will leave, and the reason if nobody asked for it.
// A database with the released layout keeps it until it is told otherwise: its services log in with it.
func choose(f facts, asked Options) (chosen layout.Layout, reason string) {
	chosen = layout.Layout{Isolated: f.isolated || asked.Isolated || asked.Gardener, Gardener: asked.Gardener, HostRoles: f.hostRoles}
	if chosen.Isolated || f.released() {
		return chosen, ""
	}
	if taken := takenNames(f, chosen); len(taken) > 0 {
		reason = "Fundament has the name of our " + taken[0].String()
	} else if f.hostRoles {
		reason = "Fundament has roles with the names of our released logins"
	} else if i := slices.IndexFunc(legacyColumns, f.lacks); i >= 0 && f.onHost() {
		reason = "Fundament has dropped the " + legacyColumns[i].String() + ", which the released layout needs"
	}
	chosen.Isolated = reason != ""
	return chosen, reason
}

// built is the layout that the migrations make. A database with the released one is isolated only after them.
func built(f facts, chosen layout.Layout) layout.Layout {
	chosen.Isolated = chosen.Isolated && !f.released()
	return chosen
}

// takenNames returns what the layout's pending migrations would create, and is there already.
func takenNames(f facts, l layout.Layout) []migrations.Object {
	var taken []migrations.Object
	for _, migration := range migrations.All() {
		recordedOnly := !l.Runs(migration) || (migration.Version == migrations.HostTables && f.onHost())
		// The views of MoveTables take the names of our own tables.
		if migration.Version <= f.version || recordedOnly || migration.Version == migrations.MoveTables {
			continue
		}
		for _, ours := range migration.Objects() {
			if slices.ContainsFunc(f.objects, func(there migrations.Object) bool { return collide(ours, there) }) {
				taken = append(taken, ours)
			}
		}
	}
	return taken
}

func collide(a, b migrations.Object) bool {
	relations := []string{"table", "view", "index"} // these share one namespace
	sameKind := a.Kind == b.Kind || (slices.Contains(relations, a.Kind) && slices.Contains(relations, b.Kind))
	return sameKind && a.Name == b.Name && a.Table == b.Table
}
