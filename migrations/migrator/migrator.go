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
	"github.com/fleetview-dev/fleetview/internal/layout"
	"github.com/fleetview-dev/fleetview/migrations"
)

// DefaultLockTimeout is short because the host's queries queue behind a waiting ALTER TABLE.
const DefaultLockTimeout = 5 * time.Second

// runLock is the advisory lock that lets one run work on a database at a time.
const runLock = 0x666c656574766965 // "fleetvie"

const lockNotAvailable, deadlock = "55P03", "40P01"

// Options steers a run.
type Options struct {
	// DryRun prints the plan and changes nothing.
	DryRun bool
	// Isolated leaves nothing of ours in the schema tenant but grants and policies, and no fun_*
	// login working. A first run chooses that by itself if Fundament is in the way of the
	// released layout. A database that is isolated stays so.
	Isolated bool
	// Gardener sets an empty database up for the source gardener: isolated, and with no schema
	// tenant. A database keeps its source, and a run with the other one is refused.
	Gardener bool
	// LockTimeout bounds the wait for each table lock; DefaultLockTimeout if zero.
	LockTimeout time.Duration
	// Output gets a line for each step.
	Output io.Writer
}

// Run migrates the database behind admin. It is safe to repeat and to run twice at once.
func Run(ctx context.Context, admin *pgxpool.Pool, options Options) error {
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(options.Output, format+"\n", args...) }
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
	chosen, reason := choose(found, options)
	if reason != "" {
		say("Choosing the isolated layout: %s.", reason)
	}
	if err := errors.Join(preflightErrors(found, built(found, chosen))...); err != nil {
		return err
	}

	owner, err := layout.OwnerPool(ctx, admin, setLockTimeout)
	if err != nil {
		return err
	}
	defer owner.Close()

	for _, next := range plan(found, chosen, conn, owner) {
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
	for _, line := range adviceOn(found, chosen) {
		say("%s", line)
	}
	if options.DryRun {
		say("Dry run: nothing was changed. The schema is at version %d of %d.", found.version, migrations.Version())
	} else {
		say("The schema is at version %d.", migrations.Version())
	}
	return nil
}

func adviceOn(f facts, chosen layout.Layout) []string {
	if risk, advice := chosen.Warning(); risk != "" {
		return []string{"warning: " + risk + " " + advice}
	}
	if chosen.Gardener {
		logins := []string{database.LoginCollector, database.LoginStaffAPI, database.LoginPublicAPI}
		return []string{"The source is gardener. The services log in as " + strings.Join(logins, ", ") + "."}
	}
	lines := []string{"The layout is isolated. The services log in as " + strings.Join(database.Logins(), ", ") + "."}
	if f.released() {
		// Roles belong to the server: another database may use these, and something else may manage them.
		ours := slices.DeleteFunc(database.ServiceRoles(), func(role string) bool { return !chosen.Owns(role) })
		lines = append(lines, "Before Fundament creates roles of its own, drop the released logins: DROP ROLE "+strings.Join(ours, ", ")+";")
	}
	return lines
}

// retryDeadlocks is for an upgrade under load: the running services lock our tables in any order.
func retryDeadlocks(ctx context.Context, do func(context.Context) error) (err error) {
	const attempts = 5
	for range attempts {
		if err = do(ctx); !hasCode(err, deadlock) {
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
