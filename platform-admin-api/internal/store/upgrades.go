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

type upgradeKey struct {
	Column    sortKey         `json:"s,omitempty"`
	Window    *time.Time      `json:"t"`
	Cluster   uuid.UUID       `json:"c"`
	Component fleet.Component `json:"k"`
	Worker    string          `json:"w"`
}

func (r *Reader) upgradeParams(query UpgradeQuery) (db.UpgradeListParams, error) {
	params := db.UpgradeListParams{Until: new(r.InDays(query.Days)), OrganizationID: query.Organization, OrderBy: string(query.Order), Reverse: query.Reverse}
	return params, query.among("cluster", "component", "from_version", "obstacle")
}

// Upgrades returns a page of them, by default soonest first.
func (r *Reader) Upgrades(ctx context.Context, query UpgradeQuery, page paging.Page) (_ []fleet.ClusterUpgrade, at paging.Position, _ error) {
	params, err := r.upgradeParams(query)
	if err != nil {
		return nil, at, err
	}
	p, err := newKeyset[upgradeKey](query, page)
	if err != nil {
		return nil, at, err
	}
	if params.RowLimit = p.Limit(); p.After != nil {
		params.AfterKey, params.AfterWindow, params.AfterCluster = p.After.Column, p.After.Window, &p.After.Cluster
		params.AfterComponent, params.AfterWorker = string(p.After.Component), p.After.Worker
	}
	rows, err := r.queries.UpgradeList(ctx, params)
	if err != nil {
		return nil, at, fmt.Errorf("list forced upgrades: %w", err)
	}
	rows, at, err = paging.Cut(p, rows, func(row db.UpgradeListRow) upgradeKey {
		u := row.FleetviewForcedUpgrade
		return upgradeKey{row.SortKey, u.WindowStart, u.ClusterID, fleet.Component(u.Component), u.Worker}
	})
	return upgradesOf(rows), at, err
}

// AllUpgrades returns the whole list.
func (r *Reader) AllUpgrades(ctx context.Context, query UpgradeQuery) ([]fleet.ClusterUpgrade, error) {
	params, err := r.upgradeParams(query)
	if err != nil {
		return nil, err
	}
	return r.upgrades(ctx, params)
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
				Minor: u.Minor, Obstacle: fleet.OrZero(u.Obstacle),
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
	fleet.UpgradeCount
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
		weeks = append(weeks, UpgradeGroup{Start: &w.Week, UpgradeCount: fleet.UpgradeCount{Clusters: w.Clusters, Minor: w.Minor, Obstructed: w.Obstructed}})
	}
	rows, err := r.queries.UpgradeCountByOrganization(ctx, db.UpgradeCountByOrganizationParams{Until: until, Kubernetes: kubernetes, OrganizationID: query.Organization})
	if err != nil {
		return nil, nil, fmt.Errorf("count forced upgrades: %w", err)
	}
	for _, o := range rows {
		organizations = append(organizations, UpgradeGroup{
			Start: fleet.OrNil(o.FirstWindow.UTC()), OrganizationID: o.ID, OrganizationName: o.Name, Upgrades: o.Upgrades,
			UpgradeCount: fleet.UpgradeCount{Clusters: o.Clusters, Minor: o.Minor, Obstructed: o.Obstructed, Unpredictable: o.Unpredictable},
		})
	}
	return weeks, organizations, nil
}
