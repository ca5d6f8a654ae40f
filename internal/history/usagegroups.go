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

// UsageGroups sums clusters by a value. Its zero value is ready for use.
type UsageGroups struct {
	sums    map[string]Usage
	unknown map[uuid.UUID]bool
}

// Add adds each row to its cluster's group. A cluster whose value is unknown counts as having none.
func (g *UsageGroups) Add(rows []ClusterUsage, values map[uuid.UUID]string) {
	if g.sums == nil {
		*g = UsageGroups{sums: map[string]Usage{}, unknown: map[uuid.UUID]bool{}}
	}
	for _, row := range rows {
		value, known := values[row.Of.ClusterID]
		if !known {
			g.unknown[row.Of.ClusterID] = true
		}
		sum := g.sums[value]
		sum.Add(row.Usage)
		g.sums[value] = sum
	}
}

// Unknown counts the clusters whose value is.
func (g *UsageGroups) Unknown() int64 { return int64(len(g.unknown)) }

// Sorted returns them by value.
func (g *UsageGroups) Sorted(mayLackClusters bool) (groups []GroupUsage) {
	for _, value := range slices.Sorted(maps.Keys(g.sums)) {
		group := GroupUsage{Value: value, Usage: g.sums[value]}
		group.MayLackClusters = mayLackClusters || (value != "" && g.Unknown() > 0)
		groups = append(groups, group)
	}
	return groups
}

// Shared has, for each id, the value that all its parts have, or else "".
type Shared map[uuid.UUID]string

// Add takes one part's value.
func (s Shared) Add(id uuid.UUID, value string) {
	if before, found := s[id]; found && before != value {
		value = ""
	}
	s[id] = value
}

// SetCostObjects takes each cluster's.
func (r *UsageReport) SetCostObjects(ofClusters Shared) {
	ofOrganizations := Shared{}
	for i, row := range r.Clusters {
		r.Clusters[i].CostObject = ofClusters[row.Of.ClusterID]
		ofOrganizations.Add(row.Of.OrganizationID, r.Clusters[i].CostObject)
	}
	for i, organization := range r.Organizations {
		r.Organizations[i].CostObject = ofOrganizations[organization.ID]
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
