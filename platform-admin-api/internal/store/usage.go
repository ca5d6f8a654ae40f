package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// UsageQuery selects the clusters of a report, live or deleted.
type UsageQuery struct {
	Organization *uuid.UUID
	// Text is in the language of package search.
	Text string
	// By adds the report's Groups, if it is a tag.
	By columns.UsageBy
	// forAvailability leaves out the machine types and the cost objects, which is faster. Its search finds a cluster by each seed that it was on.
	forAvailability bool
}

// Bill is a report, with what is said about its search.
type Bill struct {
	history.UsageReport
	Caveats
	// OfToday means that it can change only because its search looks at the present.
	OfToday bool
	// lives are those that it accounts for, and byTags those whose tags it depends on.
	lives, byTags []history.BilledLife
}

// byMonth reports whether the query depends on tags, of which each month has its own.
func (q UsageQuery) byMonth() bool { return q.Text != "" || q.By.IsTag() }

// Usage accounts for a range.
func (r *Reader) Usage(ctx context.Context, query UsageQuery, within history.Span) (bill Bill, _ error) {
	lives, status, err := r.billedLives(ctx, query.Organization, within, within)
	if err != nil {
		return bill, err
	}
	bill.lives = lives
	var stored historystore.Stored
	switch {
	case query.byMonth():
		bill, err = r.usageByMonth(ctx, query, lives, within, status)
	case query.Organization == nil && within == history.Month.Around(within.Start):
		read := r.history.Month
		if query.forAvailability {
			read = r.history.UntypedMonth
		}
		stored, err = read(ctx, within)
		bill.UsageReport = history.NewUsageReport(lives, within, stored, status)
	default:
		bill.UsageReport, err = r.history.Report(ctx, lives, within, status)
	}
	if err == nil && !query.forAvailability {
		err = r.addCostObjects(ctx, &bill)
	}
	if err != nil {
		return bill, err
	}
	err = r.noteLateTags(ctx, &bill)
	return bill, err
}

// usageByMonth searches and groups each month of the range by the tags that it ended with.
func (r *Reader) usageByMonth(ctx context.Context, query UsageQuery, lives []history.BilledLife, within history.Span, status history.Status) (bill Bill, err error) {
	var dimension search.Dimension
	if query.By.IsTag() {
		dimension, err = search.ParseBilledDimension(string(query.By))
		if err != nil {
			return bill, Invalid("by", err)
		}
	}
	var narrowed Narrowing
	var groups history.UsageGroups
	stored := historystore.Stored{}
	for _, month := range history.MonthsOf(lives, within, status.Now) {
		past := &search.Past{Span: month, OfMonth: true, LastSeed: !query.forAvailability}
		narrowed, err = r.narrow(ctx, ClusterQuery{Text: query.Text, Organization: query.Organization}, past)
		if err != nil {
			return bill, err
		}
		if !bill.Unsearched.Any() {
			bill.Caveats = narrowed.Caveats
		}
		part := history.PartsWithin(narrowed.keep(lives), month, status.Now)
		ofMonth, err := r.history.Stored(ctx, part, month)
		if err != nil {
			return bill, err
		}
		bill.lives = append(bill.lives, part...)
		stored.Add(ofMonth)
		if query.By.IsTag() {
			values, err := r.valuesAt(ctx, dimension, month.Start)
			if err != nil {
				return bill, err
			}
			groups.Add(history.NewUsageReport(part, month, ofMonth, status).Clusters, values)
		}
	}
	if len(bill.lives) > 0 {
		bill.Empty = EmptyReason{}
	}
	status.Unsearched = bill.Unsearched.Any()
	bill.UsageReport = history.NewUsageReport(bill.lives, within, stored, status)
	if narrowed.ofToday != "" && within.Start.Before(history.Month.Floor(status.Now)) {
		bill.Notes = append(bill.Notes, Note{Text: quoted(narrowed.ofToday) + " finds clusters by how they are today, and not by how they were then."})
		bill.OfToday = !bill.CanChange
		bill.CanChange = true
	}
	switch {
	case narrowed.asksForTags:
		bill.byTags = slices.Clip(lives)
	case query.By.IsTag():
		bill.byTags = slices.Clip(bill.lives)
	}
	bill.Groups = groups.Sorted(bill.Totals.MayLackClusters)
	if len(bill.Groups) == 0 {
		return bill, nil
	}
	notes, err := r.groupNotes(ctx, dimension, groups.Unknown(), bill.Groups[len(bill.Groups)-1].Value != "")
	bill.Notes = append(bill.Notes, notes...)
	return bill, err
}

