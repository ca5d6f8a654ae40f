package store

import (
	"cmp"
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
	IncludeResolved       bool
	Kind                  fleet.DriftKind
	Organization, Cluster *uuid.UUID
	// Unowned keeps to those that belong to no live organization.
	Unowned bool
	Sorting
}

type findingKey struct {
	Column   sortKey   `json:"s,omitempty"`
	Detected time.Time `json:"d"`
	ID       uuid.UUID `json:"i"`
}

// Findings returns a page of findings, by default newest first.
func (r *Reader) Findings(ctx context.Context, query DriftQuery, page paging.Page) (_ []fleet.Finding, at paging.Position, _ error) {
	p, err := newKeyset[findingKey](query, page)
	if err = cmp.Or(query.among("cluster", "kind", "shoot"), err); err != nil {
		return nil, at, err
	}
	params := db.DriftFindingListParams{
		IncludeResolved: query.IncludeResolved, Kind: string(query.Kind), OrganizationID: query.Organization, Unowned: query.Unowned,
		ClusterID: query.Cluster, OrderBy: string(query.Order), Reverse: query.Reverse, RowLimit: p.Limit(),
	}
	if p.After != nil {
		params.AfterKey, params.AfterDetected, params.AfterID = p.After.Column, p.After.Detected, &p.After.ID
	}
	rows, err := r.queries.DriftFindingList(ctx, params)
	if err != nil {
		return nil, at, fmt.Errorf("list findings: %w", err)
	}
	rows, at, err = paging.Cut(p, rows, func(f db.DriftFindingListRow) findingKey { return findingKey{f.SortKey, f.FirstDetected, f.ID} })
	return findingsOf(rows), at, err
}

func (r *Reader) openFindings(ctx context.Context, cluster uuid.UUID) ([]fleet.Finding, error) {
	rows, err := r.queries.DriftFindingList(ctx, db.DriftFindingListParams{ClusterID: &cluster})
	return findingsOf(rows), err
}

func findingsOf(rows []db.DriftFindingListRow) []fleet.Finding {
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
	return findings
}

// CountFindings returns what the list's length would be for each kind that has findings.
func (r *Reader) CountFindings(ctx context.Context, query DriftQuery) ([]KindCount, error) {
	rows, err := r.queries.DriftFindingCountByKind(ctx, db.DriftFindingCountByKindParams{
		IncludeResolved: query.IncludeResolved, OrganizationID: query.Organization, ClusterID: query.Cluster, Unowned: query.Unowned,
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

// OrganizationFindings is the number of findings of one organization.
type OrganizationFindings struct {
	ID       uuid.UUID
	Name     string
	Findings int64
}

// FindingsByOrganization counts them for each organization that has any, in the order of the names.
func (r *Reader) FindingsByOrganization(ctx context.Context, includeResolved bool) ([]OrganizationFindings, error) {
	rows, err := r.queries.DriftFindingCountByOrganization(ctx, includeResolved)
	if err != nil {
		return nil, fmt.Errorf("count findings: %w", err)
	}
	counts := make([]OrganizationFindings, len(rows))
	for i, row := range rows {
		counts[i] = OrganizationFindings(row)
	}
	return counts, nil
}

// Unjudged returns the first differences that the latest pass could not judge, and how many there are. They have no kind.
func (r *Reader) Unjudged(ctx context.Context, query DriftQuery, limit int32) (first []fleet.UnjudgedDifference, total int64, _ error) {
	rows, err := r.queries.UnjudgedList(ctx, db.UnjudgedListParams{OrganizationID: query.Organization, ClusterID: query.Cluster, Unowned: query.Unowned, RowLimit: limit})
	if err != nil {
		return nil, 0, fmt.Errorf("list the unjudged differences: %w", err)
	}
	for _, row := range rows {
		first = append(first, fleet.UnjudgedDifference{ClusterID: row.ClusterID, ClusterName: row.ClusterName, OrganizationName: row.OrganizationName, Detail: row.Detail})
		total = row.Total
	}
	return first, total, nil
}
