package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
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
}

type findingKey struct {
	Detected time.Time `json:"d"`
	ID       uuid.UUID `json:"i"`
}

// Findings returns a page of findings, newest first, and the next page's token.
func (r *Reader) Findings(ctx context.Context, query DriftQuery, page Page) ([]fleet.Finding, string, error) {
	p, err := newPager[findingKey](query, page)
	if err != nil {
		return nil, "", err
	}
	params := db.DriftFindingListParams{
		IncludeResolved: query.IncludeResolved, Kind: string(query.Kind), OrganizationID: query.Organization, RowLimit: p.limit(),
	}
	if p.after != nil {
		params.AfterDetected, params.AfterID = p.after.Detected, &p.after.ID
	}
	findings, err := r.findings(ctx, params)
	if err != nil {
		return nil, "", fmt.Errorf("list findings: %w", err)
	}
	return cut(p, findings, func(f fleet.Finding) findingKey { return findingKey{f.FirstDetected, f.ID} })
}

func (r *Reader) findings(ctx context.Context, params db.DriftFindingListParams) ([]fleet.Finding, error) {
	rows, err := r.queries.DriftFindingList(ctx, params)
	findings := make([]fleet.Finding, len(rows))
	for i, f := range rows {
		findings[i] = fleet.Finding{
			ID: f.ID, Kind: fleet.DriftKind(f.Kind), Detail: f.Detail, FirstDetected: f.FirstDetected, LastDetected: f.LastDetected, Resolved: f.Resolved,
			ClusterID: f.ClusterID, ClusterName: f.ClusterName, OrganizationID: f.OrganizationID, OrganizationName: f.OrganizationName,
			OrganizationLive: f.OrganizationLive, ShootName: f.ShootName, ShootNamespace: f.ShootNamespace,
		}
	}
	return findings, err
}

// CountFindings returns what the list's length would be for each kind that has findings.
func (r *Reader) CountFindings(ctx context.Context, query DriftQuery) ([]KindCount, error) {
	rows, err := r.queries.DriftFindingCountByKind(ctx, db.DriftFindingCountByKindParams{
		IncludeResolved: query.IncludeResolved, OrganizationID: query.Organization,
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
