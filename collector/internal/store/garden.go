package store

import (
	"cmp"
	"context"
	"maps"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Seeds returns them by name.
func (s *Store) Seeds(ctx context.Context) (map[string]fleet.Seed, error) { return s.shared.Seeds(ctx) }

// HasSeeds reports whether just these are stored.
func (s *Store) HasSeeds(ctx context.Context, seeds map[string]fleet.Seed) (bool, error) {
	stored, err := s.Seeds(ctx)
	return jsonText(stored) == jsonText(seeds), err
}

// PutSeeds replaces them all. A landscape has few.
func (s *Store) PutSeeds(ctx context.Context, seeds map[string]fleet.Seed) error {
	err := s.queries.SeedDeleteAll(ctx)
	for _, seed := range seeds {
		err = cmp.Or(err, s.queries.SeedAdd(ctx, db.SeedAddParams{
			Name:       seed.Name,
			Provider:   seed.Provider,
			Region:     seed.Region,
			Conditions: jsonText(seed.Conditions),
			Faults:     jsonText(seed.Faults),
			Room:       jsonText(seed.Room),
		}))
	}
	return failed("store the seeds", err)
}

// PutReadings replaces them all, if one has changed, and reports whether there were any.
func (s *Store) PutReadings(ctx context.Context, readings fleet.Readings) (hadAny bool, _ error) {
	before, err := s.shared.Readings(ctx)
	if err != nil || maps.Equal(before, readings) {
		return len(before) > 0, err
	}
	err = s.queries.ReadingDeleteAll(ctx)
	for resource, reading := range readings {
		err = cmp.Or(err, s.queries.ReadingAdd(ctx, db.ReadingAddParams{Resource: string(resource), Error: reading.Error, Denied: reading.Denied}))
	}
	return len(before) > 0, failed("store how the garden was read", err)
}

// UpgradeDigests returns those of the clusters that have forced upgrades.
func (s *Store) UpgradeDigests(ctx context.Context) (Digests, error) {
	rows, err := s.queries.UpgradeListDigests(ctx)
	digests := make(Digests, len(rows))
	for _, row := range rows {
		digests[row.ClusterID] = row.Digest
	}
	return digests, failed("read the forced upgrades", err)
}

// PutUpgrades replaces the forced upgrades of some clusters.
func (s *Store) PutUpgrades(ctx context.Context, byCluster map[uuid.UUID][]fleet.ForcedUpgrade, digest func([]fleet.ForcedUpgrade) int64) error {
	if len(byCluster) == 0 {
		return nil
	}
	var ids []uuid.UUID
	var rows []db.UpgradeAddParams
	for id, upgrades := range byCluster {
		ids = append(ids, id)
		digestOfAll := digest(upgrades)
		for _, u := range upgrades {
			rows = append(rows, db.UpgradeAddParams{
				ClusterID: id, Component: string(u.Component), Worker: u.Worker, Image: u.Image, FromVersion: u.From, ToVersion: fleet.OrNil(u.To),
				Expires: u.Expires, WindowStart: u.WindowStart, WindowEnd: u.WindowEnd, Minor: u.Minor, Obstacle: fleet.OrNil(u.Obstacle),
				Step: u.Step, Blocked: u.Blocked, Due: u.Due, Digest: digestOfAll,
			})
		}
	}
	err := s.queries.UpgradeDelete(ctx, ids)
	if len(rows) > 0 {
		s.queries.UpgradeAdd(ctx, rows).Exec(func(_ int, rowErr error) { err = cmp.Or(err, rowErr) })
	}
	return failed("store the forced upgrades", err)
}
