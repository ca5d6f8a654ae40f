// Package migrations embeds the database schema. Package migrator applies it.
//
// Each file in sql/ is plain SQL that runs in one transaction as fun_owner. In
// Fundament's schema tenant it may create only policies.
package migrations

import (
	"embed"
	"strconv"
	"strings"
	"sync"
)

//go:embed sql/*.sql
var files embed.FS

// Migration is one numbered step of the schema.
type Migration struct {
	Version int64
	Name    string
	SQL     string
}

// HostTables is the version of the migration that creates Fundament's tables.
// It is recorded but not run on a database that has them.
const HostTables = 1

// These are the versions of the migrations that only a database with one source runs. The other kind of database records them.
const (
	FundamentSource = 11
	GardenerSource  = 12
	FundamentPools  = 18
)

// All returns the migrations in order. The caller must not change them.
var All = sync.OnceValue(func() []Migration {
	// The files are embedded, so only a misnamed one can fail: goose refuses version 0.
	entries, _ := files.ReadDir("sql")
	all := make([]Migration, 0, len(entries))
	for _, entry := range entries {
		number, _, _ := strings.Cut(entry.Name(), "_")
		version, _ := strconv.ParseInt(number, 10, 64)
		text, _ := files.ReadFile("sql/" + entry.Name())
		all = append(all, Migration{Version: version, Name: strings.TrimSuffix(entry.Name(), ".sql"), SQL: string(text)})
	}
	return all
})

// Version returns the number of the newest migration: the schema that this build needs.
func Version() int64 {
	all := All()
	return all[len(all)-1].Version
}
