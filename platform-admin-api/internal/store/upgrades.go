package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

const maxUpgradeDays = 3650

// UpgradeQuery selects the forced upgrades of live clusters. Build it with NewUpgradeQuery.
type UpgradeQuery struct {
	Days         int32
	Organization *uuid.UUID
	Sorting
}

// NewUpgradeQuery takes 0 days for the default.
func NewUpgradeQuery(days int64, organization *uuid.UUID) (UpgradeQuery, error) {
	switch {
	case days < 0 || days > maxUpgradeDays:
		return UpgradeQuery{}, Invalid("within_days", fmt.Errorf("it takes a whole number from 1 to %d", maxUpgradeDays))
	case days == 0:
		days = fleet.DefaultUpgradeDays
	}
	return UpgradeQuery{Days: int32(days), Organization: organization}, nil
}

// UpgradeID names one row of the list.
type UpgradeID struct {
	Cluster   uuid.UUID       `json:"c"`
	Component fleet.Component `json:"k"`
	Worker    string          `json:"w"`
}

type upgradeKey struct {
	Column sortKey    `json:"s,omitempty"`
	Window *time.Time `json:"t"`
	UpgradeID
}

func upgradeKeyOf(row db.UpgradeListRow) upgradeKey {
	u := row.FleetviewForcedUpgrade
	return upgradeKey{row.SortKey, u.WindowStart, UpgradeID{u.ClusterID, fleet.Component(u.Component), u.Worker}}
}

// upgradesAfter takes nil for the start of the list.
func (r *Reader) upgradesAfter(ctx context.Context, query UpgradeQuery, after *upgradeKey, limit *int32) ([]db.UpgradeListRow, error) {
	if err := query.among("cluster", "component", "from_version", "obstacle"); err != nil {
		return nil, err
	}
	params := db.UpgradeListParams{
		Until: new(r.InDays(query.Days)), OrganizationID: query.Organization, OrderBy: string(query.Order), Reverse: query.Reverse, RowLimit: limit,
	}
	if after != nil {
		params.AfterKey, params.AfterWindow, params.AfterCluster = after.Column, after.Window, &after.Cluster
		params.AfterComponent, params.AfterWorker = string(after.Component), after.Worker
	}
	rows, err := r.queries.UpgradeList(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("list forced upgrades: %w", err)
	}
	return rows, nil
}

// Upgrades returns a page of them, by default soonest first.
func (r *Reader) Upgrades(ctx context.Context, query UpgradeQuery, page paging.Page) (_ []fleet.ClusterUpgrade, at paging.Position, err error) {
	// A sync can change a row's version or obstacle, and so move it past the reader. The token is then refused.
	held := struct {
		UpgradeQuery
		Fingerprint int64
	}{UpgradeQuery: query}
	if query.Order != "" {
		if held.Fingerprint, err = r.queries.UpgradeGetFingerprint(ctx, db.UpgradeGetFingerprintParams{Until: r.InDays(query.Days), OrganizationID: query.Organization}); err != nil {
			return nil, at, fmt.Errorf("list forced upgrades: %w", err)
		}
	}
	p, err := newKeyset[upgradeKey](held, page)
	if err != nil {
		return nil, at, err
	}
	rows, err := r.upgradesAfter(ctx, query, p.After, p.Limit())
	if err != nil {
		return nil, at, err
	}
	rows, at, err = paging.Cut(p, rows, upgradeKeyOf)
	return upgradesOf(rows), at, err
}

// upgradesAtOnce bounds the whole rows that UpgradeIDs holds.
const upgradesAtOnce = 20_000

// UpgradeIDs returns those of the whole list, in its order.
func (r *Reader) UpgradeIDs(ctx context.Context, query UpgradeQuery) (ids []UpgradeID, _ error) {
	for after := (*upgradeKey)(nil); ; {
		rows, err := r.upgradesAfter(ctx, query, after, new(int32(upgradesAtOnce)))
		for _, row := range rows {
			ids = append(ids, upgradeKeyOf(row).UpgradeID)
		}
		if len(rows) < upgradesAtOnce {
			return ids, err
		}
		after = new(upgradeKeyOf(rows[len(rows)-1]))
	}
}