func (n Narrowing) keep(lives []history.BilledLife) []history.BilledLife {
	if n.clusters == nil {
		return lives
	}
	found := places(n.clusters)
	return slices.DeleteFunc(slices.Clone(lives), func(life history.BilledLife) bool {
		_, kept := found[life.ClusterID]
		return !kept
	})
}

func (r *Reader) valuesAt(ctx context.Context, of search.Dimension, at time.Time) (map[uuid.UUID]string, error) {
	values := map[uuid.UUID]string{}
	var id uuid.UUID
	var value string
	_, err := pgx.ForEachRow(r.Query(ctx, of.ValuesAt(at), nil), []any{&id, &value}, func() error {
		values[id] = value
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the clusters' %s: %w", of.Name, err)
	}
	return values, nil
}

// addCostObjects gives a cluster none if its months differ.
func (r *Reader) addCostObjects(ctx context.Context, bill *Bill) error {
	shared := history.Shared{}
	for _, month := range history.MonthsOf(bill.lives, bill.Range, r.Now) {
		values, err := r.valuesAt(ctx, search.CostObject, month.Start)
		if err != nil {
			return err
		}
		for _, life := range history.PartsWithin(bill.lives, month, r.Now) {
			shared.Add(life.ClusterID, values[life.ClusterID])
			if values[life.ClusterID] != "" {
				bill.byTags = append(bill.byTags, life)
			}
		}
	}
	bill.SetCostObjects(shared)
	return nil
}

// UsageOfTwoMonths is Usage for a month and the one before. For the whole fleet, only the month's totals tell the machine types apart.
func (r *Reader) UsageOfTwoMonths(ctx context.Context, query UsageQuery, earlier, month history.Span) (first, second Bill, err error) {
	if query.Organization != nil || query.byMonth() {
		first, err = r.Usage(ctx, query, earlier)
		if err == nil {
			second, err = r.Usage(ctx, query, month)
		}
		return first, second, err
	}

	lives, status, err := r.billedLives(ctx, nil, history.Span{Start: earlier.Start, End: month.End}, month)
	if err != nil {
		return first, second, err
	}
	for within, bill := range map[history.Span]*Bill{earlier: &first, month: &second} {
		stored, err := r.history.UntypedMonth(ctx, within)
		if err != nil {
			return first, second, err
		}
		bill.UsageReport = history.NewUsageReport(lives, within, stored, status)
	}
	second.Totals.Machines, err = r.history.MachineTypes(ctx, month)
	if err != nil {
		return first, second, err
	}
	second.lives = lives
	if err := r.addCostObjects(ctx, &second); err != nil {
		return first, second, err
	}
	err = r.noteLateTags(ctx, &second)
	return first, second, err
}

// billedLives is the start of each report, and so waits for its turn. The status is for the range that is reported.
func (r *Reader) billedLives(ctx context.Context, organization *uuid.UUID, within, reported history.Span) (lives []history.BilledLife, status history.Status, _ error) {
	if err := r.Heavy(); err != nil {
		return nil, status, err
	}
	if _, err := r.scope(ctx, Subject{Organization: organization}); err != nil {
		return nil, status, err
	}
	status, err := r.history.ReportStatus(ctx, organization, reported)
	if err != nil {
		return nil, status, err
	}
	lives, err = r.history.BilledLives(ctx, organization, within)
	return lives, status, err
}
