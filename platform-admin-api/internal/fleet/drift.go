package fleet

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/db"
)

// Finding is a row that reconcile wrote, with the names of what it concerns.
type Finding = db.DriftFindingListRow

// KindCount is the number of findings of one kind.
type KindCount = db.DriftFindingCountByKindRow

// DriftQuery selects findings. The zero value selects the open ones.
type DriftQuery struct {
	IncludeResolved bool
	// Kind is spelled as in the database.
	Kind         string
	Organization *uuid.UUID
}

type findingKey struct {
	Detected time.Time `json:"d"`
	ID       uuid.UUID `json:"i"`
}

// Findings returns a page of findings, newest first, and the next page's token.
func (r *Reader) Findings(ctx context.Context, query DriftQuery, page Page) ([]Finding, string, error) {
	p, err := newPager[findingKey](query, page)
	if err != nil {
		return nil, "", err
	}
	params := db.DriftFindingListParams{
		IncludeResolved: query.IncludeResolved, Kind: query.Kind, OrganizationID: query.Organization, RowLimit: p.limit(),
	}
	if p.after != nil {
		params.AfterDetected, params.AfterID = p.after.Detected, &p.after.ID
	}
	findings, err := r.queries.DriftFindingList(ctx, params)
	if err != nil {
		return nil, "", fmt.Errorf("list findings: %w", err)
	}
	return cut(p, findings, func(f Finding) findingKey { return findingKey{f.FirstDetected, f.ID} })
}

// CountFindings returns what the list's length would be for each kind that has findings.
func (r *Reader) CountFindings(ctx context.Context, query DriftQuery) ([]KindCount, error) {
	counts, err := r.queries.DriftFindingCountByKind(ctx, db.DriftFindingCountByKindParams{
		IncludeResolved: query.IncludeResolved, OrganizationID: query.Organization,
	})
	if err != nil {
		return nil, fmt.Errorf("count findings: %w", err)
	}
	return counts, nil
}
