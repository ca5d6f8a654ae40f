package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// Order says which rows come first. It is spelled as in the pages' URLs, mostly like a column of the list's CSV file.
type Order string

// The orders that have no such column.
const (
	ByName           Order = ""
	LongestInTrouble Order = "longest_in_trouble"
	ByIdleCores      Order = "idle_cores"
	ByGrowth         Order = "growth"
)

// Sorting is an order, or its reverse. What is unknown comes last in both.
type Sorting struct {
	Order   Order
	Reverse bool
}

// ordering is an order in SQL.
type ordering struct {
	// group comes before the values, and is never reversed.
	group      string
	values     []string
	descending bool
}

func most(value string) ordering  { return ordering{values: []string{value}, descending: true} }
func least(value string) ordering { return ordering{values: []string{value}} }

// orderBy returns the expressions for a sorting. The names settle ties.
func orderBy(orderings map[Order]ordering, by Sorting, names ...string) (string, error) {
	o, known := orderings[by.Order]
	if by.Order == ByName {
		o, names = ordering{values: names}, nil
	} else if !known {
		return "", UnknownOrder(slices.Collect(maps.Keys(orderings)))
	}
	direction := " NULLS LAST"
	if o.descending != by.Reverse {
		direction = " DESC NULLS LAST"
	}
	var parts []string
	if o.group != "" {
		parts = append(parts, o.group)
	}
	for _, value := range o.values {
		parts = append(parts, value+direction)
	}
	return strings.Join(append(parts, names...), ", "), nil
}

// UnknownOrder returns the error for an order that a list does not have.
func UnknownOrder(known []Order) error {
	return Invalid("order_by", fmt.Errorf("it takes one of %v", slices.DeleteFunc(slices.Sorted(slices.Values(known)), func(o Order) bool { return o == ByName })))
}

// sortKey comes before the time in the order of a list of events, findings or upgrades. Its query works it out for the chosen
// column, and leaves it empty without one. Where a column can be unknown, the key's first text puts those rows last.
type sortKey = []string

// among returns an error unless the order is one of a list's columns, or its default.
func (by Sorting) among(columns ...Order) error {
	if by.Order != "" && !slices.Contains(columns, by.Order) {
		return UnknownOrder(columns)
	}
	return nil
}

// SortBy sorts a list that is in memory: the most first, what is unknown last, and ties as they were.
func SortBy[Row any, Value cmp.Ordered](rows []Row, reverse bool, valueOf func(Row) *Value) {
	slices.SortStableFunc(rows, func(first, second Row) int {
		switch a, b := valueOf(first), valueOf(second); {
		case a == nil && b == nil:
			return 0
		case a == nil:
			return 1
		case b == nil:
			return -1
		case reverse:
			return cmp.Compare(*a, *b)
		default:
			return cmp.Compare(*b, *a)
		}
	})
}

// A peak that stands on too little is only a lower bound, so such a cluster comes after the others.
func byPeak(value string) ordering {
	return ordering{group: "l.judged DESC NULLS LAST", values: []string{"CASE WHEN l.minutes > 0 THEN " + value + " END"}, descending: true}
}

// clusterOrderings are about cluster_states, aliased c, and load_states, aliased l.
var clusterOrderings = map[Order]ordering{
	LongestInTrouble: {values: []string{
		"CASE WHEN c.needs_attention THEN c.muted::integer WHEN " + search.IsFailing + " OR c.stale THEN 2 ELSE 3 END", "c.needs_attention_since",
	}},
	"region":                {values: []string{"lower(c.region)", "c.seed"}},
	"kubernetes_version":    least(search.VersionRank),
	"nodes":                 most("c.nodes"),
	"nodes_ready":           most("c.nodes_ready"),
	"pods":                  most("c.pods"),
	"pods_allocatable":      most("c.pods_allocatable"),
	"cpu_allocatable_m":     most("c.cpu_allocatable_m"),
	"memory_allocatable_mi": most("c.memory_allocatable_mi"),
	"projects":              most("c.projects"),
	"namespaces":            most("c.namespaces"),
	"observed":              least("c.observed"),
	ByIdleCores:             byPeak("l.idle_millicores"),
	"cpu_peak_m":            byPeak("l.peak_millicores"),
	"memory_peak_mi":        byPeak("l.peak_mebibytes"),
	"cpu_capacity_m":        most("l.capacity_millicores"),
	"memory_capacity_mi":    most("l.capacity_mebibytes"),
	"cpu_requested_m":       most("l.requested_millicores"),
	"peak_coverage":         most("l.minutes"),
	"oversized":             byPeak("l.oversized"),
}

// byTotal orders by what fleetstore.Totals would show: 0 without a counted cluster, and unknown without a measured one.
func byTotal(column string) ordering {
	return most("CASE WHEN bool_or(c.counted) THEN sum(c." + column + ") ELSE 0 END")
}

func byCount(condition string) ordering { return most("count(*) FILTER (WHERE " + condition + ")") }

// organizationOrderings are about an organization, aliased o, and its clusters. Growth is worked out afterwards.
var organizationOrderings = map[Order]ordering{
	"clusters":                    most("count(c.id)"),
	"clusters_needing_attention":  byCount(search.NeedsAttention),
	"clusters_stale":              byCount(search.IsStale),
	"clusters_collection_failing": byCount(search.IsFailing),
	"nodes":                       byTotal("nodes"),
	"pods":                        byTotal("pods"),
	"cpu_allocatable_m":           byTotal("cpu_allocatable_m"),
	"memory_allocatable_mi":       byTotal("memory_allocatable_mi"),
	"projects":                    most("coalesce(sum(c.projects), 0)"),
	"namespaces":                  most("CASE WHEN count(c.id) > 0 THEN sum(c.namespaces) ELSE 0 END"),
	"oldest_observed":             least("min(c.observed)"),
	"listed_publicly":             most("o.listed_publicly"),
	ByGrowth:                      {},
}
