// Package columns defines each column of the staff's lists once: its name, its order, its cell on a page and its cell in a CSV file.
package columns

import (
	"cmp"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// List has all columns of one kind of row. Those with a CSV cell are in the order of the file, whose readers expect new ones at its end.
type List[Row any] []Column[Row]

// Column is one entry of a List. It leaves out the parts that it does not have.
type Column[Row any] struct {
	// Name heads it in the file, and is its order_by unless Sort has another.
	Name string
	// CSV writes its cell in the file. An empty cell is unknown, never 0.
	CSV func(Row) string
	// DatedCSV is CSV for a cell that also depends on when the garden was read.
	DatedCSV func(Row, fleetstore.Freshness) string
	Sort     *Sort[Row]

	// The rest are parts of an html/template, in which $ is the table.
	Heading string
	// Cell gets the page's row as the dot and as $row, and Total gets the table's Total.
	Cell, Total string
	// Number aligns it to the right. Class has further classes of the cell.
	Number bool
	Class  string
}

// Order says which rows come first. The empty one is each list's default.
type Order string

// Sort is how a column orders its list. A list is sorted either by PostgreSQL or in memory.
type Sort[Row any] struct {
	// As is its order_by, if that is not the column's name. Default means that it needs none.
	As      Order
	Default bool

	// SQL has the values to sort by. The rows for which Last is true follow all others, also in reverse.
	SQL        []string
	Last       string
	Descending bool
	// NeedsLoads joins load_states, aliased l.
	NeedsLoads bool

	// Compare is for a list in memory.
	Compare func(a, b Row, reverse bool) int
}

func (c Column[Row]) order() Order {
	if c.Sort.Default {
		return ""
	}
	return cmp.Or(c.Sort.As, Order(c.Name))
}

// SortBy returns an order's Sort. Its error is meant for the caller.
func (l List[Row]) SortBy(order Order) (*Sort[Row], error) {
	var known []Order
	for _, c := range l {
		switch {
		case c.Sort == nil:
		case c.order() == order:
			return c.Sort, nil
		case !c.Sort.Default:
			known = append(known, c.order())
		}
	}
	slices.Sort(known)
	return nil, search.OneOf(known)
}

// mostFirst sorts in memory. What is unknown comes last in both directions.
func mostFirst[Row any, Value cmp.Ordered](valueOf func(Row) *Value) *Sort[Row] {
	return &Sort[Row]{Descending: true, Compare: compareBy(valueOf, true)}
}

func leastFirst[Row any, Value cmp.Ordered](valueOf func(Row) *Value) *Sort[Row] {
	return &Sort[Row]{Compare: compareBy(valueOf, false)}
}

func compareBy[Row any, Value cmp.Ordered](valueOf func(Row) *Value, descending bool) func(first, second Row, reverse bool) int {
	return func(first, second Row, reverse bool) int {
		a := valueOf(first)
		b := valueOf(second)
		switch {
		case a == nil && b == nil:
			return 0
		case a == nil:
			return 1
		case b == nil:
			return -1
		case descending != reverse:
			return cmp.Compare(*b, *a)
		default:
			return cmp.Compare(*a, *b)
		}
	}
}

func (s *Sort[Row]) as(order Order) *Sort[Row] {
	s.As = order
	return s
}

// named panics for a name that the list lacks, which stops the program as it starts.
func (l List[Row]) named(name string) Column[Row] {
	i := slices.IndexFunc(l, func(c Column[Row]) bool { return c.Name == name })
	if i < 0 {
		panic("there is no column " + name)
	}
	return l[i]
}

// only returns these columns, in this order.
func (l List[Row]) only(names ...string) (picked List[Row]) {
	for _, name := range names {
		picked = append(picked, l.named(name))
	}
	return picked
}
