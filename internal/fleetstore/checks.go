package fleetstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// CheckOutcomes is a cluster's outcomes by their checks' names, given cluster_states c and cluster_checks k. One that it lacks is unknown.
const CheckOutcomes = "(CASE WHEN c.stale THEN k.stale_outcomes ELSE k.outcomes END)"

// WithChecks is the FROM clause for that.
const WithChecks = "fleetview.cluster_states c LEFT JOIN fleetview.cluster_checks k ON k.cluster_id = c.id"

// CheckCount counts the live clusters by their outcomes in one check.
type CheckCount struct {
	fleet.Check
	Clusters map[fleet.Outcome]int64
}

// EnabledChecks returns those that CHECKS_DISABLED leaves.
func (r *Reader) EnabledChecks(ctx context.Context) ([]fleet.CheckName, error) {
	disabled, err := r.queries.CheckListDisabled(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which checks are off: %w", err)
	}
	return slices.DeleteFunc(fleet.CheckNames(), func(name fleet.CheckName) bool { return slices.Contains(disabled, name) }), nil
}

// CountChecks takes a condition as Grouping does.
func (r *Reader) CountChecks(ctx context.Context, where string, params []any) ([]CheckCount, error) {
	names, err := r.EnabledChecks(ctx)
	if err != nil {
		return nil, err
	}
	counts := make([]CheckCount, len(names))
	for i, name := range names {
		counts[i] = CheckCount{Check: name.Check(), Clusters: map[fleet.Outcome]int64{}}
	}

	type alike struct {
		Outcomes map[fleet.CheckName]fleet.Outcome
		Clusters int64
	}
	statement := "SELECT " + CheckOutcomes + ", count(*) FROM " + WithChecks + " WHERE c.live AND " + cmp.Or(where, "true") + " GROUP BY 1"
	groups, err := pgx.CollectRows(r.Query(ctx, statement, params), pgx.RowToStructByPos[alike])
	if err != nil {
		return nil, fmt.Errorf("count the checks: %w", err)
	}
	for _, group := range groups {
		for _, count := range counts {
			count.Clusters[cmp.Or(group.Outcomes[count.Name], fleet.Unknown)] += group.Clusters
		}
	}
	return counts, nil
}
