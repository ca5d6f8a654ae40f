package fleetstore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Problem is the clusters that need attention for one cause, or a seed in trouble.
type Problem struct {
	Cause fleet.Cause
	// Seed is set for CauseSeed, so that each seed is a problem of its own.
	Seed            string
	Clusters, Muted int64
	// OnSeed counts all live clusters of a seed in trouble, whether or not they need attention.
	OnSeed  int64
	Since   *time.Time
	Example string
}

func problems(groups []*Group) []Problem {
	byCause := map[Problem]Problem{}
	for _, g := range groups {
		if g.Cause == "" {
			continue
		}
		key := Problem{Cause: g.Cause}
		if g.Cause == fleet.CauseSeed {
			key.Seed = g.Seed
		}
		sum := cmp.Or(byCause[key], key)
		sum.Clusters += g.Clusters
		sum.Since = fleet.Earliest(sum.Since, g.CauseSince)
		sum.Example = max(sum.Example, g.Detail)
		if g.Muted {
			sum.Muted += g.Clusters
		}
		byCause[key] = sum
	}
	return slices.SortedFunc(maps.Values(byCause), widestFirst)
}

// widestFirst does not let muted clusters move a problem up.
func widestFirst(a, b Problem) int {
	return cmp.Or(cmp.Compare(b.Clusters-b.Muted, a.Clusters-a.Muted), cmp.Compare(b.OnSeed, a.OnSeed), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Seed, b.Seed))
}

// AddSeed makes a seed that is in trouble one of the Problems, even if none of its clusters has it as its cause.
func (s *Summary) AddSeed(seed fleet.Seed, clusters int64) {
	trouble := seed.Trouble()
	if trouble.Cause == "" {
		return
	}
	i := slices.IndexFunc(s.Problems, func(p Problem) bool { return p.Seed == seed.Name })
	if i < 0 {
		i = len(s.Problems)
		s.Problems = append(s.Problems, Problem{Cause: trouble.Cause, Seed: seed.Name})
	}
	problem := &s.Problems[i]
	problem.OnSeed = clusters
	problem.Since = cmp.Or(trouble.CauseSince, problem.Since)
	problem.Example = trouble.Detail
	slices.SortFunc(s.Problems, widestFirst)
}

func (r *Reader) addSeeds(ctx context.Context, to *Summary) error {
	seeds, err := r.Synced.Seeds(ctx)
	maps.DeleteFunc(seeds, func(_ string, seed fleet.Seed) bool { return !seed.Unhealthy() })
	if err != nil || len(seeds) == 0 {
		return err
	}
	rows, err := r.queries.SeedCountClusters(ctx, slices.Collect(maps.Keys(seeds)))
	if err != nil {
		return fmt.Errorf("count the clusters on seeds in trouble: %w", err)
	}
	for _, row := range rows {
		to.AddSeed(seeds[row.Name], row.Clusters)
	}
	return nil
}
