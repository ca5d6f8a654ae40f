package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// SeedList has those that the garden has or that a live cluster names, the ones in trouble first.
type SeedList struct {
	Seeds []fleetstore.SeedSummary
	// Unscheduled adds up the clusters that name none, and Total all clusters.
	Unscheduled, Total fleetstore.Totals
}

// Seeds returns them all.
func (r *Reader) Seeds(ctx context.Context) (list SeedList, _ error) {
	seeds, err := r.Synced.Seeds(ctx)
	if err != nil {
		return list, err
	}
	groups, err := r.Groups(ctx, fleetstore.Grouping{Seeds: true})
	if err != nil {
		return list, err
	}
	bySeed := map[string][]*fleetstore.Group{}
	for _, group := range groups {
		bySeed[group.Seed] = append(bySeed[group.Seed], group)
		if _, read := seeds[group.Seed]; !read && group.Seed != "" {
			seeds[group.Seed] = fleet.Seed{Name: group.Seed}
		}
	}
	touched, err := r.touched(ctx, seeds)
	if err != nil {
		return list, err
	}

	for name, seed := range seeds {
		summary := fleetstore.Summarize(bySeed[name])
		summary.AddSeed(seed, summary.Clusters)
		list.Seeds = append(list.Seeds, fleetstore.SeedSummary{Seed: seed, Summary: summary, Touched: touched[name]})
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(list.Seeds, func(a, b fleetstore.SeedSummary) int {
		return cmp.Or(rank[a.Unhealthy()]-rank[b.Unhealthy()], cmp.Compare(b.NeedingAttention+b.Failing, a.NeedingAttention+a.Failing), cmp.Compare(a.Name, b.Name))
	})
	list.Unscheduled = fleetstore.Summarize(bySeed[""]).Totals
	list.Total = fleetstore.Summarize(groups).Totals
	return list, nil
}

func (r *Reader) touched(ctx context.Context, seeds map[string]fleet.Seed) (map[string][]fleetstore.TouchedOrganization, error) {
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
	touched := map[string][]fleetstore.TouchedOrganization{}
	for _, row := range rows {
		touched[row.Seed] = append(touched[row.Seed], fleetstore.TouchedOrganization{ID: row.OrganizationID, Name: row.OrganizationName, Clusters: row.Clusters})
	}
	return touched, nil
}
