// Package gardenidentity keeps a process with one garden off a database that belongs to another.
package gardenidentity

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// MismatchError reports a process whose garden is not its database's.
type MismatchError struct {
	// Database is empty if it has not recorded its garden, whose Shoots the process's garden does not have.
	Database string
	// Process is empty if that garden does not tell.
	Process string
}

func (e *MismatchError) Error() string {
	theirs := fmt.Sprintf("the garden %.100q", e.Database)
	if e.Database == "" {
		theirs = "a garden with other Shoots"
	}
	if e.Process == "" {
		return fmt.Sprintf("the database belongs to %s, and GARDENER_KUBECONFIG leads to one whose ConfigMap kube-system/cluster-identity is missing or forbidden", theirs)
	}
	return fmt.Sprintf("the database belongs to %s, and GARDENER_KUBECONFIG leads to the garden %.100q: correct that setting, "+
		"or if the garden was rebuilt, run `collector rebind` as the administrator", theirs, e.Process)
}

// Stored returns the identity of the database's garden, or "" if no sync has recorded one.
func Stored(ctx context.Context, db database.Querier) (identity string, _ error) {
	if err := db.QueryRow(ctx, "SELECT coalesce(max(identity), '') FROM fleetview.garden").Scan(&identity); err != nil {
		return "", fmt.Errorf("read the database's garden: %w", err)
	}
	return identity, nil
}

// Compare returns a *MismatchError if the database has recorded another identity.
func Compare(stored, identity string) error {
	if stored != "" && stored != identity {
		return &MismatchError{Database: stored, Process: identity}
	}
	return nil
}

// Check reads both identities, and compares them.
func Check(ctx context.Context, db database.Querier, client *garden.Client) error {
	stored, err := Stored(ctx, db)
	if err != nil || stored == "" {
		return err
	}
	identity, err := client.Identity(ctx)
	if err != nil {
		return err
	}
	return Compare(stored, identity)
}

// Refuse is Check for a process that must start while its garden is away. It returns only a *MismatchError. client may be nil.
func Refuse(ctx context.Context, db database.Querier, client *garden.Client) error {
	if client == nil {
		return nil
	}
	if err := Check(ctx, db, client); IsMismatch(err) {
		return err
	}
	return nil
}

// Worker returns what calls Refuse each minute, since the garden may have been away at the start, or be replaced.
func Worker(db database.Querier, client *garden.Client) func(context.Context) error {
	return func(ctx context.Context) error {
		for ticks := time.Tick(time.Minute); ; {
			select {
			case <-ctx.Done():
				return nil
			case <-ticks:
			}
			if err := Refuse(ctx, db, client); err != nil {
				return err
			}
		}
	}
}

// IsMismatch reports whether an error holds a *MismatchError.
func IsMismatch(err error) bool {
	_, found := errors.AsType[*MismatchError](err)
	return found
}
