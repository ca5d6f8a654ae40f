package postgres

import (
	"context"
	"fmt"
	"io"
	"net/url"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

// Database is a superuser's URL of one database.
type Database string

// CreateDatabase creates a database next to the one in adminURL: a copy of
// template, or an empty one if that is "".
func CreateDatabase(ctx context.Context, adminURL, name, template string) (Database, error) {
	address, err := url.Parse(adminURL)
	if err != nil || address.Scheme == "" {
		return "", fmt.Errorf("create database %s: the server's URL must have the form postgres://user:password@host/database", name)
	}
	statement := "CREATE DATABASE " + pgx.Identifier{name}.Sanitize()
	if template != "" {
		statement += " TEMPLATE " + pgx.Identifier{template}.Sanitize()
	}
	address.Path = "/" + name
	return Database(address.String()), Database(adminURL).Exec(ctx, statement)
}

// AdminURL connects as the superuser.
func (d Database) AdminURL() string { return string(d) }

func (d Database) parsed() *url.URL {
	address, _ := url.Parse(string(d)) // CreateDatabase has parsed it
	return address
}

// Address returns the server's host and port.
func (d Database) Address() string { return d.parsed().Host }

// At returns the same database behind another host and port.
func (d Database) At(address string) Database {
	moved := d.parsed()
	moved.Host = address
	return Database(moved.String())
}

// With returns the same database with one more parameter in its URLs.
func (d Database) With(name, value string) Database {
	changed := d.parsed()
	query := changed.Query()
	query.Set(name, value)
	changed.RawQuery = query.Encode()
	return Database(changed.String())
}

// URL connects as the given role, whose password is the superuser's.
func (d Database) URL(role string) string {
	address := d.parsed()
	password, _ := address.User.Password()
	address.User = url.UserPassword(role, password)
	return address.String()
}

// Exec runs statements as the superuser, on a connection of their own.
func (d Database) Exec(ctx context.Context, statements string) error {
	connection, err := pgx.Connect(ctx, string(d))
	if err != nil {
		return err
	}
	defer connection.Close(ctx)
	_, err = connection.Exec(ctx, statements)
	return err
}

// Migrate does what `collector migrate` does, apart from its sync.
func (d Database) Migrate(ctx context.Context, source fleet.Source) error {
	pool, err := database.Connect(ctx, string(d), database.Options{Application: "fleetview-dev", MaxConns: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrator.Run(ctx, pool, migrator.Options{Source: source, Output: io.Discard})
}

// SetPasswords gives roles the superuser's password, as an operator would set one.
// Roles belong to the server, so call it on one database per server: the lock
// that keeps concurrent callers apart is held in that database.
func (d Database) SetPasswords(ctx context.Context, roles ...string) error {
	connection, err := pgx.Connect(ctx, string(d))
	if err != nil {
		return err
	}
	defer connection.Close(ctx)
	if _, err := connection.Exec(ctx, "SELECT pg_advisory_lock(1)"); err != nil {
		return err
	}
	password, err := connection.PgConn().EscapeString(connection.Config().Password)
	if err != nil {
		return err
	}
	for _, role := range roles {
		if _, err := connection.Exec(ctx, "ALTER ROLE "+pgx.Identifier{role}.Sanitize()+" PASSWORD '"+password+"'"); err != nil {
			return fmt.Errorf("set the password of %s: %w", role, err)
		}
	}
	return nil
}

// NewDatabase creates a migrated database that the services can log in to.
func (s *Server) NewDatabase(ctx context.Context, name string, source fleet.Source) (Database, error) {
	created, err := CreateDatabase(ctx, s.URL, name, "")
	if err != nil {
		return "", err
	}
	if err := created.Migrate(ctx, source); err != nil {
		return "", err
	}
	return created, Database(s.URL).SetPasswords(ctx, database.Logins()...)
}
