package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// Sums is the total row of a list of clusters.
type Sums struct {
	Totals fleetstore.Totals
	// Loads is nil unless they were asked for.
	Loads *LoadSums
}

// LoadSums adds up the clusters whose use is known. It has no peaks, since those did not come at the same time.
type LoadSums struct {
	// Thin counts those of the Clusters whose idle capacity is only an upper bound.
	Clusters, Thin, Oversized int64
	// Unjudged counts the awake ones of which too little is known, also those whose use is not.
	Unjudged       int64
	Capacity, Idle history.Amounts
}

// Totals adds up the whole list, by the same rules as a summary.
func (s Selection) Totals(ctx context.Context) (Sums, error) {
	var params search.Params
	where := s.where(s.searched(&params), &params)
	groups, err := s.r.Groups(ctx, fleetstore.Grouping{Where: where, Params: params})
	return Sums{Totals: fleetstore.Summarize(groups).Totals}, err
}

// Loads adds up those of the whole list. Of the Totals, it has only the number of clusters.
func (s Selection) Loads(ctx context.Context) (sums Sums, _ error) {
	var params search.Params
	statement := `SELECT count(*), count(l.cluster_id), count(*) FILTER (WHERE NOT l.judged), count(*) FILTER (WHERE l.oversized),
			count(*) FILTER (WHERE c.counted AND l.judged IS NOT TRUE),
			coalesce(sum(l.capacity_millicores), 0), coalesce(sum(l.capacity_mebibytes), 0),
			coalesce(sum(l.idle_millicores), 0), coalesce(sum(l.idle_mebibytes), 0)
		FROM fleetview.cluster_states c LEFT JOIN fleetview.load_states l ON l.cluster_id = c.id AND c.counted AND l.idle_millicores IS NOT NULL
		WHERE ` + s.where(s.searched(&params), &params)
	l := &LoadSums{}
	sums.Loads = l
	_, err := pgx.ForEachRow(s.r.Query(ctx, statement, params), []any{
		&sums.Totals.Clusters, &l.Clusters, &l.Thin, &l.Oversized, &l.Unjudged,
		&l.Capacity.Millicores, &l.Capacity.Mebibytes, &l.Idle.Millicores, &l.Idle.Mebibytes,
	}, func() error { return nil })
	if err != nil {
		return sums, fmt.Errorf("add up the clusters' loads: %w", err)
	}
	return sums, nil
}
