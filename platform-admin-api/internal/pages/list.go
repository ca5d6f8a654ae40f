package pages

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// longestAddress is what proxies and browsers can be relied on to pass.
const longestAddress = 7000

// list is what the pages of all lists have in common.
type list struct {
	// Here is the first page.
	Here link
	// First and Last are the positions of this page's rows. Total is 0 for a list that is not counted.
	First, Last, Total int64
	// These are empty at the ends of the list.
	Previous, Next string
	// Cut means that more rows follow, and that the token for them no longer fits in an address.
	Cut bool
}

func newList(here link, at paging.Position, shown int, total int64) list {
	l := list{Here: here, First: int64(at.Before) + 1, Last: int64(at.Before + shown), Total: total}
	if l.Later() {
		l.Previous = here.With("page_token", at.Previous).String()
	}
	if next := here.With("page_token", at.Next).String(); at.Next != "" {
		l.Cut = len(next) > longestAddress
		if !l.Cut {
			l.Next = next
		}
	}
	return l
}

// Later is true on any page but the first.
func (l list) Later() bool { return l.First > 1 }

// Sizes returns the choices of a page's size.
func (list) Sizes() []choice {
	return []choice{{"25", "25"}, {"", strconv.Itoa(paging.DefaultSize)}, {strconv.Itoa(paging.MaxSize), strconv.Itoa(paging.MaxSize)}}
}

func pageOf(r *http.Request) (paging.Page, error) {
	values := r.URL.Query()
	page := paging.Page{Token: values.Get("page_token")}
	if text := values.Get("page_size"); text != "" {
		size, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return page, store.Invalid("page_size", errors.New("it takes a whole number from 1 to 500"))
		}
		page.Size = int32(size)
	}
	return page, nil
}

// byName spells the order of names on a page that has another default.
const byName = "name"

func sortingOf(l link) (by store.Sorting, err error) {
	if order := l.Get("order_by"); order != byName {
		by.Order = columns.Order(order)
	}
	by.Reverse, err = flagIn(l, "reverse")
	return by, err
}

// sortLink is the link in a column's heading.
type sortLink struct {
	Order string
	// Direction is set if the list has that order now.
	Direction string
	Link      link
}

// SortedBy returns what sorts the list by a column, or turns that order round. It is nil for a table that is no list of its own.
func (l link) SortedBy(order string, highestFirst bool) *sortLink {
	if l.path == "" {
		return nil
	}
	sorted := &sortLink{Order: order, Link: l.With("order_by", order).With("reverse", "")}
	if l.Get("order_by") != order {
		return sorted
	}
	reversed := l.Get("reverse") == "true"
	sorted.Direction = "ascending"
	if highestFirst != reversed {
		sorted.Direction = "descending"
	}
	if !reversed {
		sorted.Link = sorted.Link.With("reverse", "true")
	}
	return sorted
}

// emptyReason is a store.EmptyReason with its links.
type emptyReason struct {
	store.EmptyReason
	Suggested, Widened link
}
