package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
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
	Texts    []string  `json:"s,omitempty"`
	Detected time.Time `json:"d"`
	ID       uuid.UUID `json:"i"`
}

func (k findingKey) parts() ([]string, []any) { return k.Texts, []any{k.Detected, k.ID} }

func (q DriftQuery) list() keyedList {
	l := keyedList{
		from:        "fleetview.finding_states f LEFT JOIN fleetview.gardener_shoots s ON s.uid = f.shoot_uid",
		byDefault:   []string{"f.first_detected", "f.id"},
		newestFirst: true,
	}
	l.where("(? OR f.resolved IS NULL)", q.IncludeResolved)
	l.where("NOT (? AND f.owned)", q.Unowned)
	if q.Kind != "" {
		l.where("f.kind = ?", string(q.Kind))
	}
	if q.Organization != nil {
		l.where("f.organization_id = ?", q.Organization)
	}
	if q.Cluster != nil {
		l.where("f.cluster_id = ?", q.Cluster)
	}
	return l
}

// Findings returns a page of findings, by default newest first.
func (r *Reader) Findings(ctx context.Context, query DriftQuery, page paging.Page) (_ []fleet.Finding, at paging.Position, _ error) {
	keys, at, err := pageOfKeys[findingKey](ctx, r, query.list(), columns.Findings, query.Sorting, query, page)
	if err != nil {
		return nil, at, err
	}
	findings, err := r.findingsByKey(ctx, keys)
	return findings, at, err
}

func (r *Reader) openFindings(ctx context.Context, cluster uuid.UUID) ([]fleet.Finding, error) {
	keys, err := readKeys[findingKey](ctx, r, DriftQuery{Cluster: &cluster}.list(), columns.Findings, Sorting{}, nil, nil)
	if err != nil {
		return nil, err
	}
	return r.findingsByKey(ctx, keys)
}

func (r *Reader) findingsByKey(ctx context.Context, keys []findingKey) ([]fleet.Finding, error) {
	rows, err := r.queries.DriftFindingListByIDs(ctx, each(keys, func(k findingKey) uuid.UUID { return k.ID }))
	if err != nil {
		return nil, fmt.Errorf("read findings: %w", err)
	}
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
	return findings, nil
}

// CountFindings returns what the list's length would be for each kind that has findings.
func (r *Reader) CountFindings(ctx context.Context, query DriftQuery) ([]KindCount, error) {
	query.Kind = ""
	l := query.list()
	statement := "SELECT f.kind, count(*) FROM " + l.from + " WHERE " + strings.Join(l.conditions, " AND ") + " GROUP BY 1 ORDER BY 2 DESC, 1"
	counts, err := pgx.CollectRows(r.Query(ctx, statement, l.params), pgx.RowToStructByPos[KindCount])
	if err != nil {
		return nil, fmt.Errorf("count findings: %w", err)
	}
	return counts, nil
}

// OrganizationFindings is the number of findings of one organization.
type OrganizationFindings struct {
	ID       uuid.UUID
	Name     string
	Findings int64
}

// FindingsByOrganization counts those of the query's kind for each organization that has any, in the order of the names.
func (r *Reader) FindingsByOrganization(ctx context.Context, query DriftQuery) ([]OrganizationFindings, error) {
	rows, err := r.queries.DriftFindingCountByOrganization(ctx, db.DriftFindingCountByOrganizationParams{IncludeResolved: query.IncludeResolved, Kind: string(query.Kind)})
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
