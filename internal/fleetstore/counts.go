package fleetstore

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore/db"
)

// Summary sums up the whole fleet.
func (r *Reader) Summary(ctx context.Context) (Summary, error) {
	groups, err := r.Groups(ctx, Grouping{Breakdowns: true})
	if err != nil {
		return Summary{}, err
	}
	summary := Summarize(groups)
	if err := r.addSeeds(ctx, &summary); err != nil {
		return summary, err
	}
	summary.Organizations, err = r.CountOrganizations(ctx)
	if err != nil {
		return summary, err
	}
	summary.UnownedFindings, err = r.CountUnownedFindings(ctx)
	if err != nil {
		return summary, err
	}
	summary.Unjudged, err = r.CountUnjudged(ctx)
	if err != nil {
		return summary, err
	}
	byKind, err := r.CountOpenFindings(ctx)
	var open int64
	for _, findings := range byKind {
		open += findings
	}
	summary.OpenFindings = r.OpenFindings(open)
	return summary, err
}

// CountOrganizations counts the live ones.
func (r *Reader) CountOrganizations(ctx context.Context) (int64, error) {
	count, err := r.queries.OrganizationCountLive(ctx)
	if err != nil {
		return 0, fmt.Errorf("count the organizations: %w", err)
	}
	return count, nil
}

// CountOpenFindings has an entry for each kind that has any.
func (r *Reader) CountOpenFindings(ctx context.Context) (map[fleet.DriftKind]int64, error) {
	rows, err := r.queries.FindingCountOpenByKind(ctx)
	if err != nil {
		return nil, fmt.Errorf("count the open findings: %w", err)
	}
	counts := make(map[fleet.DriftKind]int64, len(rows))
	for _, row := range rows {
		counts[fleet.DriftKind(row.Kind)] = row.Findings
	}
	return counts, nil
}

// CountUnownedFindings counts the open ones that belong to no live organization.
func (r *Reader) CountUnownedFindings(ctx context.Context) (int64, error) {
	count, err := r.queries.FindingCountUnowned(ctx)
	if err != nil {
		return 0, fmt.Errorf("count the findings that are nobody's: %w", err)
	}
	return count, nil
}

// CountUnjudged counts the differences that the latest pass could not judge. It is nil until one has run.
func (r *Reader) CountUnjudged(ctx context.Context) (*int64, error) {
	count, err := r.queries.UnjudgedCount(ctx)
	if err != nil {
		return nil, fmt.Errorf("count the unjudged differences: %w", err)
	}
	return r.OpenFindings(count), nil
}

// InDays returns the end of a range that starts now.
func (r *Reader) InDays(days int32) time.Time { return r.Now.UTC().AddDate(0, 0, int(days)) }

// CountUpgrades counts those of the fleet, or of one organization, that are due within some days.
// Without a current forecast it gives the last one, or nil if that has none: an old zero is no all-clear.
func (r *Reader) CountUpgrades(ctx context.Context, days int32, organization *uuid.UUID) (*UpgradeCount, error) {
	row, err := r.queries.UpgradeCount(ctx, db.UpgradeCountParams{Until: r.InDays(days), Kubernetes: string(fleet.Kubernetes), OrganizationID: organization})
	if err != nil {
		return nil, fmt.Errorf("count the forced upgrades: %w", err)
	}
	if row == (db.UpgradeCountRow{}) && !r.Forecast() {
		return nil, nil
	}
	return new(UpgradeCount(row)), nil
}

// TroubledOrganization counts its clusters that need attention, and those with a forced upgrade that is near.
type TroubledOrganization = db.OrganizationListTroubledRow

// TroubledOrganizations returns those that have any.
func (r *Reader) TroubledOrganizations(ctx context.Context) ([]TroubledOrganization, error) {
	rows, err := r.queries.OrganizationListTroubled(ctx, r.InDays(fleet.NearUpgradeDays))
	if err != nil {
		return nil, fmt.Errorf("count each organization's troubles: %w", err)
	}
	return rows, nil
}
