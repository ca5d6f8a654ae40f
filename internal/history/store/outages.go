package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// putOutages takes the hours of whole days, as they were and as they are.
func (w *writer) putOutages(ctx context.Context, before, after periods) error {
	changed := periods{}
	for _, start := range slices.Concat(before.starts(), after.starts()) {
		if before[start].DownBits != after[start].DownBits {
			changed[history.Day.Floor(start)] = history.Period{}
		}
	}
	if len(changed) == 0 {
		return nil
	}
	rows, err := w.queries.PlacementListByCluster(ctx, w.life.ClusterID)
	if err != nil {
		return failed("read the cluster's seeds", err)
	}
	var seeds history.Placements
	for _, row := range rows {
		seeds = append(seeds, history.Placement(row))
	}
	for _, start := range changed.starts() {
		day := history.Day.Around(start)
		var hours []history.Period
		for _, hour := range after.starts() {
			if day.Contains(hour) {
				hours = append(hours, after[hour])
			}
		}
		if err := w.putOutagesOf(ctx, day, hours, seeds); err != nil {
			return failed("store the outages", err)
		}
	}
	return nil
}

func (w *writer) putOutagesOf(ctx context.Context, day history.Span, hours []history.Period, seeds history.Placements) error {
	cluster := w.life.ClusterID
	rows, err := w.queries.OutageDeleteTouching(ctx, db.OutageDeleteTouchingParams{ClusterID: cluster, Since: day.Start, Until: day.End})
	var stored []history.Outage
	for _, row := range rows {
		stored = append(stored, OutageOf(row.Began, row.Ended, row.Minutes, row.Seed))
	}
	for _, o := range history.OutagesAround(day, stored, hours, seeds) {
		// After one fails, the others only say that the transaction has.
		err = cmp.Or(err, w.queries.OutageAdd(ctx, db.OutageAddParams{ClusterID: cluster, Began: o.Start, Ended: o.End, Minutes: int32(o.Down), Seed: o.Seed}))
	}
	return err
}

// OutageOf takes the columns of a row.
func OutageOf(began, ended time.Time, minutes int32, seed string) history.Outage {
	return history.Outage{Span: history.Span{Start: began.UTC(), End: ended.UTC()}, Down: int64(minutes), Seed: seed}
}

// DeleteOutages deletes those that ended before a time.
func (s Store) DeleteOutages(ctx context.Context, before time.Time) error {
	return failed("delete old outages", s.queries.OutageDeleteBefore(ctx, before))
}

// OutageFilter selects those that touch a range. Each part may be nil.
type OutageFilter struct {
	Start, End *time.Time
	Cluster    *uuid.UUID
}

// OutageKey is an outage's place in a list, which has the latest first.
type OutageKey struct {
	Start   time.Time `json:"t"`
	Cluster uuid.UUID `json:"c"`
}

// ErrNotTheTenants is for a cluster that the tenant has never had.
var ErrNotTheTenants = errors.New("the organization has had no such cluster")

// TenantOutages returns the tenant's, without their seeds. after may be nil.
func (s Store) TenantOutages(ctx context.Context, filter OutageFilter, after *OutageKey, limit int32) ([]history.ClusterOutage, error) {
	lives, err := s.TenantLives(ctx)
	if err != nil {
		return nil, err
	}
	names := map[uuid.UUID]history.Life{}
	for _, life := range lives {
		if life.Born.After(names[life.ClusterID].Born) {
			names[life.ClusterID] = life.Life
		}
	}
	if filter.Cluster != nil && names[*filter.Cluster].ClusterID == uuid.Nil {
		return nil, ErrNotTheTenants
	}
	params := db.OutageListOfTenantParams{Since: filter.Start, Until: filter.End, ClusterID: filter.Cluster, Most: limit}
	if after != nil {
		params.AfterBegan = &after.Start
		params.AfterCluster = after.Cluster
	}
	rows, err := s.queries.OutageListOfTenant(ctx, params)
	outages := make([]history.ClusterOutage, len(rows))
	for i, row := range rows {
		of := names[row.ClusterID]
		outages[i] = history.ClusterOutage{
			Outage:    OutageOf(row.Began, row.Ended, row.Minutes, ""),
			ClusterID: row.ClusterID, ClusterName: of.ClusterName, OrganizationID: of.OrganizationID, OrganizationName: of.OrganizationName,
		}
	}
	return outages, failed("read the outages", err)
}
