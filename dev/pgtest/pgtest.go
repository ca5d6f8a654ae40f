// Package pgtest gives each test a database of its own on a real PostgreSQL:
// a private server, or the disposable one whose superuser is in TEST_DATABASE_URL.
//
// A package that uses it needs
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

var (
	inMain   bool
	teardown func() error
	// The server and the template start with the first test that needs them.
	shared = sync.OnceValues(setUp)
)

type server struct{ url, template string }

// Main runs the tests and then removes the server or the template.
func Main(m *testing.M) {
	inMain = true
	code := m.Run()
	if teardown != nil {
		if err := teardown(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			code = 1
		}
	}
	os.Exit(code)
}

func setUp() (server, error) {
	if !inMain {
		return server{}, errors.New("call pgtest.Main from this package's TestMain")
	}
	ctx := context.Background()
	s := server{url: os.Getenv("TEST_DATABASE_URL"), template: newName()}
	teardown = func() error { return drop(s.url, s.template) }
	if s.url == "" {
		private, err := postgres.Start(ctx, postgres.Options{})
		if err != nil {
			teardown = nil
			return s, err
		}
		s.url = private.URL
		teardown = private.Close
	}

	template, err := postgres.CreateDatabase(ctx, s.url, s.template, "")
	if err != nil {
		return s, err
	}
	if err := template.Migrate(ctx, fleet.Fundament); err != nil {
		return s, err
	}
	return s, postgres.Database(s.url).SetPasswords(ctx, database.Logins()...)
}

// DB is one test's database.
type DB struct {
	postgres.Database
	// Admin is a superuser's pool, for arranging rows and inspecting results.
	Admin *pgxpool.Pool
}

// New returns a migrated database, as `collector migrate` leaves an empty one.
func New(t testing.TB) *DB {
	t.Helper()
	return create(t, true)
}

// Empty returns a database with nothing in it.
func Empty(t testing.TB) *DB {
	t.Helper()
	return create(t, false)
}

// Gardener returns a migrated database whose source is gardener.
func Gardener(t testing.TB) *DB {
	t.Helper()
	db := Empty(t)
	require.NoError(t, db.Migrate(t.Context(), fleet.Gardener))
	return db
}

// Pool connects as one of the roles in package database.
func (db *DB) Pool(t testing.TB, role string) *pgxpool.Pool {
	t.Helper()
	return connect(t, db.URL(role))
}

func create(t testing.TB, fromTemplate bool) *DB {
	t.Helper()
	s, err := shared()
	require.NoError(t, err)
	name := newName()
	template := ""
	if fromTemplate {
		template = s.template
	}
	created, err := postgres.CreateDatabase(t.Context(), s.url, name, template)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, drop(s.url, name)) })
	return &DB{Database: created, Admin: connect(t, created.AdminURL())}
}

func connect(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := database.Connect(t.Context(), url, database.Options{Application: "fleetview-test", MaxConns: 4})
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func newName() string { return "fleetview_test_" + strings.ToLower(rand.Text()) }

func drop(serverURL, name string) error {
	return postgres.Database(serverURL).Exec(context.Background(), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
}
