package pages

import (
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// usageOrders has the value of each column that a list can be ordered by, or nil if that is unknown.
var usageOrders = map[store.Order]func(usageRow) *int64{
	"node_hours":              func(u usageRow) *int64 { return u.This.sum(nodeMinutes) },
	"node_hours_before":       func(u usageRow) *int64 { return u.Before.sum(nodeMinutes) },
	"core_hours":              func(u usageRow) *int64 { return u.This.sum(coreMinutes) },
	"core_hours_before":       func(u usageRow) *int64 { return u.Before.sum(coreMinutes) },
	"memory_gib_hours":        func(u usageRow) *int64 { return u.This.sum(memoryMinutes) },
	"memory_gib_hours_before": func(u usageRow) *int64 { return u.Before.sum(memoryMinutes) },
	"measured_hours":          func(u usageRow) *int64 { return &u.This.Measured },
	"hibernated_hours":        func(u usageRow) *int64 { return &u.This.Hibernated },
	"unknown_hours":           func(u usageRow) *int64 { return &u.This.Unknown },
	store.ByName:              func(u usageRow) *int64 { return new(-int64(u.number)) },
}

func nodeMinutes(m history.Machines) int64   { return m.Nodes }
func coreMinutes(m history.Machines) int64   { return m.Millicores }
func memoryMinutes(m history.Machines) int64 { return m.Mebibytes }

func (u usageFigures) sum(of func(history.Machines) int64) *int64 {
	if total := u.Total(); total != nil {
		return new(of(*total))
	}
	return nil
}

// sortUsage takes the rows in the order of their names. A row's place in that becomes its number.
func sortUsage(rows []usageRow, at link) error {
	by, err := sortingOf(at)
	if err != nil {
		return err
	}
	valueOf, known := usageOrders[by.Order]
	if !known {
		return store.UnknownOrder(slices.Collect(maps.Keys(usageOrders)))
	}
	for i := range rows {
		rows[i].number = int32(i)
	}
	store.SortBy(rows, by.Reverse, valueOf)
	return nil
}

// pageOfUsage takes the rows as sortUsage does. A token is good for as long as no row comes or goes.
func pageOfUsage(rows []usageRow, at link, page paging.Page) ([]usageRow, paging.Position, error) {
	identity := sha256.New()
	for _, row := range rows {
		identity.Write(slices.Concat(row.key.OrganizationID[:], row.key.ID[:]))
	}
	if err := sortUsage(rows, at); err != nil {
		return nil, paging.Position{}, err
	}
	return store.PageOf(rows, func(u usageRow) int32 { return u.number }, identity.Sum([]byte(at.With("page_size", "").String())), page)
}

// sortBilled puts a file's rows in the order that the page would give them.
func sortBilled(this, before []billed, at link) ([]billed, error) {
	earlier := make(map[history.UsageKey]history.Usage, len(before))
	for _, row := range before {
		earlier[row.Key()] = row.Usage
	}
	order := make([]usageRow, len(this))
	for i, row := range this {
		order[i] = usageRow{This: usageFigures{row.Usage}, Before: usageFigures{earlier[row.Key()]}}
	}
	if err := sortUsage(order, at); err != nil {
		return nil, err
	}
	sorted := make([]billed, len(this))
	for i, row := range order {
		sorted[i] = this[row.number]
	}
	return sorted, nil
}
