package fleetstore

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// Summary describes the fleet, or one organization's part of it.
type Summary struct {
	Totals
	// Organizations is set for the whole fleet only.
	Organizations int64
	// These are nil until reconcile has run. Unjudged counts each UnjudgedDifference.
	OpenFindings, Unjudged *int64
	// UnownedFindings is the part of the open ones that belongs to no live organization.
	UnownedFindings int64

	// The key of a slice is empty where the property is unknown.
	ByStatus            []Slice[fleet.Status]
	ByVersion, ByRegion []Slice[string]
	ByPodSource         []Slice[fleet.PodSource]
	Failures            []Failure
	Problems            []Problem
}

// OrganizationSummary is a live organization with the summary of its clusters.
type OrganizationSummary struct {
	fleet.Organization
	Summary
	Growth history.Growth
}

// Slice is the totals of the clusters that share a property.
type Slice[K comparable] struct {
	Key K
	Totals
}

// Failure is the clusters on one seed whose collection fails in the same way.
type Failure struct {
	Kind            fleet.FailureKind
	Seed            string
	Clusters        int64
	Since           *time.Time
	Example, Advice string
}

// Summarize adds the groups up. The caller fills in Organizations and the findings.
func Summarize(groups []*Group) Summary {
	s := Summary{
		ByStatus:    SliceBy(groups, func(g *Group) (fleet.Status, bool) { return g.Status, true }),
		ByVersion:   SliceBy(groups, func(g *Group) (string, bool) { return strings.TrimLeft(g.Version, "v"), true }),
		ByPodSource: SliceBy(groups, func(g *Group) (fleet.PodSource, bool) { return g.PodsSource, g.Counted }),
		// A search ignores letter case, and each slice must be what its search finds.
		ByRegion: SliceBy(groups, func(g *Group) (string, bool) { return strings.ToLower(g.Region), true }),
		Failures: failuresByCause(groups), Problems: problems(groups),
	}
	for _, g := range groups {
		s.Add(g.Totals())
	}
	statuses := fleet.LiveStatuses()
	slices.SortFunc(s.ByStatus, func(a, b Slice[fleet.Status]) int {
		return slices.Index(statuses, a.Key) - slices.Index(statuses, b.Key)
	})
	slices.SortStableFunc(s.ByVersion, func(a, b Slice[string]) int { return NewestFirst(a.Key, b.Key) })
	slices.SortStableFunc(s.ByPodSource, func(a, b Slice[fleet.PodSource]) int { return cmp.Compare(b.Pods.total, a.Pods.total) })
	slices.SortStableFunc(s.ByRegion, func(a, b Slice[string]) int { return cmp.Compare(b.CPUMillicores.total, a.CPUMillicores.total) })
	return s
}

// SliceBy sums the groups by a key, in the order of the keys.
func SliceBy[K cmp.Ordered](groups []*Group, keyOf func(*Group) (key K, included bool)) []Slice[K] {
	var sliced []Slice[K]
	for _, g := range groups {
		key, included := keyOf(g)
		if !included {
			continue
		}
		i := sort.Search(len(sliced), func(i int) bool { return sliced[i].Key >= key })
		if i == len(sliced) || sliced[i].Key != key {
			sliced = slices.Insert(sliced, i, Slice[K]{Key: key})
		}
		sliced[i].Add(g.Totals())
	}
	return sliced
}

// NewestFirst compares two versions.
func NewestFirst(a, b string) int { return slices.Compare(numbers(b), numbers(a)) }

// numbers returns the numbers that a version starts with.
func numbers(version string) []int {
	parsed := make([]int, 0, 3)
	for part := range strings.SplitSeq(version, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		parsed = append(parsed, number)
	}
	return parsed
}

// failuresByCause returns the widest first.
func failuresByCause(groups []*Group) []Failure {
	byCause := map[Failure]Failure{}
	for _, g := range groups {
		if g.FailureKind == "" {
			continue
		}
		cause := Failure{Kind: g.FailureKind, Seed: g.Seed, Advice: g.FailureKind.GeneralAdvice(g.Central)}
		sum := cmp.Or(byCause[cause], cause)
		sum.Clusters += g.Clusters
		sum.Since = fleet.Earliest(sum.Since, g.FailingSince)
		sum.Example = max(sum.Example, g.Failure)
		byCause[cause] = sum
	}
	return slices.SortedFunc(maps.Values(byCause), func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Clusters, a.Clusters), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Seed, b.Seed))
	})
}

// SeedSummary is a seed with the summary of its live clusters.
type SeedSummary struct {
	fleet.Seed
	Summary
	// Touched has the organizations whose clusters here need attention or fail to be collected. On an unhealthy seed it has all.
	Touched []TouchedOrganization
}

// TouchedOrganization counts the clusters of one organization that a seed's trouble touches.
type TouchedOrganization struct {
	ID       uuid.UUID
	Name     string
	Clusters int64
}

// UpgradeCount counts the clusters with a forced upgrade.
type UpgradeCount struct {
	// Minor counts those that cross a minor version of Kubernetes.
	Clusters, Minor, Obstructed int64
	// Unpredictable clusters are not among the others.
	Unpredictable int64
}
