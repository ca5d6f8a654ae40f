package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// Seeds returns those that the garden has or that a live cluster names, the ones in trouble first. It counts the clusters that name none.
func (r *Reader) Seeds(ctx context.Context) (summaries []fleet.SeedSummary, unscheduled int64, _ error) {
	seeds, err := r.Garden.Seeds(ctx)
	if err != nil {
		return nil, 0, err
	}
	groups, err := r.Groups(ctx, fleetstore.Grouping{Seeds: true})
	if err != nil {
		return nil, 0, err
	}
	bySeed := map[string][]*fleet.Group{}
	for _, group := range groups {
		bySeed[group.Seed] = append(bySeed[group.Seed], group)
		if _, read := seeds[group.Seed]; !read && group.Seed != "" {
			seeds[group.Seed] = fleet.Seed{Name: group.Seed}
		}
	}
	touched, err := r.touched(ctx, seeds)
	if err != nil {
		return nil, 0, err
	}

	for name, seed := range seeds {
		summaries = append(summaries, fleet.SeedSummary{Seed: seed, Summary: fleet.Summarize(bySeed[name]), Touched: touched[name]})
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(summaries, func(a, b fleet.SeedSummary) int {
		return cmp.Or(rank[a.Unhealthy()]-rank[b.Unhealthy()], cmp.Compare(b.NeedingAttention+b.Failing, a.NeedingAttention+a.Failing), cmp.Compare(a.Name, b.Name))
	})
	return summaries, fleet.Summarize(bySeed[""]).Clusters, nil
}

func (r *Reader) touched(ctx context.Context, seeds map[string]fleet.Seed) (map[string][]fleet.TouchedOrganization, error) {
	var unhealthy []string
	for name, seed := range seeds {
		if seed.Unhealthy() {
			unhealthy = append(unhealthy, name)
		}
	}
	rows, err := r.queries.SeedListTouched(ctx, unhealthy)
	if err != nil {
		return nil, fmt.Errorf("list the organizations on seeds in trouble: %w", err)
	}
	touched := map[string][]fleet.TouchedOrganization{}
	for _, row := range rows {
		touched[row.Seed] = append(touched[row.Seed], fleet.TouchedOrganization{ID: row.OrganizationID, Name: row.OrganizationName, Clusters: row.Clusters})
	}
	return touched, nil
}
