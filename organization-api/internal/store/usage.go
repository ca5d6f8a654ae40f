package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
)

// reportWait is how long a report waits for its turn.
const reportWait = 15 * time.Second

// Usage gives one of its admins the organization's report. within gets the database's clock.
func (s *Store) Usage(ctx context.Context, who caller.Caller, within func(now time.Time) (history.Span, error)) (report history.UsageReport, err error) {
	waiting, cancel := context.WithTimeout(ctx, reportWait)
	defer cancel()
	release, err := s.reports.Take(waiting, who.Organization, 1)
	if err != nil {
		return report, fmt.Errorf("wait for other usage reports: %w", err)
	}
	defer release()
	err = s.asMemberWith(ctx, who, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(ctx context.Context, m member) error {
		if !m.admin {
			return DeniedError("only the organization's admins may see its usage")
		}
		past := historystore.New(m.tx)
		status, err := past.TenantStatus(ctx)
		if err != nil {
			return err
		}
		span, err := within(status.Now)
		if err != nil {
			return err
		}
		status.Latecomers, err = past.TenantLatecomers(ctx, span)
		if err != nil {
			return err
		}
		lives, err := past.TenantLives(ctx)
		if err == nil {
			report, err = past.Report(ctx, lives, span, status)
		}
		return err
	})
	return report, err
}
