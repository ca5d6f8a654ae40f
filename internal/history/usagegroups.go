package history

import (
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
)

// GroupUsage is the sum of the clusters that share a value, which is empty for those without one.
type GroupUsage struct {
	Value string
	Usage
}

// UsageGroups sums clusters by a value.
type UsageGroups map[string]Usage

// Add adds each row to its cluster's group.
func (g UsageGroups) Add(rows []ClusterUsage, values map[uuid.UUID]string) {
	for _, row := range rows {
		value := values[row.Of.ClusterID]
		sum := g[value]
		sum.Add(row.Usage)
		g[value] = sum
	}
}

// Sorted returns them by value.
func (g UsageGroups) Sorted(mayLackClusters bool) (groups []GroupUsage) {
	for _, value := range slices.Sorted(maps.Keys(g)) {
		group := GroupUsage{Value: value, Usage: g[value]}
		group.MayLackClusters = mayLackClusters
		groups = append(groups, group)
	}
	return groups
}

// SetCostObjects takes each cluster's.
func (r *UsageReport) SetCostObjects(values map[uuid.UUID]string) {
	shared := map[uuid.UUID]string{}
	for i, row := range r.Clusters {
		value := values[row.Of.ClusterID]
		r.Clusters[i].CostObject = value
		if before, found := shared[row.Of.OrganizationID]; found && before != value {
			value = ""
		}
		shared[row.Of.OrganizationID] = value
	}
	for i, organization := range r.Organizations {
		r.Organizations[i].CostObject = shared[organization.ID]
	}
}

// MonthsOf cuts a range at the months. It leaves out those before all lives and those in the future, but never all.
func MonthsOf(lives []BilledLife, within Span, now time.Time) (months []Span) {
	first := within.End.Add(-time.Hour)
	for _, life := range lives {
		if life.Born.Before(first) {
			first = life.Born
		}
	}
	if first.After(now) {
		first = now
	}
	for month := Month.Around(first); month.Start.Before(within.End) && !month.Start.After(now); month = Month.Around(month.End) {
		if part := month.Within(within); !part.Empty() {
			months = append(months, part)
		}
	}
	return months
}

// PartsWithin cuts lives to a range of whole hours.
func PartsWithin(lives []BilledLife, within Span, now time.Time) (parts []BilledLife) {
	for _, life := range lives {
		part := life.Whole().Within(within)
		if part.Empty() {
			continue
		}
		life.Born = part.Start
		if !within.End.After(now) {
			life.Ended = &part.End
		}
		parts = append(parts, life)
	}
	return parts
}
