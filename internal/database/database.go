// Package database opens a service's connection pool and checks the schema behind it.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

const connectTimeout = 10 * time.Second

// Options shapes a pool.
type Options struct {
	// Application is the name under which the connections show in pg_stat_activity.
	Application string
	// MaxConns caps the pool, unless the URL sets pool_max_conns.
	MaxConns int32
	// CallTimeout bounds each statement, batch and wait for a connection; DefaultCallTimeout if zero.
	// A transaction may take longer, as long as it keeps making calls.
	CallTimeout time.Duration
}

// Open connects, and refuses a schema that is older than this build needs.
func Open(ctx context.Context, url string, options Options) (*pgxpool.Pool, error) {
	pool, err := Connect(ctx, url, options)
	if err != nil {
		return nil, err
	}
	if err := CheckSchema(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

// Connect is Open without the schema check, for commands that inspect or mend the schema.
func Connect(ctx context.Context, url string, options Options) (*pgxpool.Pool, error) {
	config, err := parse(url, options)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	pooled, err := behindPooler(ctx, pool)
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to the database in DATABASE_URL: %w", err)
	}
	if !pooled || !prepares(config.ConnConfig.DefaultQueryExecMode) {
		return pool, nil
	}
	// A pooler may hand each round trip to another server connection, which has not prepared our statements.
	// Doing without them everywhere would make each collection a third slower.
	defer pool.Close()
	return reopen(ctx, pool, func(c *pgxpool.Config) { c.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe })
}

// pgx takes all that is no URL for keywords, and dials the default socket if it knows none of them.
var urlOrKeywords = regexp.MustCompile(`^(postgres(ql)?://|\s*[a-z_]+\s*=|$)`)

func parse(url string, options Options) (*pgxpool.Config, error) {
	if settings.Quoted(url) {
		return nil, fmt.Errorf("DATABASE_URL: %w", settings.ErrQuoted)
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil || !urlOrKeywords.MatchString(url) {
		// The parser's message repeats the URL, and cannot always find the password to hide it.
		return nil, errors.New("DATABASE_URL is not a valid PostgreSQL URL; it takes the form " +
			"postgres://role:password@host:5432/database?sslmode=require, with special characters percent-encoded")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = options.MaxConns
	}
	config.AfterConnect = registerTypes
	callTimeout := cmp.Or(options.CallTimeout, DefaultCallTimeout)
	setDeadlines(config, callTimeout)
	limitSessions(config, callTimeout)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if _, set := config.ConnConfig.RuntimeParams["application_name"]; !set {
		config.ConnConfig.RuntimeParams["application_name"] = options.Application
	}
	return config, nil
}

// Apart returns a pool of one connection like those of another pool, for what must not wait behind that one's users.
func Apart(ctx context.Context, like *pgxpool.Pool) (*pgxpool.Pool, error) {
	return reopen(ctx, like, func(c *pgxpool.Config) {
		c.MinConns = 0
		c.MinIdleConns = 0
		c.MaxConns = 1
	})
}

// OnPrimary returns a pool like another that keeps no connection to a standby, and tries the URL's next host instead.
func OnPrimary(ctx context.Context, like *pgxpool.Pool) (*pgxpool.Pool, error) {
	return reopen(ctx, like, func(c *pgxpool.Config) {
		c.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	})
}

// reopen connects at first use.
func reopen(ctx context.Context, like *pgxpool.Pool, change func(*pgxpool.Config)) (*pgxpool.Pool, error) {
	config := like.Config()
	change(config)
	return pgxpool.NewWithConfig(ctx, config)
}
