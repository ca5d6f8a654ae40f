package pages

import (
	"context"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

type groupRow struct {
	organizationRow
	Value  string
	number int32
}

type groupTable struct {
	// Here is zero, because groups have one order.
	Here    link
	Heading string
	Rows    []groupRow
	Total   totals
}

// Dimensions returns what the list can be grouped by, but for labels.
func (*clusterList) Dimensions() []string { return search.DimensionNames() }

func (l *clusterList) group(ctx context.Context, selection store.Selection, page paging.Page) error {
	at := l.List.Here
	found, err := selection.GroupBy(ctx, at.Get("by"))
	if err != nil {
		return err
	}
	// A number may link to a filter of its own, so the list's goes into the search.
	ungrouped := at.With("by", "").With("page_size", "").With("filter", "").With("query", found.Search)
	var identity []string
	rows := make([]groupRow, len(found.Groups))
	for _, group := range found.Groups {
		identity = append(identity, group.Search)
	}
	slices.Sort(identity)
	for i, group := range found.Groups {
		number, _ := slices.BinarySearch(identity, group.Search)
		rows[i] = groupRow{Value: group.Value, number: int32(number)}
		rows[i].Summary = fleetstore.Summary{Totals: group.Totals}
		rows[i].All = totals{Totals: group.Totals, List: ungrouped.With("query", group.Search)}
	}
	rows, position, err := store.PageOf(rows, func(row groupRow) int32 { return row.number }, identity, page)

	l.List = newList(at, position, len(rows), int64(len(found.Groups)))
	l.Search.Caveats = found.Caveats
	l.Table.Total = totals{Totals: found.Total}
	l.Groups = &groupTable{Heading: capital(at.Get("by")), Rows: rows, Total: totals{Totals: found.Total, List: ungrouped}}
	return err
}
