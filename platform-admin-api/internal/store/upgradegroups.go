package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// UpgradeGroup counts the clusters in a part of the list of forced upgrades, and its rows.
type UpgradeGroup struct {
	// Start is a week's Monday, or an organization's first window if it has one.
	Start *time.Time
	// A week has none.
	OrganizationID   *uuid.UUID
	OrganizationName string
	Upgrades         int64
	fleetstore.UpgradeCount
}

// Add adds the counts of other clusters.
func (g *UpgradeGroup) Add(other UpgradeGroup) {
	g.Upgrades += other.Upgrades
	g.Clusters += other.Clusters
	g.Minor += other.Minor
	g.Obstructed += other.Obstructed
	g.Unpredictable += other.Unpredictable
}

// UpgradeGroups counts the list by the week of the window, in UTC, and by organization. Both are soonest first.
func (r *Reader) UpgradeGroups(ctx context.Context, query UpgradeQuery) (weeks, organizations []UpgradeGroup, _ error) {
	l, err := r.upgradeList(query)
	if err != nil {
		return nil, nil, err
	}
	organizations, err = r.groupUpgrades(ctx, l, "NULL::timestamptz AS week, o.id, o.name")
	if err != nil {
		return nil, nil, err
	}
	l.conditions = append(l.conditions, "u.window_start IS NOT NULL")
	weeks, err = r.groupUpgrades(ctx, l, "date_trunc('week', u.window_start, 'UTC') AS week, NULL::uuid AS id, '' AS name")
	return weeks, organizations, err
}

// groupUpgrades groups by cluster first, which is several times faster than counting distinct ones.
func (r *Reader) groupUpgrades(ctx context.Context, l keyedList, keys string) ([]UpgradeGroup, error) {
	statement := fmt.Sprintf(`
		SELECT coalesce(week, min(first_window)), id, name, sum(upgrades)::bigint,
		       count(*) FILTER (WHERE predicted), count(*) FILTER (WHERE minor), count(*) FILTER (WHERE obstructed), count(*) FILTER (WHERE NOT predicted)
		FROM (SELECT %s, min(u.window_start) AS first_window, count(*) AS upgrades, bool_or(u.due IS NOT NULL) AS predicted,
		             bool_or(u.minor AND u.component = '%s') AS minor, bool_or(u.obstacle IS NOT NULL AND u.due IS NOT NULL) AS obstructed
		      %s GROUP BY 1, 2, 3, u.cluster_id) AS clusters
		GROUP BY week, id, name ORDER BY 1, name, id`, keys, fleet.Kubernetes, l.rows())
	groups, err := pgx.CollectRows(r.Query(ctx, statement, l.params), pgx.RowToStructByPos[UpgradeGroup])
	if err != nil {
		return nil, fmt.Errorf("count forced upgrades: %w", err)
	}
	return groups, nil
}