// UpgradesByID returns those that still exist, in the order of the ids.
func (r *Reader) UpgradesByID(ctx context.Context, ids []UpgradeID) (found []fleet.ClusterUpgrade, _ error) {
	clusters := make([]uuid.UUID, len(ids))
	for i, id := range ids {
		clusters[i] = id.Cluster
	}
	all, err := r.upgrades(ctx, db.UpgradeListParams{ClusterIds: clusters})
	byID := make(map[UpgradeID]fleet.ClusterUpgrade, len(all))
	for _, u := range all {
		byID[UpgradeID{u.ClusterID, u.Component, u.Worker}] = u
	}
	for _, id := range ids {
		if u, exists := byID[id]; exists {
			found = append(found, u)
		}
	}
	return found, err
}

func (r *Reader) upgrades(ctx context.Context, params db.UpgradeListParams) ([]fleet.ClusterUpgrade, error) {
	rows, err := r.queries.UpgradeList(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("list forced upgrades: %w", err)
	}
	return upgradesOf(rows), nil
}

func upgradesOf(rows []db.UpgradeListRow) []fleet.ClusterUpgrade {
	upgrades := make([]fleet.ClusterUpgrade, len(rows))
	for i, row := range rows {
		u := row.FleetviewForcedUpgrade
		upgrades[i] = fleet.ClusterUpgrade{
			ClusterID: u.ClusterID, ClusterName: row.ClusterName, OrganizationID: row.OrganizationID, OrganizationName: row.OrganizationName, Pool: row.Pool,
			ForcedUpgrade: fleet.ForcedUpgrade{Component: fleet.Component(u.Component), Worker: u.Worker, Image: u.Image, Later: u.Later, UpgradeStep: fleet.UpgradeStep{
				From: u.FromVersion, To: fleet.OrZero(u.ToVersion), Expires: u.Expires, WindowStart: u.WindowStart, WindowEnd: u.WindowEnd,
				Due: u.Due, Minor: u.Minor, Obstacle: fleet.OrZero(u.Obstacle),
			}},
		}
	}
	return upgrades
}

// UpgradeGroup counts the clusters in a part of the list. Upgrades counts an organization's rows.
type UpgradeGroup struct {
	// Start is a week's Monday, or an organization's first window if it has one.
	Start            *time.Time
	OrganizationID   uuid.UUID
	OrganizationName string
	Upgrades         int64
	fleetstore.UpgradeCount
}

// Add adds the counts of other clusters.
func (g *UpgradeGroup) Add(other UpgradeGroup) {
	g.Upgrades, g.Clusters, g.Minor = g.Upgrades+other.Upgrades, g.Clusters+other.Clusters, g.Minor+other.Minor
	g.Obstructed, g.Unpredictable = g.Obstructed+other.Obstructed, g.Unpredictable+other.Unpredictable
}

// UpgradeGroups counts the list by the week of the window, in UTC, and by organization. Both are soonest first.
func (r *Reader) UpgradeGroups(ctx context.Context, query UpgradeQuery) (weeks, organizations []UpgradeGroup, _ error) {
	until, kubernetes := r.InDays(query.Days), string(fleet.Kubernetes)
	weekRows, err := r.queries.UpgradeCountByWeek(ctx, db.UpgradeCountByWeekParams{Until: until, Kubernetes: kubernetes, OrganizationID: query.Organization})
	if err != nil {
		return nil, nil, fmt.Errorf("count forced upgrades: %w", err)
	}
	for _, w := range weekRows {
		weeks = append(weeks, UpgradeGroup{Start: &w.Week, UpgradeCount: fleetstore.UpgradeCount{Clusters: w.Clusters, Minor: w.Minor, Obstructed: w.Obstructed}})
	}
	rows, err := r.queries.UpgradeCountByOrganization(ctx, db.UpgradeCountByOrganizationParams{Until: until, Kubernetes: kubernetes, OrganizationID: query.Organization})
	if err != nil {
		return nil, nil, fmt.Errorf("count forced upgrades: %w", err)
	}
	for _, o := range rows {
		organizations = append(organizations, UpgradeGroup{
			Start: fleet.OrNil(o.FirstWindow.UTC()), OrganizationID: o.ID, OrganizationName: o.Name, Upgrades: o.Upgrades,
			UpgradeCount: fleetstore.UpgradeCount{Clusters: o.Clusters, Minor: o.Minor, Obstructed: o.Obstructed, Unpredictable: o.Unpredictable},
		})
	}
	return weeks, organizations, nil
}
