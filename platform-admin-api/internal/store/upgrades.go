package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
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
	Texts []string `json:"s,omitempty"`
	// Undated puts a row without a window last.
	Undated bool      `json:"u"`
	Window  time.Time `json:"t"`
	UpgradeID
}

func (k upgradeKey) parts() ([]string, []any) {
	return k.Texts, []any{k.Undated, k.Window, k.Cluster, string(k.Component), k.Worker}
}

func (k upgradeKey) id() UpgradeID { return k.UpgradeID }

func (r *Reader) upgradeList(query UpgradeQuery) keyedList {
	l := keyedList{
		from: "fleetview.forced_upgrades u JOIN fleetview.clusters c ON c.id = u.cluster_id AND c.live JOIN fleetview.organizations o ON o.id = c.organization_id",
		byDefault: []string{
			fmt.Sprintf("(u.window_start IS NULL) <> %t", query.Reverse), "coalesce(u.window_start, 'epoch')", "u.cluster_id", "u.component", "u.worker",
		},
	}
	// One that cannot be predicted may be due at any time, so it is in every range.
	l.where("(u.due <= ? OR u.due IS NULL)", r.InDays(query.Days))
	if query.Organization != nil {
		l.where("c.organization_id = ?", query.Organization)
	}
	return l
}

// Upgrades returns a page of them, by default soonest first.
func (r *Reader) Upgrades(ctx context.Context, query UpgradeQuery, page paging.Page) (_ []fleet.ClusterUpgrade, at paging.Position, err error) {
	// A sync can change a row's version or obstacle, and so move it past the reader. The token is then refused.
	held := struct {
		UpgradeQuery
		Fingerprint int64
	}{UpgradeQuery: query}
	if query.Order != "" {
		held.Fingerprint, err = r.queries.UpgradeGetFingerprint(ctx, db.UpgradeGetFingerprintParams{Until: r.InDays(query.Days), OrganizationID: query.Organization})
		if err != nil {
			return nil, at, fmt.Errorf("list forced upgrades: %w", err)
		}
	}
	keys, at, err := pageOfKeys[upgradeKey](ctx, r, r.upgradeList(query), columns.Upgrades, query.Sorting, held, page)
	if err != nil {
		return nil, at, err
	}
	upgrades, err := r.UpgradesByID(ctx, each(keys, upgradeKey.id))
	return upgrades, at, err
}

// UpgradeIDs returns those of the whole list, in its order.
func (r *Reader) UpgradeIDs(ctx context.Context, query UpgradeQuery) ([]UpgradeID, error) {
	keys, err := readKeys[upgradeKey](ctx, r, r.upgradeList(query), columns.Upgrades, query.Sorting, nil, nil)
	return each(keys, upgradeKey.id), err
}

// UpgradesByID returns those that still exist, in the order of the ids.
func (r *Reader) UpgradesByID(ctx context.Context, ids []UpgradeID) (found []fleet.ClusterUpgrade, _ error) {
	all, err := r.upgrades(ctx, each(ids, func(id UpgradeID) uuid.UUID { return id.Cluster }))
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

func (r *Reader) upgrades(ctx context.Context, clusters []uuid.UUID) ([]fleet.ClusterUpgrade, error) {
	rows, err := r.queries.UpgradeListByClusters(ctx, clusters)
	if err != nil {
		return nil, fmt.Errorf("list forced upgrades: %w", err)
	}
	return upgradesOf(rows), nil
}

func upgradesOf(rows []db.UpgradeListByClustersRow) []fleet.ClusterUpgrade {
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
	g.Upgrades += other.Upgrades
	g.Clusters += other.Clusters
	g.Minor += other.Minor
	g.Obstructed += other.Obstructed
	g.Unpredictable += other.Unpredictable
}

// UpgradeGroups counts the list by the week of the window, in UTC, and by organization. Both are soonest first.
func (r *Reader) UpgradeGroups(ctx context.Context, query UpgradeQuery) (weeks, organizations []UpgradeGroup, _ error) {
	until := r.InDays(query.Days)
	kubernetes := string(fleet.Kubernetes)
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
