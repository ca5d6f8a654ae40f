package gardenconn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/service"
)

// OtherGardenError reports a process whose garden is not its database's.
type OtherGardenError struct {
	// Database is empty if it has not recorded its garden, whose Shoots the process's garden does not have.
	Database string
	// Process is empty if that garden does not tell.
	Process string
}

func (e *OtherGardenError) Error() string {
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

// StoredIdentity returns the identity of the database's garden, or "" if no sync has recorded one.
func StoredIdentity(ctx context.Context, db database.Querier) (identity string, _ error) {
	if err := db.QueryRow(ctx, "SELECT coalesce(max(identity), '') FROM fleetview.garden").Scan(&identity); err != nil {
		return "", fmt.Errorf("read the database's garden: %w", err)
	}
	return identity, nil
}

// CompareIdentity returns a *OtherGardenError if the database has recorded another identity.
func CompareIdentity(stored, identity string) error {
	if stored != "" && stored != identity {
		return &OtherGardenError{Database: stored, Process: identity}
	}
	return nil
}

// CheckIdentity compares the garden with the database's, which it also returns.
func (c *Connection) CheckIdentity(ctx context.Context, db database.Querier) (stored string, _ error) {
	stored, err := StoredIdentity(ctx, db)
	if err != nil || stored == "" {
		return "", err
	}
	identity, err := c.Client.Identity(ctx)
	if err != nil {
		return stored, err
	}
	return stored, CompareIdentity(stored, identity)
}

// RefuseOtherGarden is CheckIdentity for a process that must start while its garden is away. It returns only an *OtherGardenError.
func (c *Connection) RefuseOtherGarden(ctx context.Context, db database.Querier) error {
	if c.Client == nil {
		return nil
	}
	if _, err := c.CheckIdentity(ctx, db); IsOtherGarden(err) {
		return err
	}
	return nil
}

// IdentityGuard returns what calls RefuseOtherGarden each minute, since the garden may have been away at the start, or be replaced.
func (c *Connection) IdentityGuard(db database.Querier) func(context.Context) error {
	return func(ctx context.Context) error {
		return service.Every(ctx, time.Minute, func() error { return c.RefuseOtherGarden(ctx, db) })
	}
}

// IsOtherGarden reports whether an error holds a *OtherGardenError.
func IsOtherGarden(err error) bool {
	_, found := errors.AsType[*OtherGardenError](err)
	return found
}
