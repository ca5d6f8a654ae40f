package search

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Dimension is something that clusters can be grouped by.
type Dimension struct {
	// Name is as the parameter by spells it.
	Name string
	// column is the value in cluster_states c. Without one, inTags is the value in cluster_tags t.
	column, inTags string
	// Key is set for a label.
	Key string
	// find returns the search for the clusters with a value, or with "" for those without.
	find func(value string) string
}

// The dimensions that other packages name.
const (
	ByOrganization = "organization"
	ByCostObject   = "cost_object"
	byLabel        = labelField + ":"
)

// A search ignores letter case, and each group must be what its search finds.
var dimensions = []Dimension{
	{Name: "provider", inTags: "lower" + tagValue("provider"), find: findIn("provider")},
	{Name: "purpose", inTags: "lower" + tagValue("purpose"), find: findIn("purpose")},
	{Name: regionField, column: "nullif(lower(c.region), '" + Unknown + "')", find: findIn(regionField)},
	{Name: seedField, column: "nullif(lower(c.seed), '" + Unknown + "')", find: findIn(seedField)},
	{Name: versionField, column: "ltrim(c.shoot_version, 'v')", find: findVersion},
	{Name: ByOrganization, column: "c.organization_name", find: findIn("org")},
}

// DimensionNames returns all but those of labels.
func DimensionNames() (names []string) {
	for _, d := range dimensions {
		names = append(names, d.Name)
	}
	return names
}

// ParseDimension is for groups of clusters. Its error is meant for the caller.
func ParseDimension(by string) (Dimension, error) {
	if key, isLabel := strings.CutPrefix(by, byLabel); isLabel {
		return labelDimension(key)
	}
	i := slices.Index(DimensionNames(), by)
	if i < 0 {
		return Dimension{}, fmt.Errorf("it takes %s or label:KEY", strings.Join(DimensionNames(), ", "))
	}
	return dimensions[i], nil
}

// ParseBilledDimension is for groups of a bill, which need a value that is kept for past months.
func ParseBilledDimension(by string) (Dimension, error) {
	if key, isLabel := strings.CutPrefix(by, byLabel); isLabel {
		return labelDimension(key)
	}
	if by != ByCostObject {
		return Dimension{}, errors.New("it takes organization, cluster, machine_type, cost_object or label:KEY")
	}
	return CostObject, nil
}

// CostObject is the one dimension that no search finds.
var CostObject = Dimension{Name: ByCostObject, inTags: tagValue(ByCostObject)}

// labelDimension may put the key into SQL, because one that passes the check has no quote.
func labelDimension(key string) (Dimension, error) {
	find := func(value string) string {
		if value == "" {
			return "(-" + byLabel + quote(key) + " OR " + byLabel + quote(key+"=") + ")"
		}
		return byLabel + quote(key+"="+value)
	}
	return Dimension{Name: byLabel + key, Key: key, inTags: "(t.tags -> 'labels' ->> '" + key + "')", find: find}, checkLabelKey(key)
}

func findIn(field string) func(string) string {
	return func(value string) string {
		if value == "" {
			return field + ":" + Unknown
		}
		return Term(field, value)
	}
}

func findVersion(value string) string {
	if value == "" {
		return versionField + ":" + Unknown
	}
	return versionField + ":=" + value
}

// Value is its expression on cluster_states c.
func (d Dimension) Value() string {
	return cmp.Or(d.column, "(SELECT "+d.inTags+" FROM fleetview.cluster_tags t WHERE t.cluster_id = c.id AND "+TagsAt(time.Time{})+")")
}

// ValuesAt is a statement that lists each cluster's id and value at a time, if that is known. It is for those of ParseBilledDimension.
func (d Dimension) ValuesAt(at time.Time) string {
	known := "true"
	if d.Key != "" {
		known = d.inTags + " IS NOT NULL OR t.tags -> 'labels_incomplete' IS NULL"
	}
	return "SELECT t.cluster_id, coalesce(" + d.inTags + ", '') FROM fleetview.cluster_tags t WHERE " + TagsAt(at) + " AND (" + known + ")"
}

// KnownLabelKeys is a statement that lists them.
const KnownLabelKeys = "SELECT DISTINCT jsonb_object_keys(tags -> 'labels') FROM fleetview.cluster_tags LIMIT 100000"

// Find returns the term for one group's clusters.
func (d Dimension) Find(value string) string { return d.find(value) }
