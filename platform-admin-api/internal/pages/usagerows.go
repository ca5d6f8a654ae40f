package pages

import (
	"crypto/sha256"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// billedRows returns the organizations, the groups or the clusters, in the order of their names.
func billedRows(report store.Bill, by columns.UsageBy) (rows []usageRow) {
	var clusters []history.ClusterUsage
	switch {
	case by == columns.ByOrganization:
		for _, o := range report.Organizations {
			of := history.BilledLife{Life: history.Life{OrganizationID: o.ID, OrganizationName: o.Name}}
			clusters = append(clusters, history.ClusterUsage{Of: of, CostObject: o.CostObject, Usage: o.Usage})
		}
	case by.IsTag():
		for _, group := range report.Groups {
			clusters = append(clusters, history.ClusterUsage{Of: history.BilledLife{Life: history.Life{ClusterName: group.Value}}, Usage: group.Usage})
		}
	default:
		clusters = report.Clusters
	}
	for _, cluster := range clusters {
		rows = append(rows, usageRow{Billed: columns.Billed{ClusterUsage: cluster}})
	}
	return rows
}

// addMonthBefore fills in Before, and returns the rows that only that month has.
func addMonthBefore(rows, before []usageRow) (gone []usageRow) {
	for _, earlier := range before {
		if i, found := slices.BinarySearchFunc(rows, earlier, compareNames); found {
			rows[i].Before = earlier.Usage
		} else {
			gone = append(gone, usageRow{Billed: columns.Billed{ClusterUsage: history.ClusterUsage{Of: earlier.Of}, Before: earlier.Usage}})
		}
	}
	return gone
}

// joinMonths keeps the rows that only the month before has, so that its column adds up too.
func joinMonths(rows, before []usageRow) []usageRow {
	gone := addMonthBefore(rows, before)
	rows = append(rows, gone...)
	slices.SortFunc(rows, compareNames)
	return rows
}

func compareNames(a, b usageRow) int { return a.Key().Compare(b.Key()) }

// sortUsage takes the rows in the order of their names.
func sortUsage(rows []usageRow, at link) error {
	by, err := sortingOf(at)
	if err != nil {
		return err
	}
	return store.SortInMemory(columns.Usage, by, rows, usageRow.billed)
}

// pageOfUsage takes the rows as sortUsage does. A token is good for as long as no row comes or goes.
func pageOfUsage(rows []usageRow, at link, page paging.Page) ([]usageRow, paging.Position, error) {
	identity := sha256.New()
	for i, row := range rows {
		rows[i].number = int32(i)
		identity.Write(slices.Concat(row.Of.OrganizationID[:], row.Of.ClusterID[:]))
		if row.Of.OrganizationID == uuid.Nil {
			identity.Write([]byte(row.Of.ClusterName + "\n"))
		}
	}
	if err := sortUsage(rows, at); err != nil {
		return nil, paging.Position{}, err
	}
	return store.PageOf(rows, func(u usageRow) int32 { return u.number }, identity.Sum([]byte(at.With("page_size", "").String())), page)
}
