package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
)

// reportWait is how long a report waits for its turn.
const reportWait = 15 * time.Second

// Range returns that of a report, given the database's clock.
type Range func(now time.Time) (history.Span, error)

// Usage gives one of its admins the organization's report.
func (s *Store) Usage(ctx context.Context, who caller.Caller, within Range) (report history.UsageReport, err error) {
	err = s.asAdminInTurn(ctx, who, func(ctx context.Context, past historystore.Store) error {
		report, err = usage(ctx, past, within)
		return err
	})
	return report, err
}

// Availability is Usage for that report.
func (s *Store) Availability(ctx context.Context, who caller.Caller, within Range, target history.Target) (report history.AvailabilityReport, err error) {
	err = s.asAdminInTurn(ctx, who, func(ctx context.Context, past historystore.Store) error {
		used, err := usage(ctx, past, within)
		if err == nil {
			report, err = past.TenantAvailability(ctx, used, target)
		}
		return err
	})
	return report, err
}

// Outages gives one of its admins some of the organization's.
func (s *Store) Outages(
	ctx context.Context, who caller.Caller, filter historystore.OutageFilter, after *historystore.OutageKey, limit int32,
) (outages []history.ClusterOutage, err error) {
	err = s.asAdminInTurn(ctx, who, func(ctx context.Context, past historystore.Store) error {
		outages, err = past.TenantOutages(ctx, filter, after, limit)
		if errors.Is(err, historystore.ErrNotTheTenants) {
			return DeniedError(err.Error())
		}
		return err
	})
	return outages, err
}

func (s *Store) asAdminInTurn(ctx context.Context, who caller.Caller, read func(context.Context, historystore.Store) error) error {
	waiting, cancel := context.WithTimeout(ctx, reportWait)
	defer cancel()
	release, err := s.reports.Take(waiting, who.Organization, 1)
	if err != nil {
		return fmt.Errorf("wait for other usage reports: %w", err)
	}
	defer release()

	return s.asMemberWith(ctx, who, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(ctx context.Context, m member) error {
		if !m.admin {
			return DeniedError("only the organization's admins may see its usage and availability")
		}
		return read(ctx, historystore.New(m.tx))
	})
}

func usage(ctx context.Context, past historystore.Store, within Range) (report history.UsageReport, _ error) {
	status, err := past.TenantStatus(ctx)
	if err != nil {
		return report, err
	}
	span, err := within(status.Now)
	if err != nil {
		return report, err
	}
	status.Latecomers, err = past.TenantLatecomers(ctx, span)
	if err != nil {
		return report, err
	}
	lives, err := past.TenantLives(ctx)
	if err != nil {
		return report, err
	}
	return past.Report(ctx, lives, span, status)
}
