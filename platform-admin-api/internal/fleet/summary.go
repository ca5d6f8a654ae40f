package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/clusterstatus"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/db"
)

// Summary describes the fleet, or one organization's part of it.
type Summary struct {
	Totals
	// Organizations is set for the whole fleet only.
	Organizations        int64
	Projects, Namespaces int64
	// OpenFindings is nil until reconcile has looked for any.
	OpenFindings *int64

	// The key of a slice is empty where the property is unknown.
	ByStatus                         []Slice[clusterstatus.Status]
	ByVersion, ByPodSource, ByRegion []Slice[string]
	Failures                         []Failure
}

// Slice is the totals of the clusters that share a property.
type Slice[K comparable] struct {
	Key K
	Totals
}

// Failure is the clusters on one seed whose collection fails in the same way.
type Failure struct {
	Kind, Seed string
	Clusters   int64
	Since      *time.Time
	Example    string
}

// Summary sums up the whole fleet.
func (r *Reader) Summary(ctx context.Context) (Summary, error) {
	groups, err := r.groups(ctx, nil)
	if err != nil {
		return Summary{}, fmt.Errorf("sum up the clusters: %w", err)
	}
	contents, err := r.queries.FleetContentsGet(ctx)
	if err != nil {
		return Summary{}, fmt.Errorf("count the fleet's contents: %w", err)
	}
	summary := summarize(groups)
	summary.Organizations, summary.Projects, summary.Namespaces = contents.Organizations, contents.Projects, contents.Namespaces
	summary.OpenFindings = r.ifReconciled(contents.OpenFindings)
	return summary, nil
}

// groups sums up the clusters of some organizations, or of all if that is nil.
func (r *Reader) groups(ctx context.Context, organizations []uuid.UUID) ([]group, error) {
	// The planner expects a group for each cluster and would sort them. Hashing is linear.
	rows, err := with(ctx, r, "enable_sort = off", "enable_sort TO DEFAULT", func() ([]db.ClusterGroupListRow, error) {
		return r.queries.ClusterGroupList(ctx, organizations)
	})
	groups := make([]group, len(rows))
	for i := range rows {
		groups[i] = &rows[i]
	}
	return groups, err
}

func (r *Reader) ifReconciled(findings int64) *int64 {
	if findings == 0 && r.Reconcile.Beat == nil {
		return nil
	}
	return &findings
}

func summarize(groups []group) Summary {
	s := Summary{
		ByStatus:    slice(groups, func(g group) (clusterstatus.Status, bool) { return g.Status, true }),
		ByVersion:   slice(groups, func(g group) (string, bool) { return strings.TrimLeft(g.Version, "v"), true }),
		ByPodSource: slice(groups, func(g group) (string, bool) { return g.PodsSource, g.Counted }),
		// A search ignores letter case, and each slice must be what its search finds.
		ByRegion: slice(groups, func(g group) (string, bool) { return strings.ToLower(g.Region), true }),
		Failures: failures(groups),
	}
	for _, g := range groups {
		s.add(g)
	}
	statuses := clusterstatus.All()
	slices.SortFunc(s.ByStatus, func(a, b Slice[clusterstatus.Status]) int {
		return slices.Index(statuses, a.Key) - slices.Index(statuses, b.Key)
	})
	slices.SortStableFunc(s.ByVersion, func(a, b Slice[string]) int { return slices.Compare(numbers(b.Key), numbers(a.Key)) })
	slices.SortStableFunc(s.ByPodSource, func(a, b Slice[string]) int { return cmp.Compare(b.Pods.total, a.Pods.total) })
	slices.SortStableFunc(s.ByRegion, func(a, b Slice[string]) int { return cmp.Compare(b.CPUMillicores.total, a.CPUMillicores.total) })
	return s
}

// slice sums the groups by a key, in the order of the keys.
func slice[K cmp.Ordered](groups []group, keyOf func(group) (key K, included bool)) []Slice[K] {
	var keys []K
	for _, g := range groups {
		if key, included := keyOf(g); included {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	sliced := make([]Slice[K], len(keys))
	for _, g := range groups {
		if key, included := keyOf(g); included {
			i, _ := slices.BinarySearch(keys, key)
			sliced[i].Key = key
			sliced[i].add(g)
		}
	}
	return sliced
}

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

// failures returns the causes, the widest first.
func failures(groups []group) []Failure {
	type cause struct{ kind, seed string }
	byCause := map[cause]Failure{}
	for _, g := range groups {
		if g.FailureKind == "" {
			continue
		}
		key := cause{g.FailureKind, g.FailingSeed}
		sum := byCause[key]
		byCause[key] = Failure{
			Kind: key.kind, Seed: key.seed, Clusters: sum.Clusters + g.Clusters,
			Since: earlier(sum.Since, g.FailingSince), Example: max(sum.Example, g.Failure),
		}
	}
	return slices.SortedFunc(maps.Values(byCause), func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Clusters, a.Clusters), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Seed, b.Seed))
	})
}
