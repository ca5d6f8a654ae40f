package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
)

// ErrMayNotOptIn is meant for the caller.
var ErrMayNotOptIn = errors.New("organizations cannot list themselves on this platform (PUBLIC_LISTING_SELF_SERVICE is off): ask its operators")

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
			return ErrMayNotOptIn
		}
		changed = before != listed
		if err := m.OrganizationSetListed(ctx, listed); err != nil {
			return fmt.Errorf("change the public listing: %w", err)
		}
		return nil
	})
	return changed, err
}

func (m member) listed(ctx context.Context) (bool, error) {
	if !m.admin {
		return false, DeniedError("only the organization's admins may see or change its public listing")
	}
	listed, err := m.OrganizationGetListed(ctx)
	if err != nil {
		return false, fmt.Errorf("read the public listing: %w", err)
	}
	return listed, nil
}
