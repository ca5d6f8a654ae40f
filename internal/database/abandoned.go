package database

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A client that is killed, paused or cut off leaves its locks on the server, where they would stall its successor.

// abandonedAfter is how long a transaction may wait for its client. It leaves time for one call on another connection.
func abandonedAfter(callTimeout time.Duration) time.Duration {
	return min(callTimeout, DefaultCallTimeout) * 4 / 3
}

// limitsQuery keeps a stricter limit of the operator's. The keepalives find a lost machine within 30 seconds, and not two hours.
const limitsQuery = `
SELECT set_config(name, most::text, false)
FROM (VALUES ('statement_timeout', %d), ('idle_in_transaction_session_timeout', %d),
             ('tcp_keepalives_idle', 10), ('tcp_keepalives_interval', 5), ('tcp_keepalives_count', 4), ('tcp_user_timeout', 30000)) AS limits (name, most)
JOIN pg_settings USING (name)
WHERE setting::bigint NOT BETWEEN 1 AND most`

// limitSessions has the server give up on a client. It sends no startup parameters, which PgBouncer would refuse.
func limitSessions(config *pgxpool.Config, callTimeout time.Duration) {
	// The client's deadline comes first, so that a slow statement always fails in the same way.
	statementTimeout := callTimeout + time.Second
	query := fmt.Sprintf(limitsQuery, statementTimeout.Milliseconds(), abandonedAfter(callTimeout).Milliseconds())
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		return conn.Exec(ctx, query).Close()
	}
}

// abandonedQuery takes the time's distance, since the clock may have stepped back.
const abandonedQuery = `
SELECT count(*) FILTER (WHERE pg_terminate_backend(pid))
FROM pg_stat_activity
WHERE usename = session_user AND datname = current_database() AND application_name = current_setting('application_name')
  AND xact_start IS NOT NULL AND wait_event_type = 'Client'
  AND abs(extract(epoch FROM current_timestamp - state_change)) > $1::double precision`

// EndAbandoned ends the transactions of this role and application whose clients have gone silent, and counts them.
// The server does that itself, except in the middle of a message, and for sessions that a pooler has opened.
func EndAbandoned(ctx context.Context, pool *pgxpool.Pool) (int, error) {
	callTimeout := pool.Config().ConnConfig.Tracer.(deadlines).timeout
	var ended int
	if err := pool.QueryRow(ctx, abandonedQuery, abandonedAfter(callTimeout).Seconds()).Scan(&ended); err != nil {
		return 0, fmt.Errorf("end abandoned transactions: %w", err)
	}
	return ended, nil
}
