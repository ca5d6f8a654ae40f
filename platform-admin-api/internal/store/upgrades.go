package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

const maxUpgradeDays = 3650

// UpgradeQuery selects the forced upgrades of live clusters. One that cannot be predicted may be of any kind and time, so each query has it.
// The same holds for one that is blocked, from its month on.
type UpgradeQuery struct {
	// Days is about the version's expiry. 0 stands for the default, or with a Month for any.
	Days int32
	// Month is written as in history.MonthLayout, and is about the start of the window.
	Month        string
	Minor        *bool
	Organization *uuid.UUID
	Search       Narrowing
	Sorting
}

// Within returns the number of days that applies, or 0 if none does.
func (q UpgradeQuery) Within() int32 {
	if q.Days == 0 && q.Month == "" {
		return fleet.DefaultUpgradeDays
	}
	return q.Days
}

// UpgradeID names one row of the list.
type UpgradeID struct {
	Cluster   uuid.UUID       `json:"c"`
	Component fleet.Component `json:"k"`
	Worker    string          `json:"w"`
	Step      int32           `json:"n"`
}

type upgradeKey struct {
	Texts []string `json:"s,omitempty"`
	// Undated puts a row without a window last.
	Undated bool      `json:"u"`
	Window  time.Time `json:"t"`
	UpgradeID
}

func (k upgradeKey) parts() ([]string, []any) {
	return k.Texts, []any{k.Undated, k.Window, k.Cluster, string(k.Component), k.Worker, k.Step}
}

func (k upgradeKey) id() UpgradeID { return k.UpgradeID }

func (r *Reader) upgradeList(query UpgradeQuery) (keyedList, error) {
	l := keyedList{
		from: "fleetview.forced_upgrades u JOIN fleetview.clusters c ON c.id = u.cluster_id AND c.live JOIN fleetview.organizations o ON o.id = c.organization_id",
		byDefault: []string{
			fmt.Sprintf("(u.window_start IS NULL) <> %t", query.Reverse), "coalesce(u.window_start, 'epoch')", "u.cluster_id", "u.component", "u.worker", "u.step",
		},
	}
	unlessUnpredictable := func(condition string, value any) { l.where("("+condition+" OR u.due IS NULL)", value) }
	if query.Days < 0 || query.Days > maxUpgradeDays {
		return l, Invalid("within_days", fmt.Errorf("it takes a whole number from 1 to %d", maxUpgradeDays))
	}
	if days := query.Within(); days > 0 {
		unlessUnpredictable("u.due <= ?", r.InDays(days))
	}
	if query.Month != "" {
		first, err := time.Parse(history.MonthLayout, query.Month)
		if err != nil || first.Before(history.Month.Floor(r.Now)) || first.After(r.InDays(maxUpgradeDays)) {
			return l, Invalid("month", fmt.Errorf("it takes a month from %s to %s", r.Now.UTC().Format(history.MonthLayout), r.InDays(maxUpgradeDays).Format(history.MonthLayout)))
		}
		// A window that is open now may have begun last month.
		const begins = "date_trunc('month', greatest(u.window_start, now()), 'UTC')"
		unlessUnpredictable("? BETWEEN "+begins+" AND CASE WHEN u.blocked THEN 'infinity' ELSE "+begins+" END", first)
	}
	if query.Minor != nil {
		unlessUnpredictable("u.blocked OR u.minor = ?", *query.Minor)
	}
	if query.Organization != nil {
		l.where("c.organization_id = ?", query.Organization)
	}
	query.Search.limit(&l, "c.id")
	return l, nil
}

// Upgrades returns a page of them, by default soonest first.
func (r *Reader) Upgrades(ctx context.Context, query UpgradeQuery, page paging.Page) (_ []fleet.ClusterUpgrade, at paging.Position, _ error) {
	l, err := r.upgradeList(query)
	if err != nil {
		return nil, at, err
	}
	// A sync can change a row's version or obstacle, and so move it past the reader. The token is then refused.
	held := struct {
		UpgradeQuery
		Fingerprint int64
	}{UpgradeQuery: query}
	if query.Order != "" {
		const fingerprint = `SELECT coalesce(bit_xor(hashtextextended(
			(u.cluster_id, u.component, u.worker, u.step, u.image, u.from_version, u.obstacle, u.window_start)::text, 0)), 0) `
		held.Fingerprint, err = pgx.CollectExactlyOneRow(r.Query(ctx, fingerprint+l.rows(), l.params), pgx.RowTo[int64])
		if err != nil {
			return nil, at, fmt.Errorf("list forced upgrades: %w", err)
		}
	}
	keys, at, err := pageOfKeys[upgradeKey](ctx, r, l, columns.Upgrades, query.Sorting, held, page)
	if err != nil {
		return nil, at, err
	}
	upgrades, err := r.UpgradesByID(ctx, each(keys, upgradeKey.id))
	return upgrades, at, err
}

// UpgradeIDs returns those of the whole list, in its order.
func (r *Reader) UpgradeIDs(ctx context.Context, query UpgradeQuery) ([]UpgradeID, error) {
	l, err := r.upgradeList(query)
	if err != nil {
		return nil, err
	}
	keys, err := readKeys[upgradeKey](ctx, r, l, columns.Upgrades, query.Sorting, nil, nil)
	return each(keys, upgradeKey.id), err
}

// UpgradesByID returns those that still exist, in the order of the ids.
func (r *Reader) UpgradesByID(ctx context.Context, ids []UpgradeID) (found []fleet.ClusterUpgrade, _ error) {
	all, err := r.upgrades(ctx, each(ids, func(id UpgradeID) uuid.UUID { return id.Cluster }))
	byID := make(map[UpgradeID]fleet.ClusterUpgrade, len(all))
	for _, u := range all {
		byID[UpgradeID{u.ClusterID, u.Component, u.Worker, u.Step}] = u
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

// upgradesOf takes all rows of some clusters, in the order of their windows.
func upgradesOf(rows []db.UpgradeListByClustersRow) []fleet.ClusterUpgrade {
	upgrades := make([]fleet.ClusterUpgrade, len(rows))
	for i, row := range rows {
		u := row.FleetviewForcedUpgrade
		upgrades[i] = fleet.ClusterUpgrade{
			ClusterID: u.ClusterID, ClusterName: row.ClusterName, OrganizationID: row.OrganizationID, OrganizationName: row.OrganizationName, Pool: row.Pool,
			Contact: row.Contact,
			ForcedUpgrade: fleet.ForcedUpgrade{
				Component: fleet.Component(u.Component), Worker: u.Worker, Image: u.Image, Step: u.Step,
				From: u.FromVersion, To: fleet.OrZero(u.ToVersion), Expires: u.Expires, WindowStart: u.WindowStart, WindowEnd: u.WindowEnd,
				Due: u.Due, Minor: u.Minor, Obstacle: fleet.OrZero(u.Obstacle),
			},
		}
	}
	later := map[UpgradeID][]fleet.ForcedUpgrade{}
	for i, u := range slices.Backward(upgrades) {
		subject := UpgradeID{Cluster: u.ClusterID, Component: u.Component, Worker: u.Worker}
		upgrades[i].Later = later[subject]
		later[subject] = append([]fleet.ForcedUpgrade{u.ForcedUpgrade}, later[subject]...)
	}
	return upgrades
}
