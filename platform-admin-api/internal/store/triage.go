package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// Problem is one with the names of its first clusters. Those in production come first, and the muted last.
type Problem struct {
	fleetstore.Problem
	Named []db.TroubledListRow
	// InProduction leaves the muted out.
	InProduction int64
}

// Unnamed counts its other clusters.
func (p Problem) Unnamed() int64 { return p.Clusters - int64(len(p.Named)) }

// Triage names some clusters of each problem, and moves up the problems that touch production. organization may be nil.
func (r *Reader) Triage(ctx context.Context, problems []fleetstore.Problem, organization *uuid.UUID, names int32) ([]Problem, error) {
	rows, err := r.queries.TroubledList(ctx, db.TroubledListParams{SeedCause: string(fleet.CauseSeed), Organization: organization, Most: names})
	if err != nil {
		return nil, fmt.Errorf("name the clusters that need attention: %w", err)
	}
	named := make([]Problem, len(problems))
	for i, problem := range problems {
		named[i].Problem = problem
		for _, row := range rows {
			if row.Cause == string(problem.Cause) && row.Seed == problem.Seed {
				named[i].Named = append(named[i].Named, row)
				named[i].InProduction = row.InProduction
			}
		}
	}
	slices.SortStableFunc(named, func(a, b Problem) int { return cmp.Compare(min(1, b.InProduction), min(1, a.InProduction)) })
	return named, nil
}

// SeedsAndVersions returns those that live clusters have, in no order. Each may come more than once, or be empty.
func (r *Reader) SeedsAndVersions(ctx context.Context) (seeds, versions []string, _ error) {
	rows, err := r.queries.PlacesList(ctx)
	for _, row := range rows {
		seeds = append(seeds, row.Seed)
		versions = append(versions, row.Version)
	}
	return seeds, versions, err
}

// Garden returns its identity, or "" if no sync has recorded one.
func (r *Reader) Garden(ctx context.Context) (string, error) { return r.queries.GardenGet(ctx) }
