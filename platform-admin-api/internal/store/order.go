package store

import (
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
)

// Sorting is an order, or its reverse. What is unknown comes last in both.
type Sorting struct {
	Order   columns.Order
	Reverse bool
}

func sortOf[Row any](list columns.List[Row], by Sorting) (*columns.Sort[Row], error) {
	sort, err := list.SortBy(by.Order)
	if err != nil {
		return nil, Invalid("order_by", err)
	}
	return sort, nil
}

// SortInMemory takes items in the list's default order, which also settles the ties.
func SortInMemory[Row, Item any](list columns.List[Row], by Sorting, items []Item, rowOf func(Item) Row) error {
	sort, err := sortOf(list, by)
	switch {
	case err != nil:
		return err
	case sort.Compare != nil:
		slices.SortStableFunc(items, func(a, b Item) int { return sort.Compare(rowOf(a), rowOf(b), by.Reverse) })
	case by.Reverse:
		slices.Reverse(items)
	}
	return nil
}

// clusterOrder returns the expressions of an ORDER BY.
func clusterOrder(sort *columns.Sort[fleetstore.ClusterState], reverse bool) string {
	direction := " NULLS LAST"
	if sort.Descending != reverse {
		direction = " DESC NULLS LAST"
	}
	var parts []string
	if sort.Last != "" {
		parts = append(parts, sort.Last)
	}
	for _, value := range sort.SQL {
		parts = append(parts, value+direction)
	}
	if !sort.Default {
		parts = append(parts, columns.ClusterNames...)
	}
	return strings.Join(parts, ", ")
}
