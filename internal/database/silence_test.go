package database_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/tcprelay"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const callTimeout = 3 * time.Second

// connect gives the collector's role one connection.
func connect(t *testing.T, db postgres.Database, application string) *pgxpool.Pool {
	t.Helper()
	pool, err := database.Connect(t.Context(), db.URL(database.LoginCollector), database.Options{Application: application, MaxConns: 1, CallTimeout: callTimeout})
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func TestEveryKindOfCallEndsOnASilentConnectionAndTheNextWorks(t *testing.T) {
	t.Parallel()
	for name, call := range map[string]func(context.Context, *pgxpool.Conn) error{
		"query": func(ctx context.Context, conn *pgxpool.Conn) error {
			return conn.QueryRow(ctx, "SELECT 1").Scan(new(int))
		},
		"transaction": func(ctx context.Context, conn *pgxpool.Conn) error {
			return pgx.BeginFunc(ctx, conn, func(pgx.Tx) error { return nil })
		},
		"batch": func(ctx context.Context, conn *pgxpool.Conn) error {
			var batch pgx.Batch
			batch.Queue("SELECT 1")
			return conn.SendBatch(ctx, &batch).Close()
		},
		"copy": func(ctx context.Context, conn *pgxpool.Conn) error {
			_, err := conn.CopyFrom(ctx, pgx.Identifier{"fleetview", "seeds"}, []string{"name"}, pgx.CopyFromRows(nil))
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := pgtest.New(t)
			line := tcprelay.New(t, db.Address())
			pool, err := database.Apart(t.Context(), connect(t, db.At(line.Address), "test"))
			require.NoError(t, err)
			defer pool.Close()
			err = pool.AcquireFunc(t.Context(), func(conn *pgxpool.Conn) error {
				line.SilenceAfter(0)
				return call(t.Context(), conn)
			})
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.NoError(t, pool.QueryRow(t.Context(), "SELECT 1").Scan(new(int)))
		})
	}
}

func TestTheWaitForAConnectionEnds(t *testing.T) {
	t.Parallel()
	pool := connect(t, pgtest.New(t).Database, "test")
	err := pool.AcquireFunc(t.Context(), func(*pgxpool.Conn) error { return pool.Ping(t.Context()) })
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestWorkOfManyCallsMayOutlastTheDeadline(t *testing.T) {
	t.Parallel()
	require.NoError(t, pgx.BeginFunc(t.Context(), connect(t, pgtest.New(t).Database, "test"), func(tx pgx.Tx) error {
		for range 5 {
			if _, err := tx.Exec(t.Context(), "SELECT pg_sleep(1)"); err != nil {
				return err
			}
		}
		return nil
	}))
}

func TestTheServersLimitsAreOursUnlessTheOperatorsAreStricter(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t).With("statement_timeout", "5s").With("idle_in_transaction_session_timeout", "1d")
	pool, err := database.Connect(t.Context(), db.URL(database.LoginStaffAPI), database.Options{MaxConns: 1})
	require.NoError(t, err)
	defer pool.Close()
	for setting, want := range map[string]string{"statement_timeout": "5s", "idle_in_transaction_session_timeout": "40s", "tcp_keepalives_idle": "10"} {
		var got string
		require.NoError(t, pool.QueryRow(t.Context(), "SELECT current_setting($1)", setting).Scan(&got))
		assert.Equal(t, want, got, setting)
	}
}

// abandonLock takes an advisory lock, and then goes silent after so many bytes of a long statement.
func abandonLock(t *testing.T, db postgres.Database, application string, lock int, bytes int64) {
	line := tcprelay.New(t, db.Address())
	err := pgx.BeginFunc(t.Context(), connect(t, db.At(line.Address), application), func(tx pgx.Tx) error {
		var batch pgx.Batch
		batch.Queue("SELECT pg_advisory_xact_lock($1), $2::text", lock, "")
		require.NoError(t, tx.SendBatch(t.Context(), &batch).Close())

		line.SilenceAfter(bytes)
		batch = pgx.Batch{}
		for range 2 {
			batch.Queue("SELECT pg_advisory_xact_lock($1), $2::text", lock, strings.Repeat("x", 1000))
		}
		return tx.SendBatch(t.Context(), &batch).Close()
	})
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func isFree(t require.TestingT, pool *pgxpool.Pool, lock int) (free bool) {
	require.NoError(t, pool.QueryRow(context.Background(), "SELECT pg_try_advisory_xact_lock($1)", lock).Scan(&free))
	return free
}

func TestTheServerFreesTheLocksOfASilentClient(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	abandonLock(t, db.Database, "test", 1, 0)
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.True(c, isFree(c, db.Admin, 1)) }, time.Minute, 50*time.Millisecond)
}

func TestASuccessorFreesTheLocksOfAClientThatStoppedWithinABatch(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const strangers, ours, withinTheSecondStatement = 1, 2, 1500
	abandonLock(t, db.Database, "stranger", strangers, withinTheSecondStatement)
	abandonLock(t, db.Database, "test", ours, withinTheSecondStatement)

	successor := connect(t, db.Database, "test")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := database.EndAbandoned(t.Context(), successor)
		require.NoError(c, err)
		assert.True(c, isFree(c, db.Admin, ours))
	}, time.Minute, 50*time.Millisecond)
	assert.False(t, isFree(t, db.Admin, strangers), "it has waited longer, but is another application's")
}
