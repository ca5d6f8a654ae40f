package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// OutageQuery selects those that touch a range. It takes no Kind.
type OutageQuery = EventQuery

// OutageKey names one row of the list, and its place.
type OutageKey struct {
	Texts []string `json:"s,omitempty"`
	historystore.OutageKey
}

func (k OutageKey) parts() ([]string, []any) { return k.Texts, []any{k.Start, k.Cluster} }

func outageList(q OutageQuery) keyedList {
	l := keyedList{
		from:        "fleetview.outages u JOIN fleetview.clusters c ON c.id = u.cluster_id LEFT JOIN fleetview.organizations o ON o.id = c.organization_id",
		byDefault:   []string{"u.began", "u.cluster_id"},
		newestFirst: true,
	}
	if q.Cluster != nil {
		l.where("u.cluster_id = ?", q.Cluster)
	}
	if q.Organization != nil {
		l.where("c.organization_id = ?", q.Organization)
	}
	if q.Seed != "" {
		l.where("u.seed = ?", q.Seed)
	}
	if q.Start != nil {
		l.where("u.ended > ?", q.Start)
	}
	if q.End != nil {
		l.where("u.began < ?", q.End)
	}
	q.Search.limit(&l, "u.cluster_id")
	return l
}

// Outages returns a page of them, by default the latest first.
func (r *Reader) Outages(ctx context.Context, query OutageQuery, page paging.Page) (_ []history.ClusterOutage, at paging.Position, _ error) {
	if err := query.check(); err != nil {
		return nil, at, err
	}
	keys, at, err := pageOfKeys[OutageKey](ctx, r, outageList(query), columns.Outages, query.Sorting, query, page)
	if err != nil {
		return nil, at, err
	}
	outages, err := r.OutagesByKey(ctx, keys)
	return outages, at, err
}

// OutageKeys returns those of the whole list, in its order.
func (r *Reader) OutageKeys(ctx context.Context, query OutageQuery) ([]OutageKey, error) {
	if err := query.check(); err != nil {
		return nil, err
	}
	keys, err := readKeys[OutageKey](ctx, r, outageList(query), columns.Outages, query.Sorting, nil, new(int32(maxEventsInFile+1)))
	if len(keys) > maxEventsInFile {
		return nil, Invalid("start", fmt.Errorf("a file takes at most %d outages, so ask for a shorter range", maxEventsInFile))
	}
	return keys, err
}

// OutagesByKey returns those that still exist, in the order of the keys.
func (r *Reader) OutagesByKey(ctx context.Context, keys []OutageKey) ([]history.ClusterOutage, error) {
	rows, err := r.queries.OutageListByKeys(ctx, db.OutageListByKeysParams{
		Starts:   each(keys, func(k OutageKey) time.Time { return k.Start }),
		Clusters: each(keys, func(k OutageKey) uuid.UUID { return k.Cluster }),
	})
	if err != nil {
		return nil, fmt.Errorf("read outages: %w", err)
	}
	return each(rows, func(row db.OutageListByKeysRow) history.ClusterOutage {
		return history.ClusterOutage{
			Outage:    historystore.OutageOf(row.Began, row.Ended, row.Minutes, row.Seed),
			ClusterID: row.ClusterID, ClusterName: row.ClusterName, OrganizationID: row.OrganizationID, OrganizationName: row.OrganizationName,
		}
	}), nil
}

// OutageBin counts the clusters on a seed that had an outage in a step of time.
type OutageBin struct {
	Seed     string
	Start    time.Time
	Clusters int64
}

// OutageBins takes a query with a range. It returns those that are not empty, by seed and time.
func (r *Reader) OutageBins(ctx context.Context, query OutageQuery, step time.Duration) ([]OutageBin, error) {
	l := outageList(query)
	l.from += fmt.Sprintf(", generate_series(date_bin(%[1]s, greatest(u.began, %[2]s), %[2]s), least(u.ended, %[3]s) - interval '1 minute', %[1]s) AS bin",
		l.params.Add(step), l.params.Add(query.Start), l.params.Add(query.End))
	statement := "SELECT u.seed, bin, count(DISTINCT u.cluster_id) " + l.rows() + " GROUP BY 1, 2 ORDER BY 1, 2"
	bins, err := pgx.CollectRows(r.Query(ctx, statement, l.params), pgx.RowToStructByPos[OutageBin])
	if err != nil {
		return nil, fmt.Errorf("count the outages: %w", err)
	}
	return bins, nil
}
