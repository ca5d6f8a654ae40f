package history

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// BilledLife is a part of a cluster's life. The part in a final month keeps the bounds and the names that it had then.
type BilledLife struct {
	Life
	// Settled is the time before which no hour is left to read.
	Settled time.Time
	// Deleted means that the cluster no longer exists, whenever this part ended.
	Deleted bool
}

// ClusterUsage is one cluster's row of a report.
type ClusterUsage struct {
	// Of is the last part of its life within the range.
	Of BilledLife
	// CostObject is set by SetCostObjects.
	CostObject string
	Usage
}

// OrganizationUsage is the sum of its clusters' rows.
type OrganizationUsage struct {
	ID       uuid.UUID
	Name     string
	Clusters int64
	// CostObject is set if all its clusters have the same.
	CostObject string
	Usage
}

// UsageReport accounts for every minute that some clusters lived within a range. Its rows are in the order of their names.
type UsageReport struct {
	Range         Span
	Totals        Usage
	Organizations []OrganizationUsage
	Clusters      []ClusterUsage
	// Groups is empty unless they were asked for.
	Groups []GroupUsage
	// CanChange is false for whole months once they are final. For another range it is false once no hour of it is left to read.
	CanChange bool
	// KnownSince is set if the source has no record of the clusters that were deleted before it, and the range begins earlier.
	KnownSince *time.Time
	// MissingClusters says why whole clusters may be missing, or is empty.
	MissingClusters string
}

// NewUsageReport takes what is stored for each cluster. The rest of its life is unknown.
func NewUsageReport(lives []BilledLife, within Span, stored map[uuid.UUID]Usage, status Status) UsageReport {
	report := UsageReport{Range: within, KnownSince: status.KnownSince(within), MissingClusters: status.WhyClustersMayBeMissing(within)}
	report.Totals.MayLackClusters = report.MissingClusters != ""
	unsettled := within.End.After(status.Now)
	for _, clusters := range byOrganization(clusterRows(lives, within, stored, status.Now)) {
		organization := OrganizationUsage{ID: clusters[0].Of.OrganizationID, Name: clusters[0].Of.OrganizationName, Clusters: int64(len(clusters))}
		organization.MayLackClusters = report.Totals.MayLackClusters
		for _, cluster := range clusters {
			organization.Add(cluster.Usage)
			unsettled = unsettled || cluster.incomplete() && cluster.Of.Whole().Within(within).End.After(cluster.Of.Settled)
		}
		report.Clusters = append(report.Clusters, clusters...)
		report.Organizations = append(report.Organizations, organization)
		report.Totals.Add(organization.Usage)
	}
	wholeMonths := Month.Inside(within) == within
	report.CanChange = within.End.After(status.FinalBefore) && (wholeMonths || unsettled)
	return report
}

// clusterRows joins the parts of each life.
func clusterRows(lives []BilledLife, within Span, stored map[uuid.UUID]Usage, now time.Time) []ClusterUsage {
	rows := make([]ClusterUsage, 0, len(lives))
	places := make(map[uuid.UUID]int, len(lives))
	for _, life := range lives {
		if life.Whole().Within(within).Empty() {
			continue
		}
		place, found := places[life.ClusterID]
		if !found {
			place = len(rows)
			places[life.ClusterID] = place
			usage := stored[life.ClusterID]
			usage.Unknown = -usage.Life()
			rows = append(rows, ClusterUsage{Of: life, Usage: usage})
		}
		row := &rows[place]
		row.Unknown += life.Past(now).Within(within).Minutes()
		if life.Born.After(row.Of.Born) {
			row.Of = life
		}
	}
	for i := range rows {
		rows[i].Unknown = max(0, rows[i].Unknown)
	}
	return slices.DeleteFunc(rows, func(row ClusterUsage) bool { return row.Life() == 0 })
}

// byOrganization returns each one's rows, all in the order of their names. An organization that was renamed has its last name in all of them.
func byOrganization(rows []ClusterUsage) [][]ClusterUsage {
	groups := map[uuid.UUID][]ClusterUsage{}
	for _, row := range rows {
		groups[row.Of.OrganizationID] = append(groups[row.Of.OrganizationID], row)
	}
	for _, group := range groups {
		last := slices.MaxFunc(group, func(a, b ClusterUsage) int {
			return cmp.Or(a.Of.Whole().End.Compare(b.Of.Whole().End), strings.Compare(a.Of.OrganizationName, b.Of.OrganizationName))
		})
		for i := range group {
			group[i].Of.OrganizationName = last.Of.OrganizationName
		}
		slices.SortFunc(group, func(a, b ClusterUsage) int { return a.Key().Compare(b.Key()) })
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []ClusterUsage) int { return a[0].Key().Compare(b[0].Key()) })
}

// UsageKey is a row's place in a report.
type UsageKey struct {
	Organization   string    `json:"o"`
	OrganizationID uuid.UUID `json:"p"`
	Name           string    `json:"n"`
	ID             uuid.UUID `json:"i"`
}

// Key returns the cluster's place in a report.
func (c ClusterUsage) Key() UsageKey {
	return UsageKey{c.Of.OrganizationName, c.Of.OrganizationID, c.Of.ClusterName, c.Of.ClusterID}
}

// Key returns the organization's place in a report.
func (o OrganizationUsage) Key() UsageKey {
	return UsageKey{Organization: o.Name, OrganizationID: o.ID}
}

// Compare orders by organization, and then by name.
func (k UsageKey) Compare(other UsageKey) int {
	if k.OrganizationID != other.OrganizationID {
		return cmp.Or(strings.Compare(k.Organization, other.Organization), bytes.Compare(k.OrganizationID[:], other.OrganizationID[:]))
	}
	return cmp.Or(strings.Compare(k.Name, other.Name), bytes.Compare(k.ID[:], other.ID[:]))
}
