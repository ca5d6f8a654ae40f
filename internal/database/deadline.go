package database

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DefaultCallTimeout ends a call on a silent connection soon enough for its worker to go on within a minute.
const DefaultCallTimeout = 30 * time.Second

const (
	// pingTimeout is short because a caller may have to try every idle connection before it gets a new one.
	pingTimeout = 2 * time.Second
	// farewellTimeout is how long a broken connection keeps its place in the pool. pgx would wait 15 seconds for the server to hang up.
	farewellTimeout = time.Second
)

// setDeadlines bounds every call through a pool, whoever makes it. A caller's earlier deadline still holds.
func setDeadlines(config *pgxpool.Config, timeout time.Duration) {
	config.ConnConfig.Tracer = deadlines{timeout}
	if config.PingTimeout == 0 {
		config.PingTimeout = pingTimeout
	}
	config.BeforeClose = func(conn *pgx.Conn) {
		socket := conn.PgConn().Conn()
		time.AfterFunc(farewellTimeout, func() { _ = socket.Close() }) // it is mostly closed by then
	}
}

// deadlines is a tracer, because pgx makes each call with the context that its tracer returns.
type deadlines struct{ timeout time.Duration }

type cancelKey struct{}

func (d deadlines) start(ctx context.Context) context.Context {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	return context.WithValue(ctx, cancelKey{}, cancel)
}

func (deadlines) end(ctx context.Context) { ctx.Value(cancelKey{}).(context.CancelFunc)() }

func (d deadlines) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	return d.start(ctx)
}

func (d deadlines) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireEndData) {
	d.end(ctx)
}

func (d deadlines) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return d.start(ctx)
}

func (d deadlines) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	d.end(ctx)
}

func (d deadlines) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	return d.start(ctx)
}

func (deadlines) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}

func (d deadlines) TraceBatchEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchEndData) {
	d.end(ctx)
}

func (d deadlines) TraceCopyFromStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceCopyFromStartData) context.Context {
	return d.start(ctx)
}

func (d deadlines) TraceCopyFromEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceCopyFromEndData) {
	d.end(ctx)
}
