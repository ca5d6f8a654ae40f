package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// Availability makes the staff's report from that of usage, and the lives that this accounts for. organization may be nil.
func (s Store) Availability(
	ctx context.Context, usage history.UsageReport, lives []history.BilledLife, organization *uuid.UUID, target history.Target, now time.Time,
) (history.AvailabilityReport, error) {
	report := history.NewAvailabilityReport(usage, target)
	if err := s.addSeeds(ctx, &report, lives, now); err != nil {
		return report, err
	}
	var err error
	if !report.CanChange {
		report.CanChange, err = s.queries.UnprobedExist(ctx, db.UnprobedExistParams{OrganizationID: organization, Since: usage.Range.Start, Until: usage.Range.End})
	}
	return report, failed("look for hours without their probes", err)
}

// TenantAvailability is Availability without seeds.
func (s Store) TenantAvailability(ctx context.Context, usage history.UsageReport, target history.Target) (history.AvailabilityReport, error) {
	report := history.NewAvailabilityReport(usage, target)
	waiting, err := s.queries.UnprobedExistOfTenant(ctx, db.UnprobedExistOfTenantParams{Since: usage.Range.Start, Until: usage.Range.End})
	report.CanChange = report.CanChange || waiting
	return report, failed("look for hours without their probes", err)
}
