package store

import (
	"context"
	"slices"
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
	// A final month must not change when its hours are deleted.
	hoursSince := history.FirstHourKept(now)
	if !usage.CanChange && history.Month.Inside(usage.Range) == usage.Range {
		hoursSince = usage.Range.End
	}
	stays, err := s.stays(ctx, usage.Range, hoursSince)
	if err != nil {
		return report, err
	}
	for i, cluster := range report.Clusters {
		own := stays[cluster.ID]
		if len(own) > 0 {
			report.Clusters[i].Seed = own[len(own)-1].seed
		}
		if len(own) <= 1 {
			report.AddToSeed(report.Clusters[i].Seed, cluster.Availability)
			continue
		}
		life := slices.DeleteFunc(slices.Clone(lives), func(l history.BilledLife) bool { return l.ClusterID != cluster.ID })
		if err := s.addMoved(ctx, &report, life, own, now); err != nil {
			return report, err
		}
	}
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

// stay is a cluster's time on one seed.
type stay struct {
	seed string
	history.Span
}

// stays cuts a range for each cluster. The hour of a move, or its day if that is before hoursSince, belongs to the seed that was left.
func (s Store) stays(ctx context.Context, within history.Span, hoursSince time.Time) (map[uuid.UUID][]stay, error) {
	rows, err := s.queries.PlacementList(ctx, within.End)
	stays := make(map[uuid.UUID][]stay, len(rows))
	for _, row := range rows {
		since := history.Hour.Ceil(row.Since)
		if since.Before(hoursSince) {
			since = history.Day.Ceil(since)
		}
		own := stays[row.ClusterID]
		if last := len(own) - 1; last >= 0 {
			own[last].Span = own[last].Within(history.Span{End: since})
		}
		own = append(own, stay{row.Seed, within.Within(history.Span{Start: since, End: within.End})})
		stays[row.ClusterID] = slices.DeleteFunc(own, stay.Empty)
	}
	return stays, failed("read the clusters' seeds", err)
}

func (s Store) addMoved(ctx context.Context, report *history.AvailabilityReport, life []history.BilledLife, stays []stay, now time.Time) error {
	bySeed := map[string]history.Usage{}
	for _, stay := range stays {
		part, err := s.Report(ctx, life, stay.Span, history.Status{Now: now})
		if err != nil {
			return err
		}
		part.Totals.Add(bySeed[stay.seed])
		bySeed[stay.seed] = part.Totals
	}
	for seed, usage := range bySeed {
		if usage.Life() > 0 {
			report.AddToSeed(seed, usage.Availability(report.Target))
		}
	}
	return nil
}
