package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// KindCount is the number of findings of one kind.
type KindCount struct {
	Kind     fleet.DriftKind
	Findings int64
}

// DriftQuery selects findings. The zero value selects the open ones.
type DriftQuery struct {
	IncludeResolved bool
	Kind            fleet.DriftKind
	Organization    *uuid.UUID
	// Unowned keeps to those that belong to no live organization.
	Unowned bool `json:",omitempty"`
}

type findingKey struct {
	Detected time.Time `json:"d"`
	ID       uuid.UUID `json:"i"`
}

// Findings returns a page of findings, newest first, and the next page's token.
func (r *Reader) Findings(ctx context.Context, query DriftQuery, page paging.Page) ([]fleet.Finding, string, error) {
	p, err := newPager[findingKey](query, page)
	if err != nil {
		return nil, "", err
	}
	params := db.DriftFindingListParams{
		IncludeResolved: query.IncludeResolved, Kind: string(query.Kind), OrganizationID: query.Organization, Unowned: query.Unowned, RowLimit: p.Limit(),
	}
	if p.After != nil {
		params.AfterDetected, params.AfterID = p.After.Detected, &p.After.ID
	}
	findings, err := r.findings(ctx, params)
	if err != nil {
		return nil, "", fmt.Errorf("list findings: %w", err)
	}
	return paging.Cut(p, findings, func(f fleet.Finding) findingKey { return findingKey{f.FirstDetected, f.ID} })
}

func (r *Reader) findings(ctx context.Context, params db.DriftFindingListParams) ([]fleet.Finding, error) {
	rows, err := r.queries.DriftFindingList(ctx, params)
	findings := make([]fleet.Finding, len(rows))
	for i, f := range rows {
		findings[i] = fleet.Finding{
			ID: f.ID, Kind: fleet.DriftKind(f.Kind), Detail: f.Detail, FirstDetected: f.FirstDetected, LastDetected: f.LastDetected, Resolved: f.Resolved,
			ClusterID: f.ClusterID, ClusterName: f.ClusterName, OrganizationID: f.OrganizationID, OrganizationName: f.OrganizationName,
			Owned: f.Owned, ShootName: f.ShootName, ShootNamespace: f.ShootNamespace,
		}
		if f.ClusterName == nil {
			findings[i].ClusterID = nil
		}
	}
	return findings, err
}

// CountFindings returns what the list's length would be for each kind that has findings.
func (r *Reader) CountFindings(ctx context.Context, query DriftQuery) ([]KindCount, error) {
	rows, err := r.queries.DriftFindingCountByKind(ctx, db.DriftFindingCountByKindParams{
		IncludeResolved: query.IncludeResolved, OrganizationID: query.Organization, Unowned: query.Unowned,
	})
	if err != nil {
		return nil, fmt.Errorf("count findings: %w", err)
	}
	counts := make([]KindCount, len(rows))
	for i, row := range rows {
		counts[i] = KindCount{fleet.DriftKind(row.Kind), row.Findings}
	}
	return counts, nil
}

// Unjudged returns the first differences that the latest pass could not judge, and how many there are. They have no kind.
func (r *Reader) Unjudged(ctx context.Context, query DriftQuery, limit int32) (first []fleet.UnjudgedDifference, total int64, _ error) {
	rows, err := r.queries.UnjudgedList(ctx, db.UnjudgedListParams{OrganizationID: query.Organization, Unowned: query.Unowned, RowLimit: limit})
	if err != nil {
		return nil, 0, fmt.Errorf("list the unjudged differences: %w", err)
	}
	for _, row := range rows {
		first = append(first, fleet.UnjudgedDifference{ClusterID: row.ClusterID, ClusterName: row.ClusterName, OrganizationName: row.OrganizationName, Detail: row.Detail})
		total = row.Total
	}
	return first, total, nil
}
