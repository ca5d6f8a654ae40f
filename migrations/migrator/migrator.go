// Package migrator brings a database up to this build's schema.
//
// It first inspects the database and makes a plan, so that a missing privilege
// or a taken name stops it before it has changed anything. A dry run prints that plan.
package migrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/migrations"
)

// DefaultLockTimeout is short because the host's queries queue behind a waiting ALTER TABLE.
const DefaultLockTimeout = 5 * time.Second

// CallTimeout is for the pool of a Run. It leaves time to build an index on a large table, or to wait for another run.
const CallTimeout = time.Hour

// runLock is the advisory lock that lets one run work on a database at a time.
const runLock = 0x666c656574766965 // "fleetvie"

// PostgreSQL's error codes.
const (
	lockNotAvailable = "55P03"
	deadlock         = "40P01"
	hasDependents    = "2BP01"
)

// Options steers a run.
type Options struct {
	// DryRun prints the plan and changes nothing.
	DryRun bool
	// Isolated is the operator's consent to convert a database in the old layout. It means nothing on any other.
	Isolated bool
	// Source is fundament if empty. A database keeps its source, and a run with the other one is refused.
	Source fleet.Source
	// LockTimeout bounds the wait for each table lock; DefaultLockTimeout if zero.
	LockTimeout time.Duration
	// Output gets a line for each step.
	Output io.Writer
}

// Run migrates the database behind admin. It is safe to repeat and to run twice at once.
func Run(ctx context.Context, admin *pgxpool.Pool, options Options) error {
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(options.Output, format+"\n", args...) }
	options.Source = cmp.Or(options.Source, fleet.Fundament)
	options.LockTimeout = cmp.Or(options.LockTimeout, DefaultLockTimeout)

	// Closing this connection releases the lock, however the run ends.
	conn, err := pgx.ConnectConfig(ctx, admin.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if err := lock(ctx, conn, func() { say("Waiting for another `collector migrate` to finish.") }); err != nil {
		return err
	}
	setLockTimeout := fmt.Sprintf("SET lock_timeout = %d", max(1, options.LockTimeout.Milliseconds()))
	if _, err := conn.Exec(ctx, setLockTimeout); err != nil {
		return err
	}

	found, err := inspect(ctx, conn)
	if err != nil {
		return fmt.Errorf("inspect the database: %w", err)
	}
	if found.version > migrations.Version() {
		say("The schema is at version %d, newer than this build's %d. Nothing to do.", found.version, migrations.Version())
		return nil
	}
	if err := errors.Join(preflightErrors(found, options)...); err != nil {
		return err
	}

	owner, err := database.OwnerPool(ctx, admin, setLockTimeout)
	if err != nil {
		return err
	}
	defer owner.Close()

	for _, next := range plan(found, options.Source, conn, owner) {
		if options.DryRun {
			say("would %s", next.what)
			continue
		}
		if err := retryDeadlocks(ctx, next.do); err != nil {
			return fmt.Errorf("%s: %w", next.what, withAdvice(err, options.LockTimeout))
		}
		say("done: %s", next.what)
	}
	for _, function := range found.openFunctions {
		if !function.Trigger {
			say("warning: every role, ours too, may run the SECURITY DEFINER function %s. It is left as it is, "+
				"since the host may rely on that: revoke EXECUTE from PUBLIC if it does not.", function.Signature)
		}
	}
	say("The source is %s. The services log in as %s.", options.Source, strings.Join(loginsOf(options.Source), ", "))
	if options.DryRun {
		say("Dry run: nothing was changed. The schema is at version %d of %d.", found.version, migrations.Version())
		return nil
	}
	if found.oldLayout {
		spare, err := spareLogins(ctx, conn)
		if err != nil {
			return fmt.Errorf("look for the old logins: %w", err)
		}
		// Roles belong to the server: another database may use these, and something else may manage them.
		if len(spare) > 0 {
			say("Before Fundament creates roles of its own, drop the old logins: DROP ROLE %s;", strings.Join(spare, ", "))
		}
	}
	say("The schema is at version %d.", migrations.Version())
	return nil
}

// loginsOf leaves out the one that has no service with this source.
func loginsOf(source fleet.Source) []string {
	return slices.DeleteFunc(database.Logins(), func(login string) bool { return source == fleet.Gardener && login == database.LoginTenantAPI })
}

// retryDeadlocks is for an upgrade under load: the running services lock our tables in any order.
func retryDeadlocks(ctx context.Context, do func(context.Context) error) (err error) {
	const attempts = 5
	for range attempts {
		err = do(ctx)
		if !hasCode(err, deadlock) {
			break
		}
	}
	return err
}

func lock(ctx context.Context, conn *pgx.Conn, waiting func()) error {
	var locked bool
	err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock($1)", runLock).Scan(&locked)
	if err == nil && !locked {
		waiting()
		_, err = conn.Exec(ctx, "SELECT pg_advisory_lock($1)", runLock)
	}
	if err != nil {
		return fmt.Errorf("take the migration lock: %w", err)
	}
	return nil
}

func withAdvice(err error, lockTimeout time.Duration) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == hasDependents {
		return fmt.Errorf("%w\n%s\nThese are not Fleetview's, so this step was rolled back. Drop or change them, and run again", err, failure.Detail)
	}
	if hasCode(err, deadlock) {
		return fmt.Errorf("this step and one of the host's transactions waited for each other, so it was rolled back; run again: %w", err)
	}
	if hasCode(err, lockNotAvailable) {
		return fmt.Errorf("another transaction held a table for over %s, so this step was rolled back; "+
			"run again when it has ended, or raise --lock-timeout: %w", lockTimeout, err)
	}
	return err
}

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == code
}
