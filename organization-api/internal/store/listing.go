package store

import (
	"context"
	"errors"
	"fmt"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store/queries"
)

// Listed tells one of its admins whether the organization is on the public overview.
func (s *Store) Listed(ctx context.Context, who caller.Caller) (listed bool, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		listed, err = m.listed(ctx)
		return err
	})
	return listed, err
}

// SetListed lets one of its admins list or unlist the organization, and reports whether that changed anything.
func (s *Store) SetListed(ctx context.Context, who caller.Caller, listed, mayOptIn bool) (changed bool, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		before, err := m.listed(ctx)
		if err != nil {
			return err
		}
		if listed && !mayOptIn {
			return connect.NewError(connect.CodeFailedPrecondition,
				errors.New("organizations cannot list themselves on this platform (PUBLIC_LISTING_SELF_SERVICE is off): ask its operators"))
		}
		if changed = before != listed; !changed {
			return nil
		}
		updated, err := m.OrganizationSetListed(ctx, queries.OrganizationSetListedParams{OrganizationID: m.Organization, Listed: listed})
		if err != nil {
			return fmt.Errorf("change the public listing: %w", err)
		}
		// Row security refuses silently, and an opt-out must never only seem to have worked.
		if updated == 0 {
			return errors.New("change the public listing: row security let no row be updated")
		}
		return nil
	})
	return changed, err
}

func (m member) listed(ctx context.Context) (bool, error) {
	if !m.admin {
		return false, denied("only the organization's admins may see or change its public listing")
	}
	listed, err := m.OrganizationGetListed(ctx, m.Organization)
	if err != nil {
		return false, fmt.Errorf("read the public listing: %w", err)
	}
	return listed, nil
}
