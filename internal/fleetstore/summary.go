package fleetstore

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore/db"
)

// Summary sums up the whole fleet.
func (r *Reader) Summary(ctx context.Context) (fleet.Summary, error) {
	groups, err := r.Groups(ctx, Grouping{})
	if err != nil {
		return fleet.Summary{}, err
	}
	summary := fleet.Summarize(groups)
	if summary.Organizations, err = r.CountOrganizations(ctx); err != nil {
		return summary, err
	}
	if summary.UnownedFindings, err = r.CountUnownedFindings(ctx); err != nil {
		return summary, err
	}
	if summary.Unjudged, err = r.CountUnjudged(ctx); err != nil {
		return summary, err
	}
	byKind, err := r.CountOpenFindings(ctx)
	var open int64
	for _, findings := range byKind {
		open += findings
	}
	summary.OpenFindings = r.OpenFindings(open)
	return summary, err
}

// CountOrganizations counts the live ones.
func (r *Reader) CountOrganizations(ctx context.Context) (int64, error) {
	count, err := r.queries.OrganizationCountLive(ctx)
	if err != nil {
		return 0, fmt.Errorf("count the organizations: %w", err)
	}
	return count, nil
}

// CountOpenFindings has an entry for each kind that has any.
func (r *Reader) CountOpenFindings(ctx context.Context) (map[fleet.DriftKind]int64, error) {
	rows, err := r.queries.FindingCountOpenByKind(ctx)
	if err != nil {
		return nil, fmt.Errorf("count the open findings: %w", err)
	}
	counts := make(map[fleet.DriftKind]int64, len(rows))
	for _, row := range rows {
		counts[fleet.DriftKind(row.Kind)] = row.Findings
	}
	return counts, nil
}

// CountUnownedFindings counts the open ones that belong to no live organization.
func (r *Reader) CountUnownedFindings(ctx context.Context) (int64, error) {
	count, err := r.queries.FindingCountUnowned(ctx)
	if err != nil {
		return 0, fmt.Errorf("count the findings that are nobody's: %w", err)
	}
	return count, nil
}

// CountUnjudged counts the differences that the latest pass could not judge. It is nil until one has run.
func (r *Reader) CountUnjudged(ctx context.Context) (*int64, error) {
	count, err := r.queries.UnjudgedCount(ctx)
	if err != nil {
		return nil, fmt.Errorf("count the unjudged differences: %w", err)
	}
	return r.OpenFindings(count), nil
}

// Grouping says which clusters to group, and how finely. The zero value suits a summary of the whole fleet.
type Grouping struct {
	// Organizations limits the groups to these, each apart.
	Organizations []uuid.UUID
	// EverySeed keeps the seeds apart for all clusters, and not only for those in trouble.
	EverySeed bool
}

// Groups sums up live clusters.
func (r *Reader) Groups(ctx context.Context, by Grouping) ([]*fleet.Group, error) {
	// The planner expects a group for each cluster and would sort them. Hashing is linear.
	rows, err := With(ctx, r, "enable_sort = off", "enable_sort TO DEFAULT", func() ([]db.ClusterGroupListRow, error) {
		return r.queries.ClusterGroupList(ctx, db.ClusterGroupListParams{OrganizationIds: by.Organizations, EverySeed: by.EverySeed})
	})
	if err != nil {
		return nil, fmt.Errorf("sum up the clusters: %w", err)
	}
	groups := make([]*fleet.Group, len(rows))
	for i, g := range rows {
		groups[i] = &fleet.Group{
			OrganizationID: g.OrganizationID, Region: g.Region, Version: g.Version, Seed: g.Seed, Status: fleet.Status(g.Status),
			Counted: g.Counted, Monitored: g.Monitored, Stale: g.Stale,
			PodsSource: fleet.PodSource(g.PodsSource), FailureKind: fleet.FailureKind(g.FailureKind),
			Trouble: fleet.Trouble{Cause: fleet.Cause(g.Cause), Detail: g.Detail, Muted: g.Muted}, TroubleSince: unlessZero(g.TroubleSince),
			Clusters: g.Clusters, Projects: g.Projects, Namespaces: fleet.NewSum(g.Namespaces, g.ClustersWithNamespaces, g.Clusters),
			Measurements: fleet.Measurements{
				Nodes:           fleet.NewSum(g.Nodes, g.ClustersWithNodes, g.Clusters),
				NodesReady:      fleet.NewSum(g.NodesReady, g.ClustersWithNodes, g.Clusters),
				Pods:            fleet.NewSum(g.Pods, g.ClustersWithPods, g.Clusters),
				PodsAllocatable: fleet.NewSum(g.PodsAllocatable, g.ClustersWithPodsAllocatable, g.Clusters),
				CPUMillicores:   fleet.NewSum(g.CPUAllocatableM, g.ClustersWithCPU, g.Clusters),
				MemoryMebibytes: fleet.NewSum(g.MemoryAllocatableMi, g.ClustersWithMemory, g.Clusters),
			},
			OldestObserved: unlessZero(g.OldestObserved), FailingSince: unlessZero(g.FailingSince), Failure: g.Failure, Central: r.Inventory.Central,
		}
	}
	return groups, nil
}

func unlessZero(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
